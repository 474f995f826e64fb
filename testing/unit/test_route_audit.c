/* The comparison of the routes held with those of a dump. */

#include <string.h>

#include "netlink-mirror/model/route_audit.h"

#include "messages.h"
#include "support.h"

#define PREFIXES 700            /* more than one step of an audit */
#define LINKS 2

enum { HELD = 1, DUMPED = 2, BOTH = 3 };

static netsnmp_mirror_routes *held;
static netsnmp_btree *touched;
static netsnmp_mirror_route_audit audit;
/* By what the report had: HELD, DUMPED or BOTH. */
static size_t   reports[4];

static void
count_report(void *context, const netsnmp_mirror_route_key *key,
             const netsnmp_mirror_path *in_store, const netsnmp_mirror_path *in_dump)
{
    (void) context;
    assert_int_equal(key == NULL, (in_store ? in_store : in_dump)->is_nexthop);
    reports[(in_store ? HELD : 0) | (in_dump ? DUMPED : 0)]++;
}

static void
begin(void)
{
    held = netsnmp_mirror_routes_new();
    touched = netsnmp_btree_create(NETSNMP_MIRROR_PREFIX_KEY_SIZE, NETSNMP_MIRROR_PREFIX_KEY_SIZE);
    audit = (netsnmp_mirror_route_audit) {
        .dump = netsnmp_mirror_routes_new(), .touched = touched, .differs = count_report
    };
    memset(reports, 0, sizeof(reports));
}

static void
put_in(unsigned sides)
{
    if (sides & HELD)
        assert_int_equal(netsnmp_mirror_routes_apply(held, &parsed()->event), 0);
    if (sides & DUMPED)
        assert_int_equal(netsnmp_mirror_routes_apply(audit.dump, &parsed()->event), 0);
}

static void
assert_reports(size_t only_held, size_t only_dumped, size_t unlike)
{
    while (netsnmp_mirror_audit_routes(held, &audit))
        continue;
    assert_false(audit.failed);
    assert_int_equal(reports[HELD], only_held);
    assert_int_equal(reports[DUMPED], only_dumped);
    assert_int_equal(reports[BOTH], unlike);
    assert_int_equal(audit.differences, only_held + only_dumped + unlike);
}

static void
end(void)
{
    netsnmp_mirror_routes_free(held);
    netsnmp_mirror_routes_free(audit.dump);
    netsnmp_btree_free(touched);
}

/* Table 0 is IPv4's main one, 1 is IPv6's, and 2 is another of IPv6's. */
static void
begin_numbered(unsigned table, unsigned prefix, unsigned link, unsigned metric)
{
    uint8_t         destination[16] = { 32, prefix >> 8, prefix & 255 };

    begin_route(RTM_NEWROUTE, table ? "::" : "0.0.0.0", 0)->rtm_dst_len = 24;
    mnl_attr_put(message, RTA_DST, table ? 16 : 4, destination);
    mnl_attr_put_u32(message, RTA_TABLE, table == 2 ? 10 : RT_TABLE_MAIN);
    mnl_attr_put_u32(message, RTA_OIF, link);
    mnl_attr_put_u32(message, RTA_PRIORITY, metric);
}

/* What the audit should report, and leave in the dump. */
static struct {
    netsnmp_mirror_routes *routes;
    size_t          reports[4], unproven;
} expected;

static void
add_prefix(unsigned table, unsigned prefix, uint32_t rarity, uint32_t per_prefix)
{
    int             family = table ? NETSNMP_MIRROR_IPV6 : NETSNMP_MIRROR_IPV4;
    int             is_touched = random_below(rarity) == 0;
    unsigned        n;

    for (n = 0; n < per_prefix; n++) {
        unsigned        sides = random_below(rarity) ? BOTH : random_below(3);
        int             stays = (sides & (is_touched ? HELD : DUMPED)) != 0;

        begin_numbered(table, prefix, 2 + n / 2 % LINKS, n);
        put_in(sides);
        if (is_touched) {
            netsnmp_mirror_touch_prefix(touched, &parsed()->as.routing.route);
        } else if (sides == HELD && (audit.cut_families & NETSNMP_MIRROR_BIT(family))) {
            stays = 1;
        } else if (sides == HELD && table && audit.may_skip) {
            stays = 1;
            expected.unproven++;
        } else {
            expected.reports[sides]++;
        }
        if (stays)
            netsnmp_mirror_routes_apply(expected.routes, &parsed()->event);
    }
}

