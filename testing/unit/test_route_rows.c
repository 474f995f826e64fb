/* The rows of the two CIDR route tables, and their counts, against a list of every route. */

#include "instance.h"

#include "netlink-mirror/index/route_rows.h"

#define MAX_PREFIXES 600
#define FIRST_LINK 2
#define LINKS 3

enum { INET_CIDR, IP_CIDR, VIEWS };

static const struct {
    const netsnmp_mirror_table *rows, *number;
    oid             if_index_column;
} views[VIEWS] = {
    { &netsnmp_mirror_inet_cidr_route_table, &netsnmp_mirror_inet_cidr_route_number, 7 },
    { &netsnmp_mirror_ip_cidr_route_table, &netsnmp_mirror_ip_cidr_route_number, 5 }
};

/* Kinds of table: IPv4's main one, IPv6's, and two others of IPv6's. */
static const unsigned tables[] = { RT_TABLE_MAIN, RT_TABLE_MAIN, 10, 1000 };

/* It has the hops from first_link to last_link, or a nexthop object; or it is absent. */
typedef struct {
    unsigned        first_link, last_link, gateway, nexthop;
} route;

static route    model[COUNT_OF(tables)][MAX_PREFIXES][2];       /* the last is the metric */
/* Object 1 is IPv4's, with no gateway, and 2 is IPv6's.  0 while it is absent. */
static unsigned nexthop_link[3];
static unsigned prefixes;
/* The links that netlinkExclude leaves out, if it is in use. */
static int      excluded[FIRST_LINK + LINKS];

static const unsigned details[] = {
    0, NETSNMP_MIRROR_DETAIL_ROUTES, NETSNMP_MIRROR_DETAIL_ROUTES | NETSNMP_MIRROR_DETAIL_ALL_TABLES
};

#define FOR_EACH_ROUTE(table, prefix, metric) \
    for ((table) = 0; (table) < COUNT_OF(tables); (table)++) \
        for ((prefix) = 0; (prefix) < prefixes; (prefix)++) \
            for ((metric) = 0; (metric) < 2; (metric)++)

/* Two prefixes share each destination. */
#define LENGTH(prefix) (24 + (prefix) % 2)

static const char *
destination(unsigned table, unsigned prefix)
{
    static char     text[32];

    if (table)
        sprintf(text, "20%02x:%02x00::", prefix / 512, prefix / 2 % 256);
    else
        sprintf(text, "10.%u.%u.0", prefix / 512, prefix / 2 % 256);
    return text;
}

/* Links 2 and 4 have one gateway, so that their IPv4 routes can share a row. */
static const char *
gateway(unsigned table, unsigned link)
{
    static const char *const texts[] = { "192.0.2.9", "192.0.2.3", "fe80::9", "fe80::3" };

    return texts[2 * (table != 0) + link % 2];
}

static void
announce(unsigned type, unsigned flags, unsigned table, unsigned prefix, unsigned metric)
{
    const route    *of = &model[table][prefix][metric];
    struct nlattr  *hops;
    unsigned        link;

    begin_route(type, destination(table, prefix), LENGTH(prefix));
    message->nlmsg_flags = flags;
    mnl_attr_put_u32(message, RTA_TABLE, tables[table]);
    mnl_attr_put_u32(message, RTA_PRIORITY, metric);
    if (of->nexthop) {
        mnl_attr_put_u32(message, RTA_NH_ID, of->nexthop);
    } else {
        hops = mnl_attr_nest_start(message, RTA_MULTIPATH);
        for (link = of->first_link; link <= of->last_link; link++)
            put_hop(link, of->gateway ? gateway(table, link) : NULL);
        mnl_attr_nest_end(message, hops);
    }
    apply_message();
}

static void
change_route(unsigned table, unsigned prefix, unsigned metric)
{
    route          *at = &model[table][prefix][metric];
    unsigned        nexthop = table ? 2 : 1, link = FIRST_LINK + random_below(LINKS);
    int             exists = at->first_link || at->nexthop;

    if (exists && random_below(2)) {
        announce(RTM_DELROUTE, 0, table, prefix, metric);
        *at = (route) { 0 };
        return;
    }
    *at = (route) { link, link, random_below(3), 0 };
    if (at->gateway == 2)
        at->last_link = FIRST_LINK + LINKS - 1;
    if (nexthop_link[nexthop] && random_below(5) == 0)
        *at = (route) { .gateway = nexthop == 2, .nexthop = nexthop };
    announce(RTM_NEWROUTE, exists ? NLM_F_REPLACE : NLM_F_CREATE | NLM_F_EXCL, table, prefix,
             metric);
}

