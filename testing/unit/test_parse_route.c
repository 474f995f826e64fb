/* From rtnetlink messages to route and nexthop events. */

#include <string.h>

#include "messages.h"
#include "support.h"

static const netsnmp_mirror_path *
path(void)
{
    assert_non_null(parsed());
    return &parsed()->as.routing.route.path;
}

static void
assert_hop(unsigned n, uint32_t if_index, const char *gateway)
{
    const netsnmp_mirror_hop *hop = NETSNMP_MIRROR_HOPS(path()) + n;

    assert_true(n < path()->hop_count);
    assert_int_equal(hop->if_index, if_index);
    assert_int_equal(hop->gateway_family != 0, gateway != NULL);
    if (gateway)
        assert_address(hop->gateway, gateway);
}

static void
reads_a_route(void **state)
{
    (void) state;
    begin_route(RTM_NEWROUTE, "198.51.100.0", 24)->rtm_protocol = RTPROT_BGP;
    mnl_attr_put_u32(message, RTA_PRIORITY, 20);
    mnl_attr_put_u32(message, RTA_OIF, 3);
    put_address(RTA_GATEWAY, "192.0.2.2");
    assert_address(parsed()->as.routing.route.destination, "198.51.100.0");
    assert_int_equal(parsed()->as.routing.route.prefix_length, 24);
    assert_int_equal(path()->metric, 20);
    assert_int_equal(path()->protocol, RTPROT_BGP);
    assert_int_equal(path()->hop_count, 1);
    assert_hop(0, 3, "192.0.2.2");
}

static void
reads_an_ipv6_gateway_of_an_ipv4_route(void **state)
{
    struct {
        sa_family_t     family;
        uint8_t         address[16];
    } via = { AF_INET6, { 0xfe, 0x80, [15] = 2 } };

    (void) state;
    begin_route(RTM_NEWROUTE, "198.51.100.0", 24);
    mnl_attr_put_u32(message, RTA_OIF, 3);
    mnl_attr_put(message, RTA_VIA, sizeof(via), &via);
    assert_hop(0, 3, "fe80::2");
    assert_int_equal(NETSNMP_MIRROR_HOPS(path())->gateway_family,
                     NETSNMP_MIRROR_IPV6);
}

static void
reads_every_hop(void **state)
{
    struct nlattr  *hops;

    (void) state;
    begin_route(RTM_NEWROUTE, "2001:db8:1::", 48);
    hops = mnl_attr_nest_start(message, RTA_MULTIPATH);
    put_hop(3, "fe80::2");
    put_hop(4, NULL);
    put_hop(5, "fe80::3");
    mnl_attr_nest_end(message, hops);
    assert_int_equal(path()->hop_count, 3);
    assert_hop(0, 3, "fe80::2");
    assert_hop(1, 4, NULL);
    assert_hop(2, 5, "fe80::3");
}

static void
keeps_no_more_hops_than_fit(void **state)
{
    struct nlattr  *hops;
    int             i;

    (void) state;
    begin_route(RTM_NEWROUTE, "198.51.100.0", 24);
    hops = mnl_attr_nest_start(message, RTA_MULTIPATH);
    for (i = 1; i <= 2 * NETSNMP_MIRROR_MAX_HOPS; i++)
        put_hop(i, NULL);
    mnl_attr_nest_end(message, hops);
    assert_int_equal(path()->hop_count, NETSNMP_MIRROR_MAX_HOPS);
    assert_true(parsed()->event.size <= sizeof(netsnmp_mirror_parsed));
}

/* Otherwise a deletion would not match the route that was added. */
static void
ignores_flags_that_change_silently(void **state)
{
    struct rtmsg   *header = begin_route(RTM_NEWROUTE, "198.51.100.0", 24);
    uint64_t        before[32];
    size_t          size;

    (void) state;
    mnl_attr_put_u32(message, RTA_OIF, 3);
    size = NETSNMP_MIRROR_PATH_SIZE(path());
    memcpy(before, path(), size);
    header->rtm_flags = RTNH_F_LINKDOWN | RTNH_F_DEAD | RTM_F_OFFLOAD;
    assert_memory_equal(path(), before, size);
    header->rtm_flags = RTNH_F_ONLINK;
    assert_memory_not_equal(path(), before, size);
}

