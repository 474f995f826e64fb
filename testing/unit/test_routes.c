/* The route store against a plain model: a short list for each prefix. */

#include <errno.h>
#include <string.h>

#include "netlink-mirror/model/routes.h"

#include "messages.h"
#include "support.h"

#define PREFIXES 40
#define LINKS    4

/* The links of a prefix's IPv4 routes, in the kernel's order. */
typedef struct {
    uint32_t        count;
    uint32_t        link[LINKS];
} route_list;

static netsnmp_mirror_routes *routes;

static int
apply(void)
{
    return netsnmp_mirror_routes_apply(routes, &parsed()->event);
}

static int
announce(unsigned type, unsigned flags, uint32_t prefix, uint32_t link)
{
    begin_route(type, "0.0.0.0", 0)->rtm_dst_len = 24;
    message->nlmsg_flags = flags;
    mnl_attr_put_u32(message, RTA_DST, htonl(10U << 24 | prefix << 8));
    mnl_attr_put_u32(message, RTA_OIF, link);
    if (link % 2)
        put_address(RTA_GATEWAY, "192.0.2.2");
    return apply();
}

static int
take_down(uint32_t link)
{
    begin_link(RTM_NEWLINK, link, "e0");
    return apply();
}

static int
first_route(uint8_t family, netsnmp_mirror_route_cursor *cursor)
{
    const netsnmp_mirror_route_key start = { .family = family };

    return netsnmp_mirror_routes_seek(routes, NETSNMP_MIRROR_MAIN_TABLE, &start,
                                      cursor);
}

static uint32_t
link_of(const netsnmp_mirror_route_cursor *cursor, unsigned n)
{
    int             type;
    const netsnmp_mirror_hop *hop =
        netsnmp_mirror_routes_hop(routes, cursor->path, n, &type);

    return hop ? hop->if_index : 0;
}

static void
assert_holds(const route_list *model)
{
    netsnmp_mirror_route_cursor cursor;
    uint32_t        prefix, i, size = 0;
    int             more;

    while (netsnmp_mirror_routes_purge(routes, 1 + random_below(20)))
        continue;
    more = first_route(NETSNMP_MIRROR_IPV4, &cursor);
    for (prefix = 0; prefix < PREFIXES; prefix++) {
        const route_list *list = &model[prefix];
        uint32_t        position_on[PREFIXES + 1] = { 0 }, previous = 0;

        for (i = 0; i < list->count; i++, size++) {
            assert_true(more);
            assert_int_equal(cursor.key.destination[2], prefix);
            position_on[link_of(&cursor, 0)] = cursor.key.position;
            more = netsnmp_mirror_routes_next(&cursor);
        }
        for (i = 0; i < list->count; i++) {
            assert_true(position_on[list->link[i]] > previous);
            previous = position_on[list->link[i]];
        }
    }
    assert_false(more);
    assert_int_equal(netsnmp_mirror_routes_size(routes, NETSNMP_MIRROR_IPV4), size);
}

static int
unlist(route_list *list, uint32_t link)
{
    uint32_t        from, to = 0, count = list->count;

    for (from = 0; from < count; from++)
        if (list->link[from] != link)
            list->link[to++] = list->link[from];
    list->count = to;
    return to != count;
}

/* Changes the list as the kernel would, and tells the store. */
static int
change_at_random(route_list *list, uint32_t prefix)
{
    uint32_t        link = 1 + random_below(LINKS);

    if (unlist(list, link))
        return announce(RTM_DELROUTE, 0, prefix, link);
    if (list->count == 0) {
        list->link[list->count++] = link;
        return announce(RTM_NEWROUTE, NLM_F_CREATE | NLM_F_EXCL, prefix, link);
    }
    switch (random_below(3)) {
    case 0:
        list->link[0] = link;
        return announce(RTM_NEWROUTE, NLM_F_REPLACE, prefix, link);
    case 1:
        memmove(list->link + 1, list->link, list->count++ * sizeof(link));
        list->link[0] = link;
        return announce(RTM_NEWROUTE, NLM_F_CREATE, prefix, link);
    default:
        list->link[list->count++] = link;
        return announce(RTM_NEWROUTE, NLM_F_CREATE | NLM_F_APPEND, prefix, link);
    }
}