static void
assert_dump_as_expected(uint8_t family, int tree)
{
    const netsnmp_mirror_route_key start = { .family = family };
    netsnmp_mirror_route_cursor wanted, found;
    int             more, same;

    assert_int_equal(netsnmp_mirror_routes_size(audit.dump, family),
                     netsnmp_mirror_routes_size(expected.routes, family));
    for (more = netsnmp_mirror_routes_seek(expected.routes, tree, &start, &wanted); more;
         more = netsnmp_mirror_routes_next(&wanted)) {
        same = netsnmp_mirror_first_with_prefix(audit.dump, &wanted.key, 0, &found);
        while (same && !netsnmp_mirror_paths_equal(found.path, wanted.path))
            same = netsnmp_mirror_next_with_prefix(&found);
        assert_true(same);
    }
}

static void
follows_the_model(void **state)
{
    unsigned        round, table, prefix;

    (void) state;
    for (round = 0; round < 32; round++) {
        uint32_t        rarity = round % 2 ? 3 : 600, most = round & 2 ? 1 : 2 * LINKS;

        begin();
        memset(&expected, 0, sizeof(expected));
        expected.routes = netsnmp_mirror_routes_new();
        audit.may_skip = (round & 4) != 0;
        audit.cut_families = round / 8 * NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_IPV4);
        for (table = 0; table < 3; table++)
            for (prefix = 0; prefix < (round % 2 ? 50 : PREFIXES); prefix++)
                add_prefix(table, prefix, rarity, 1 + random_below(most));
        assert_reports(expected.reports[HELD], expected.reports[DUMPED], 0);
        assert_int_equal(audit.unproven, expected.unproven);
        assert_dump_as_expected(NETSNMP_MIRROR_IPV4, NETSNMP_MIRROR_MAIN_TABLE);
        assert_dump_as_expected(NETSNMP_MIRROR_IPV6, NETSNMP_MIRROR_MAIN_TABLE);
        assert_dump_as_expected(NETSNMP_MIRROR_IPV6, NETSNMP_MIRROR_OTHER_TABLES);
        netsnmp_mirror_routes_free(expected.routes);
        end();
    }
}

static void
put_route(unsigned sides, unsigned table, unsigned link, const char *gateway)
{
    begin_numbered(table, 1, link, 0);
    if (gateway)
        put_address(RTA_GATEWAY, gateway);
    put_in(sides);
}

/* The first of the routes that share a row is the one shown. */
static void
the_order_of_ipv4_routes_counts(void **state)
{
    static const char *const gateways[] = { NULL, "192.0.2.2", "fe80::2" };
    unsigned        i;

    (void) state;
    for (i = 0; i < COUNT_OF(gateways); i++) {
        unsigned        table = i == 2;

        begin();
        put_route(HELD, table, 2, gateways[i]);
        put_route(BOTH, table, 3, gateways[i]);
        put_route(DUMPED, table, 2, gateways[i]);
        assert_reports(0, 0, table == 0);
        end();
    }
}

/* A digit is a route on that nexthop object, and a letter a hop on a link of its own. */
static void
put_ipv6_routes(unsigned sides, const char *routes)
{
    for (; *routes; routes++) {
        if (*routes >= 'a') {
            put_route(sides, 1, (unsigned) *routes, "fe80::2");
        } else {
            begin_numbered(1, 1, 0, 0);
            mnl_attr_put_u32(message, RTA_NH_ID, (uint32_t) (*routes - '0'));
            put_in(sides);
        }
    }
}

static void
the_place_of_an_ipv6_route_on_an_object_counts(void **state)
{
    static const struct {
        const char     *held, *dumped;
        size_t          unlike;
    } cases[] = {
        { "a1", "a1", 0 }, { "a1", "1a", 1 }, { "1a", "a1", 1 }, { "12", "21", 1 },
        { "a1b", "ab1", 0 }, { "b1a2", "ab12", 0 }, { "1ab", "ab1", 1 }
    };
    size_t          i;

    (void) state;
    for (i = 0; i < COUNT_OF(cases); i++) {
        begin();
        put_ipv6_routes(HELD, cases[i].held);
        put_ipv6_routes(DUMPED, cases[i].dumped);
        assert_reports(0, 0, cases[i].unlike);
        end();
    }
}