static void
drops_what_no_table_shows(void **state)
{
    (void) state;
    begin_route(RTM_NEWROUTE, "2001:db8::9", 128)->rtm_flags = RTM_F_CLONED;
    assert_null(parsed());
    begin_route(RTM_NEWROUTE, "198.51.100.0", 24)->rtm_family = RTNL_FAMILY_IPMR;
    assert_null(parsed());
    begin_route(RTM_NEWROUTE, "198.51.100.0", 33);
    assert_null(parsed());
    begin_route(RTM_NEWROUTE, "198.51.100.0", 24);
    mnl_attr_put_u32(message, RTA_TABLE, 1000);
    assert_null(parsed());
    begin_route(RTM_NEWROUTE, "0.0.0.0", 0);
    mnl_attr_put_u32(message, RTA_TABLE, 1000);
    assert_int_equal(path()->table, 1000);
}

static unsigned
placed(unsigned flags)
{
    begin_route(RTM_NEWROUTE, "198.51.100.0", 24);
    message->nlmsg_flags = flags;
    mnl_attr_put_u32(message, RTA_OIF, 3);
    return parsed()->event.flags;
}

static void
tells_where_a_route_goes_in_its_list(void **state)
{
    (void) state;
    assert_int_equal(placed(NLM_F_CREATE | NLM_F_APPEND), 0);
    assert_int_equal(placed(NLM_F_CREATE), NETSNMP_MIRROR_PREPENDS);
    assert_int_equal(placed(NLM_F_CREATE | NLM_F_EXCL), NETSNMP_MIRROR_ALONE);
    assert_int_equal(placed(NLM_F_REPLACE), NETSNMP_MIRROR_REPLACES);
    assert_int_equal(placed(NLM_F_MULTI), NETSNMP_MIRROR_DUMPED);
}

static void
leaves_hops_to_the_nexthop_object(void **state)
{
    (void) state;
    begin_route(RTM_NEWROUTE, "198.51.100.0", 24);
    mnl_attr_put_u32(message, RTA_NH_ID, 7);
    mnl_attr_put_u32(message, RTA_OIF, 3);
    assert_int_equal(path()->nexthop_id, 7);
    assert_int_equal(path()->hop_count, 0);
}

static void
reads_nexthop_objects(void **state)
{
    const struct abi_nexthop_grp members[] = { { 7, 0 }, { 8, 0 } };

    (void) state;
    begin_message(RTM_NEWNEXTHOP, sizeof(struct abi_nhmsg));
    mnl_attr_put_u32(message, ABI_NHA_OIF, 3);
    put_address(ABI_NHA_GATEWAY, "192.0.2.2");
    assert_null(parsed());
    mnl_attr_put_u32(message, ABI_NHA_ID, 7);
    assert_int_equal(parsed()->event.type, NETSNMP_MIRROR_NEXTHOP_EVENT);
    assert_hop(0, 3, "192.0.2.2");

    begin_message(RTM_DELNEXTHOP, sizeof(struct abi_nhmsg));
    mnl_attr_put_u32(message, ABI_NHA_ID, 9);
    mnl_attr_put(message, ABI_NHA_GROUP, sizeof(members), members);
    assert_int_equal(parsed()->event.flags, NETSNMP_MIRROR_REMOVED);
    assert_int_equal(path()->hop_count, 2);
    assert_int_equal(NETSNMP_MIRROR_HOPS(path())[1].member, 8);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(reads_a_route),
        unit_test_case(reads_an_ipv6_gateway_of_an_ipv4_route),
        unit_test_case(reads_every_hop),
        unit_test_case(keeps_no_more_hops_than_fit),
        unit_test_case(ignores_flags_that_change_silently),
        unit_test_case(drops_what_no_table_shows),
        unit_test_case(tells_where_a_route_goes_in_its_list),
        unit_test_case(leaves_hops_to_the_nexthop_object),
        unit_test_case(reads_nexthop_objects),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