static void
follows_the_model(void **state)
{
    route_list      model[PREFIXES] = { { 0 } };
    uint32_t        step, prefix, link;
    size_t          empty_bytes;

    (void) state;
    routes = netsnmp_mirror_routes_new();
    empty_bytes = heap.bytes;
    for (step = 0; step < 20000; step++) {
        prefix = random_below(PREFIXES);
        assert_int_equal(change_at_random(&model[prefix], prefix), 0);
        if (random_below(50) == 0) {
            /* Its routes leave with no event, and may return before a purge. */
            link = 1 + random_below(LINKS);
            for (prefix = 0; prefix < PREFIXES; prefix++)
                unlist(&model[prefix], link);
            assert_int_equal(take_down(link), 0);
        }
        if (random_below(30) == 0)
            assert_holds(model);
    }
    assert_false(netsnmp_mirror_routes_settle(routes));

    for (link = 1; link <= LINKS; link++)
        take_down(link);
    memset(model, 0, sizeof(model));
    assert_holds(model);
    assert_int_equal(heap.bytes, empty_bytes);
    netsnmp_mirror_routes_free(routes);
}

static void
refuses_a_route_whole_when_memory_runs_out(void **state)
{
    route_list      model[PREFIXES] = { { 0 } };
    uint32_t        prefix, refused = 0;
    int             rc;

    (void) state;
    heap.fail_one_in = 2;
    while (!(routes = netsnmp_mirror_routes_new()))
        assert_int_equal(heap.bytes, 0);
    for (prefix = 0; prefix < PREFIXES; prefix++) {
        while ((rc = announce(RTM_NEWROUTE, 0, prefix, prefix + 1)) != 0) {
            assert_int_equal(rc, -ENOMEM);
            assert_holds(model);
            refused++;
        }
        model[prefix] = (route_list) { 1, { prefix + 1 } };
    }
    assert_holds(model);
    assert_true(refused > 0);
    netsnmp_mirror_routes_free(routes);
}

static void
takes_under_40_bytes_a_route(void **state)
{
    uint32_t        i;

    (void) state;
    routes = netsnmp_mirror_routes_new();
    for (i = 0; i < 20000; i++)
        announce(RTM_NEWROUTE, 0, random_below(1 << 16), 1 + i % LINKS);
    assert_in_range(heap.bytes / netsnmp_mirror_routes_size(routes, NETSNMP_MIRROR_IPV4), 1, 39);
    netsnmp_mirror_routes_free(routes);
}

/* A route with a hop on each link from first to last. */
static int
announce_hops(unsigned type, unsigned flags, const char *destination,
              const char *gateway, int first, int last)
{
    struct nlattr  *hops;

    begin_route(type, destination, 24);
    message->nlmsg_flags = flags;
    hops = mnl_attr_nest_start(message, RTA_MULTIPATH);
    for (; first <= last; first++)
        put_hop(first, gateway);
    mnl_attr_nest_end(message, hops);
    return apply();
}

/* A bit for each link that an IPv6 route uses. */
static unsigned
ipv6_links(void)
{
    netsnmp_mirror_route_cursor cursor;
    unsigned        links = 0;
    int             more;

    for (more = first_route(NETSNMP_MIRROR_IPV6, &cursor); more;
         more = netsnmp_mirror_routes_next(&cursor))
        links += 1U << link_of(&cursor, 0);
    return links;
}