static void
an_ipv6_prefix_that_changed_during_the_dump_keeps_its_order(void **state)
{
    const netsnmp_mirror_route_key start = { .family = NETSNMP_MIRROR_IPV6 };
    netsnmp_mirror_route_cursor at;
    uint32_t        positions[4];       /* of 1, 2, a and b, as the tree has them */
    size_t          i;

    (void) state;
    begin();
    put_ipv6_routes(HELD, "b1a");
    put_ipv6_routes(DUMPED, "b");
    netsnmp_mirror_touch_prefix(touched, &parsed()->as.routing.route);
    assert_reports(0, 0, 0);
    put_ipv6_routes(DUMPED, "2");
    for (i = 0; i < COUNT_OF(positions); i++) {
        assert_true(i ? netsnmp_mirror_routes_next(&at) :
                    netsnmp_mirror_routes_seek(audit.dump, NETSNMP_MIRROR_MAIN_TABLE, &start, &at));
        positions[i] = at.key.position;
    }
    assert_true(positions[3] < positions[0]);
    assert_true(positions[0] < positions[2]);
    assert_true(positions[2] < positions[1]);
    end();
}

static void
a_route_between_hops_stays_if_the_kernel_counts_more(void **state)
{
    int             round;

    (void) state;
    for (round = 0; round < 4; round++) {
        begin();
        audit.lacks_ipv6 = round & 1;
        put_route(BOTH, 1, 2, "fe80::2");
        put_route(HELD, 1, 3, NULL);
        if (round & 2)
            put_route(BOTH, 1, 4, "fe80::2");
        assert_reports(round != 3, 0, 0);
        assert_int_equal(netsnmp_mirror_routes_size(audit.dump, NETSNMP_MIRROR_IPV6),
                         1 + (round >= 2) + (round == 3));
        end();
    }
}

static void
an_ipv6_route_in_another_form_is_one_difference(void **state)
{
    (void) state;
    begin();
    audit.may_skip = 1;
    put_route(HELD, 1, 2, "fe80::2");
    ((struct rtmsg *) mnl_nlmsg_get_payload(message))->rtm_protocol = RTPROT_STATIC;
    put_in(DUMPED);
    assert_reports(0, 0, 1);
    assert_int_equal(netsnmp_mirror_routes_size(audit.dump, NETSNMP_MIRROR_IPV6), 1);
    end();
}

static void
a_route_that_awaits_its_purge_is_no_difference(void **state)
{
    (void) state;
    begin();
    put_route(HELD, 0, 2, NULL);
    begin_link(RTM_NEWLINK, 2, "down");
    put_in(HELD);
    assert_reports(0, 0, 0);
    end();
}

static void
put_nexthop(unsigned sides, uint32_t id, uint32_t link)
{
    begin_message(RTM_NEWNEXTHOP, sizeof(struct abi_nhmsg));
    mnl_attr_put_u32(message, ABI_NHA_ID, id);
    mnl_attr_put_u32(message, ABI_NHA_OIF, link);
    put_in(sides);
}

static void
compares_nexthop_objects(void **state)
{
    int             may_skip;

    (void) state;
    for (may_skip = 0; may_skip < 2; may_skip++) {
        begin();
        audit.may_skip = may_skip;
        put_nexthop(BOTH, 1, 2);
        put_nexthop(HELD, 2, 2);
        put_nexthop(DUMPED, 3, 2);
        put_nexthop(HELD, UINT32_MAX, 2);
        put_nexthop(DUMPED, UINT32_MAX, 3);
        assert_reports(!may_skip, 1, 1);
        assert_int_equal(audit.unproven, may_skip);
        assert_int_equal(netsnmp_btree_size(audit.dump->nexthops), 3 + may_skip);
        end();
    }
}

static void
a_nexthop_object_that_a_dumped_route_uses_stays(void **state)
{
    (void) state;
    begin();
    put_nexthop(HELD, 7, 2);
    begin_route(RTM_NEWROUTE, "10.0.0.0", 8);
    mnl_attr_put_u32(message, RTA_NH_ID, 7);
    put_in(BOTH);
    assert_reports(0, 0, 0);
    assert_int_equal(audit.unproven, 0);
    assert_int_equal(netsnmp_btree_size(audit.dump->nexthops), 1);
    end();
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(follows_the_model),
        unit_test_case(the_order_of_ipv4_routes_counts),
        unit_test_case(the_place_of_an_ipv6_route_on_an_object_counts),
        unit_test_case(an_ipv6_prefix_that_changed_during_the_dump_keeps_its_order),
        unit_test_case(a_route_between_hops_stays_if_the_kernel_counts_more),
        unit_test_case(an_ipv6_route_in_another_form_is_one_difference),
        unit_test_case(a_route_that_awaits_its_purge_is_no_difference),
        unit_test_case(compares_nexthop_objects),
        unit_test_case(a_nexthop_object_that_a_dumped_route_uses_stays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