static void
change_any_route(void)
{
    unsigned        table = random_below(COUNT_OF(tables)), prefix = random_below(prefixes);

    change_route(table, prefix, random_below(2));
}

/* A deleted object takes its routes along, with no event for them. */
static void
set_nexthop(unsigned id, unsigned link)
{
    unsigned        table, prefix, metric;

    begin_message(link ? RTM_NEWNEXTHOP : RTM_DELNEXTHOP, sizeof(struct abi_nhmsg));
    mnl_attr_put_u32(message, ABI_NHA_ID, id);
    mnl_attr_put_u32(message, ABI_NHA_OIF, link);
    if (id == 2)
        put_address(ABI_NHA_GATEWAY, gateway(1, link));
    apply_message();
    nexthop_link[id] = link;
    FOR_EACH_ROUTE(table, prefix, metric)
        if (!link && model[table][prefix][metric].nexthop == id)
            model[table][prefix][metric] = (route) { 0 };
}

static void
expect_route(int view, unsigned table, unsigned prefix, unsigned metric)
{
    route           of = model[table][prefix][metric];
    int             full = NETSNMP_MIRROR_SHOWS(&settings, ROUTES);
    unsigned        link;

    if (of.nexthop)
        of.first_link = of.last_link = nexthop_link[of.nexthop];
    if (!of.first_link || (view == IP_CIDR && table))
        return;
    /* Stock sees one hop of an IPv4 route. */
    for (link = of.first_link; link <= (table || full ? of.last_link : of.first_link); link++) {
        const char     *none = table ? "::" : "0.0.0.0";
        char            policy[32] = "2.0.0";

        if (excluded[link])
            continue;
        if (view == IP_CIDR) {
            expect_row(link, 10 * metric + link, "%s.255.255.255.%u.0.%s",
                       destination(table, prefix), prefix % 2 * 128,
                       of.gateway ? gateway(table, link) : "0.0.0.0");
            continue;
        }
        if (table || full)
            sprintf(policy, "5.0.0.%u.%u.%u", link, tables[table], metric);
        else if (!of.gateway)
            sprintf(policy, "3.0.0.%u", link);
        expect_row(link, metric, "%s.%u.%s.%s", inet_index(destination(table, prefix), 128),
                   LENGTH(prefix), policy,
                   inet_index(of.gateway ? gateway(table, link) : none, 128));
    }
}

static void
expect_routes(int view)
{
    unsigned        table, prefix, metric;

    FOR_EACH_ROUTE(table, prefix, metric)
        expect_route(view, table, prefix, metric);
}

/* -1 while they are being counted. */
static long
route_number(int view)
{
    netsnmp_mirror_query query = new_query();
    netsnmp_variable_list var = { 0 };
    int             rc = views[view].number->get_column(&query, NULL, 0, &var);

    if (query.wait_until)
        return -1;
    assert_int_equal(rc, 0);
    return *var.val.integer;
}

static void
begin_with(unsigned count)
{
    memset(model, 0, sizeof(model));
    memset(excluded, 0, sizeof(excluded));
    prefixes = count;
    set_nexthop(1, FIRST_LINK);
    set_nexthop(2, FIRST_LINK);
}

static int
excludes_x(const netsnmp_mirror_link *link)
{
    return link->name[0] == 'x' ? NETSNMP_MIRROR_EXCLUDED : 0;
}

static void
rename_link(unsigned link, int to_excluded)
{
    excluded[link] = to_excluded;
    apply_link(RTM_NEWLINK, (int) link, to_excluded ? "x" : "e", LINK_UP);
}

static void
follow_the_model(void)
{
    unsigned        round, i;
    int             view;

    begin_with(4);
    for (i = 0; settings.excludes_links && i < LINKS; i++)
        rename_link(FIRST_LINK + i, 0);
    for (round = 0; round < 600; round++) {
        for (i = random_below(12); i > 0; i--) {
            unsigned        id = 1 + random_below(2);

            if (settings.excludes_links && random_below(20) == 0)
                rename_link(FIRST_LINK + random_below(LINKS), id == 1);
            else if (random_below(20))
                change_any_route();
            else
                set_nexthop(id, random_below(2) ? FIRST_LINK + random_below(LINKS) : 0);
            /* So that they are known, and kept up to date, while routes await a purge. */
            route_number(INET_CIDR);
            route_number(IP_CIDR);
        }
        if (random_below(20) == 0) {
            settings.detail = details[random_below(COUNT_OF(details))];
            netsnmp_mirror_refresh(netns);
        }
        run_for(&loop, MS(60));
        for (view = 0; view < VIEWS; view++) {
            expect_routes(view);
            i = assert_expected(views[view].rows, views[view].if_index_column);
            assert_int_equal(route_number(view), i);
        }
    }
}