static void
follows_ipv6_hop_by_hop(void **state)
{
    (void) state;
    routes = netsnmp_mirror_routes_new();
    announce_hops(RTM_NEWROUTE, 0, "2001::", "fe80::2", 1, 2);
    announce_hops(RTM_NEWROUTE, 0, "2001::", NULL, 7, 7);
    /* Appending announces the old hops again. */
    announce_hops(RTM_NEWROUTE, NLM_F_APPEND, "2001::", "fe80::2", 1, 3);
    assert_int_equal(ipv6_links(), 0x8e);
    announce_hops(RTM_DELROUTE, 0, "2001::", "fe80::2", 2, 2);
    assert_int_equal(ipv6_links(), 0x8a);
    /* Replacing spares the route of the other kind. */
    announce_hops(RTM_NEWROUTE, NLM_F_REPLACE, "2001::", "fe80::2", 4, 5);
    assert_int_equal(ipv6_links(), 0xb0);
    netsnmp_mirror_routes_free(routes);
}

static void
asks_for_a_resync_only_if_a_route_may_have_gone(void **state)
{
    (void) state;
    routes = netsnmp_mirror_routes_new();
    announce_hops(RTM_NEWROUTE, 0, "10.0.0.0", "192.0.2.2", 1, 2);
    take_down(3);
    assert_false(netsnmp_mirror_routes_settle(routes));
    take_down(2);
    assert_true(netsnmp_mirror_routes_settle(routes));
    assert_false(netsnmp_mirror_routes_unsettled(routes));

    /* Here an event explains it in time. */
    take_down(1);
    announce_hops(RTM_DELROUTE, 0, "10.0.0.0", "192.0.2.2", 1, 2);
    assert_false(netsnmp_mirror_routes_settle(routes));
    netsnmp_mirror_routes_free(routes);
}

static void
announce_nexthop(unsigned type, uint32_t id, uint32_t link)
{
    begin_message(type, sizeof(struct abi_nhmsg));
    mnl_attr_put_u32(message, ABI_NHA_ID, id);
    mnl_attr_put_u32(message, ABI_NHA_OIF, link);
    assert_int_equal(apply(), 0);
}

static void
reads_hops_through_nexthop_objects(void **state)
{
    const struct abi_nexthop_grp members[] = { { 7, 0 }, { 8, 0 } };
    netsnmp_mirror_route_cursor cursor;

    (void) state;
    routes = netsnmp_mirror_routes_new();
    announce_nexthop(RTM_NEWNEXTHOP, 7, 1);
    announce_nexthop(RTM_NEWNEXTHOP, 8, 2);
    begin_message(RTM_NEWNEXTHOP, sizeof(struct abi_nhmsg));
    mnl_attr_put_u32(message, ABI_NHA_ID, 9);
    mnl_attr_put(message, ABI_NHA_GROUP, sizeof(members), members);
    apply();
    begin_route(RTM_NEWROUTE, "10.0.0.0", 8);
    mnl_attr_put_u32(message, RTA_NH_ID, 9);
    apply();

    announce_nexthop(RTM_NEWNEXTHOP, 8, 3);
    assert_true(first_route(NETSNMP_MIRROR_IPV4, &cursor));
    assert_int_equal(link_of(&cursor, 0), 1);
    assert_int_equal(link_of(&cursor, 1), 3);
    assert_int_equal(link_of(&cursor, 2), 0);
    announce_nexthop(RTM_DELNEXTHOP, 9, 0);
    assert_true(netsnmp_mirror_routes_unsettled(routes));
    assert_false(netsnmp_mirror_routes_purge(routes, 10));
    assert_false(first_route(NETSNMP_MIRROR_IPV4, &cursor));
    assert_false(netsnmp_mirror_routes_unsettled(routes));
    netsnmp_mirror_routes_free(routes);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(follows_the_model),
        unit_test_case(refuses_a_route_whole_when_memory_runs_out),
        unit_test_case(takes_under_40_bytes_a_route),
        unit_test_case(follows_ipv6_hop_by_hop),
        unit_test_case(asks_for_a_resync_only_if_a_route_may_have_gone),
        unit_test_case(reads_hops_through_nexthop_objects),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
