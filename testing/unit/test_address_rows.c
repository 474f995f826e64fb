/* The indexes of addresses against a plain model: which link has which address. */

#include "instance.h"

#include "netlink-mirror/index/addressed_links.h"

#define LINKS 4
#define ADDRESS_IF_INDEX 3
#define PREFIX_ORIGIN 5

static const struct {
    const char     *local, *broadcast;
    unsigned        prefix_length;
} addresses[] = {
    { "192.0.2.1", "192.0.2.15", 28 }, { "192.0.2.2", "192.0.2.15", 28 },
    { "198.51.100.1", NULL, 24 }, { "2001:db8::1", NULL, 64 }, { "fec0::1", NULL, 10 },
    { "fe80::1", NULL, 64 }, { "febf::1", NULL, 64 }
};
enum { FIRST_IPV6 = 3, FIRST_LINK_LOCAL = 5, ADDRESSES = COUNT_OF(addresses) };

/* When each was added, or 0. */
static uint32_t added[ADDRESSES][LINKS + 1];
static int      hidden[LINKS + 1];

static void
change_at_random(uint32_t step)
{
    uint32_t        n = random_below(ADDRESSES), link = 1 + random_below(LINKS);
    struct ifa_cacheinfo times = { ~0U, ~0U, step, step };

    if (random_below(10) == 0) {
        hidden[link] = random_below(3) == 0;
        apply_link(RTM_NEWLINK, link, hidden[link] ? "x" : "e", LINK_UP);
        return;
    }
    /* Nearly empty indexes allocate most.  An address may be announced twice. */
    added[n][link] = random_below(step / 250 % 2 ? 2 : 30) ? 0 : step;
    begin_address(added[n][link] ? RTM_NEWADDR : RTM_DELADDR,
                  n < FIRST_IPV6 ? AF_INET : AF_INET6, addresses[n].prefix_length, link);
    put_address(IFA_LOCAL, addresses[n].local);
    if (addresses[n].broadcast)
        put_address(IFA_BROADCAST, addresses[n].broadcast);
    mnl_attr_put(message, IFA_CACHEINFO, sizeof(times), &times);
    apply_message();
}

/* Stock keeps the lowest link's IPv4 address, and the newest IPv6 one. */
static void
expect_address(uint32_t n, int as_prefix)
{
    const char     *index = inet_index(addresses[n].local, 128);
    unsigned        length = addresses[n].prefix_length, link, first = 0, claims = 0;
    int             zoned;

    for (link = 1; link <= LINKS; link++)
        if (added[n][link] && !hidden[link] &&
            (!claims++ || (n >= FIRST_IPV6 && added[n][link] > added[n][first])))
            first = link;
    zoned = settings.detail && n >= FIRST_LINK_LOCAL && claims > 1;
    for (link = 1; link <= LINKS; link++) {
        if (zoned ? !added[n][link] || hidden[link] : link != first)
            continue;
        if (as_prefix)
            expect_row(ANY_VALUE, 0, "%u.%s.%u", link, inet_index(addresses[n].local, length),
                       length);
        else if (zoned)
            expect_row(link, 0, "4.20.%s.0.0.0.%u", index + strlen("2.16."), link);
        else
            expect_row(link, 0, "%s", index);
        if (!as_prefix && addresses[n].broadcast)
            expect_row(link, link, "%s", inet_index(addresses[n].broadcast, 32));
    }
}

static int
get_if_index(netsnmp_mirror_query *query, const void *row, oid column,
             netsnmp_variable_list *var)
{
    (void) query, (void) column;
    return netsnmp_mirror_set_integer(var, ((const netsnmp_mirror_link *) row)->if_index);
}

static void
assert_links_with(const netsnmp_mirror_follower_type *rows, uint32_t first, uint32_t end)
{
    static const oid entry[] = { 1, 3, 9 };
    const netsnmp_mirror_table table = {
        .entry = entry, .entry_length = OID_LENGTH(entry), .columns = NETSNMP_MIRROR_COLUMN(1),
        .rows = rows, .seek_number = netsnmp_mirror_seek_addressed, .get_column = get_if_index
    };
    unsigned        link;

    for (; first < end; first++)
        for (link = 1; link <= LINKS; link++)
            if (added[first][link])
                expect_row(link, 0, "%u", link);
    assert_expected(&table, 1);
}

static void
assert_model(void)
{
    uint32_t        n;

    for (n = 0; n < ADDRESSES; n++)
        expect_address(n, 0);
    assert_expected(&netsnmp_mirror_ip_address_table, ADDRESS_IF_INDEX);
    for (n = 0; n < ADDRESSES; n++)
        expect_address(n, 1);
    assert_expected(&netsnmp_mirror_ip_address_prefix_table, PREFIX_ORIGIN);
    assert_links_with(&netsnmp_mirror_ipv4_links, 0, FIRST_IPV6);
    assert_links_with(&netsnmp_mirror_ipv6_links, FIRST_IPV6, ADDRESSES);
    assert_links_with(&netsnmp_mirror_link_local_links, FIRST_LINK_LOCAL, ADDRESSES);
}

/* Returns how often an index ran out of memory. */
static unsigned
churn(uint32_t fail_one_in)
{
    uint32_t        step, failures = 0;

    memset(added, 0, sizeof(added));
    memset(hidden, 0, sizeof(hidden));
    load_store(NETSNMP_MIRROR_ADDRESSES);
    for (step = 1; step <= LINKS; step++)
        apply_link(RTM_NEWLINK, step, "e", LINK_UP);
    for (step = 1; step < 1500; step++) {
        heap.fail_one_in = fail_one_in;
        change_at_random(step);
        heap.fail_one_in = 0;
        if (random_below(50) == 0) {
            settings.detail ^= NETSNMP_MIRROR_DETAIL_ADDRESSES;
            netsnmp_mirror_refresh(netns);
        }
        if (netns->refresh_timer.due) {
            failures++;
            run_for(&loop, SECONDS(1));
        }
        assert_model();
    }
    return failures;
}

static void
follows_the_model(void **state)
{
    (void) state;
    assert_int_equal(churn(0), 0);
}

static void
recovers_from_a_lack_of_memory(void **state)
{
    (void) state;
    assert_true(churn(2) > 0);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        instance_test_case(follows_the_model),
        instance_test_case(recovers_from_a_lack_of_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