static void
rows_and_their_number_follow_the_model(void **state)
{
    (void) state;
    follow_the_model();
}

static void
they_do_so_while_links_are_excluded(void **state)
{
    (void) state;
    settings.hides = excludes_x;
    settings.excludes_links = 1;
    follow_the_model();
}

static void
counts_the_changes_that_arrive_during_a_count(void **state)
{
    unsigned        table, prefix, metric, round, slices;

    (void) state;
    begin_with(MAX_PREFIXES);
    FOR_EACH_ROUTE(table, prefix, metric)
        change_route(table, prefix, metric);
    /* Each slice has time for one step. */
    fake_clock.tick = NETSNMP_MIRROR_SLICE * 3 / 5;
    for (round = 0; round < 4; round++) {
        settings.detail = details[round % COUNT_OF(details)];
        netsnmp_mirror_refresh(netns);
        for (slices = 0; route_number(INET_CIDR) < 0; slices++) {
            for (prefix = 0; prefix < prefixes; prefix++)
                change_route(random_below(COUNT_OF(tables)), prefix, slices % 2);
            netsnmp_mirror_loop_run(&loop, 0);
            assert_true(slices < 100);
        }
        assert_true(slices >= 3);
        expect_routes(INET_CIDR);
        assert_int_equal(route_number(INET_CIDR), count_expected());
    }
}

static void
announce_group_of_object_1(unsigned type, unsigned id)
{
    const struct abi_nexthop_grp member = { 1, 0 };

    begin_message(type, sizeof(struct abi_nhmsg));
    mnl_attr_put_u32(message, ABI_NHA_ID, id);
    mnl_attr_put(message, ABI_NHA_GROUP, sizeof(member), &member);
    apply_message();
}

static long
settled_number(void)
{
    run_for(&loop, MS(60));
    route_number(INET_CIDR);
    run_for(&loop, MS(60));
    return route_number(INET_CIDR);
}

static void
a_group_may_leave_long_after_its_last_member(void **state)
{
    enum { GROUP = 3 };

    (void) state;
    begin_with(1);
    announce_group_of_object_1(RTM_NEWNEXTHOP, GROUP);
    model[0][0][0].nexthop = GROUP;
    announce(RTM_NEWROUTE, NLM_F_CREATE, 0, 0, 0);
    assert_int_equal(settled_number(), 1);
    set_nexthop(1, 0);
    run_for(&loop, MS(60));
    announce_group_of_object_1(RTM_DELNEXTHOP, GROUP);
    assert_int_equal(settled_number(), 0);
}

static int      seeks;

static const void *
count_seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
           netsnmp_mirror_index *found)
{
    seeks++;
    return views[INET_CIDR].rows->seek(query, from, found);
}

static void
a_table_without_rows_is_searched_once(void **state)
{
    netsnmp_mirror_table table = *views[INET_CIDR].rows;
    netsnmp_variable_list var = { .type = ASN_NULL };
    netsnmp_agent_request_info reqinfo = { .mode = MODE_GETNEXT };
    netsnmp_request_info request = { .requestvb = &var, .agent_req_info = &reqinfo };
    netsnmp_handler_registration all_columns = { 0 };
    netsnmp_mirror_query query;

    (void) state;
    begin_with(1);
    table.seek = count_seek;
    snmp_set_var_objid(&var, table.entry, table.entry_length);
    all_columns.rootoid = var.name;
    all_columns.rootoid_len = var.name_length;
    query = new_query();
    netsnmp_mirror_answer(&query, &table, &all_columns, &reqinfo, &request);
    assert_int_equal(var.type, ASN_NULL);
    assert_int_equal(seeks, 1);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        instance_test_case(rows_and_their_number_follow_the_model),
        instance_test_case(they_do_so_while_links_are_excluded),
        instance_test_case(counts_the_changes_that_arrive_during_a_count),
        instance_test_case(a_group_may_leave_long_after_its_last_member),
        instance_test_case(a_table_without_rows_is_searched_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
