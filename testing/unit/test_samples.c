/* The parsers of what is fetched on demand. */

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>

#include "netlink-mirror/kernel/ether_errors.h"
#include "netlink-mirror/kernel/ipv6_counters.h"
#include "netlink-mirror/kernel/lifetimes.h"
#include "netlink-mirror/kernel/proxies.h"

#include "messages.h"
#include "support.h"

static const netsnmp_mirror_link link7 = { .kernel_index = 7 };

/* Passes the message to a source's parser, and copies out link 7's value. */
static void
take_sample(const netsnmp_mirror_source *source, netsnmp_mirror_message_fn *take,
            void *value)
{
    netsnmp_mirror_samples *samples = netsnmp_mirror_samples_new(source);
    const void     *found;
    uint64_t        taken;

    heap.fail_one_in = 1;
    assert_int_equal(take(sent(), samples), -ENOMEM);
    heap.fail_one_in = 0;
    assert_int_equal(take(sent(), samples), 0);
    found = netsnmp_mirror_samples_find(samples, &link7, &taken);
    assert_non_null(found);
    memcpy(value, found, source->value_size);
    netsnmp_mirror_samples_free(samples);
}

static const struct rtnl_link_stats64 stats = {
    .rx_bytes = 1ULL << 40, .rx_dropped = 5, .rx_missed_errors = 6,
    .rx_crc_errors = (1ULL << 32) + 9, .tx_fifo_errors = 11
};

static void
assert_stats_arrive(void)
{
    netsnmp_mirror_counters counters;
    netsnmp_mirror_link_errors errors;

    take_sample(&netsnmp_mirror_netlink_counters, netsnmp_mirror_take_counters,
                &counters);
    assert_int_equal(counters.in_octets, 1ULL << 40);
    assert_int_equal(counters.in_discards, 11);
    take_sample(&netsnmp_mirror_netlink_errors, netsnmp_mirror_take_errors,
                &errors);
    assert_int_equal(errors.rx_crc_errors, 9);
    assert_int_equal(errors.rx_dropped, 5);
    assert_int_equal(errors.tx_fifo_errors, 11);
}

static void
reads_counters_from_either_message(void **state)
{
    struct if_stats_msg *header = begin_message(RTM_NEWSTATS, sizeof(*header));

    (void) state;
    header->ifindex = 7;
    mnl_attr_put(message, IFLA_STATS_LINK_64, sizeof(stats), &stats);
    assert_stats_arrive();

    begin_link(RTM_NEWLINK, 7, "e0");
    mnl_attr_put(message, IFLA_STATS64, sizeof(stats), &stats);
    assert_stats_arrive();
}

static uint32_t
megabits_for(uint32_t speed)
{
    netsnmp_mirror_link_mode mode;
    struct nlattr  *header;

    begin_message(GENL_MIN_ID, GENL_HDRLEN);
    header = mnl_attr_nest_start(message, ETHTOOL_A_LINKMODES_HEADER);
    mnl_attr_put_u32(message, ETHTOOL_A_HEADER_DEV_INDEX, 7);
    mnl_attr_nest_end(message, header);
    mnl_attr_put_u32(message, ETHTOOL_A_LINKMODES_SPEED, speed);
    mnl_attr_put_u8(message, ETHTOOL_A_LINKMODES_DUPLEX, DUPLEX_FULL);
    take_sample(&netsnmp_mirror_link_modes, netsnmp_mirror_take_link_mode, &mode);
    assert_int_equal(mode.duplex, DUPLEX_FULL);
    return mode.megabits;
}

static void
reads_link_modes(void **state)
{
    (void) state;
    assert_int_equal(megabits_for(400000), 400000);
    assert_int_equal(megabits_for((uint32_t) SPEED_UNKNOWN), 0);
}

static void
reads_proc_net_dev(void **state)
{
    char            line[] =
        "  7e0:18446744073709551615 2 3 4 5 6 7 8  9 10 11 12 13 14 15 16";
    char            name[NETSNMP_MIRROR_NAME_SIZE];
    netsnmp_mirror_counters counters;

    (void) state;
    assert_true(netsnmp_mirror_parse_proc_line(line, name, &counters));
    assert_string_equal(name, "7e0");
    assert_int_equal(counters.in_octets, UINT64_MAX);
    assert_int_equal(counters.in_multicasts, 8);
    assert_int_equal(counters.out_octets, 9);
    assert_int_equal(counters.collisions, 14);
    line[strlen(line) - 3] = '\0';
    assert_false(netsnmp_mirror_parse_proc_line(line, name, &counters));
    assert_false(netsnmp_mirror_parse_proc_line("Inter-|   Receive", name, &counters));
}

static void
reads_dev_snmp6_by_name(void **state)
{
    static const char text[] =
        "ifIndex                         \t70000\n"
        "Ip6InNoRoutes                   \t4\n"
        "Ip6InNoECTPkts                  \t5\n"
        "Ip6InOctets                     \t1099511627776\n"
        "Ip6InOctetsYetToBeInvented      \t6\n"
        "Icmp6InErrors                   \t7\n"
        "Ip6OutOctets                    \t12";
    netsnmp_mirror_ipv6_counters counters, expected = {
        70000, { [IP6_IN_NO_ROUTES] = 4, [IP6_IN_OCTETS] = 1ULL << 40 }
    };

    (void) state;
    netsnmp_mirror_parse_snmp6(text, &counters);
    assert_memory_equal(&counters, &expected, sizeof(counters));
}

static void
knows_drivers_statistics_by_name(void **state)
{
    static const char *const names[] = {
        "port.rx_align_errors", "late", "tx_late", "rx_single_ecc",
        "tx_excessive_collisions_of_32_ch"
    };
    netsnmp_mirror_driver_errors errors = { 0 }, expected = {
        0, 1 << 2 | 1 << 8 | 1 << 9, { [2] = 100, [8] = 101, [9] = 104 }
    };
    size_t          i;

    (void) state;
    for (i = 0; i < COUNT_OF(names); i++)
        netsnmp_mirror_parse_statistic(names[i], strlen(names[i]), 100 + i,
                                       &errors);
    assert_memory_equal(&errors, &expected, sizeof(errors));
}

static void
keeps_ipv4_proxies(void **state)
{
    netsnmp_btree  *proxies =
        netsnmp_btree_create(sizeof(netsnmp_mirror_neighbour),
                             offsetof(netsnmp_mirror_neighbour, flags));
    const netsnmp_mirror_neighbour *proxy;

    (void) state;
    begin_neighbour(RTM_NEWNEIGH, "192.0.2.8", 7, NUD_STALE);
    netsnmp_mirror_take_proxy(sent(), proxies);
    begin_neighbour(RTM_NEWNEIGH, "2001:db8::9", 7, 0)->ndm_flags = NTF_PROXY;
    netsnmp_mirror_take_proxy(sent(), proxies);
    begin_neighbour(RTM_NEWNEIGH, "192.0.2.9", 7, 0)->ndm_flags = NTF_PROXY;
    netsnmp_mirror_take_proxy(sent(), proxies);

    assert_int_equal(netsnmp_btree_size(proxies), 1);
    proxy = netsnmp_btree_seek(proxies, NULL, NULL);
    assert_int_equal(proxy->if_index, 7);
    assert_address(proxy->address, "192.0.2.9");
    netsnmp_btree_free(proxies);
}

static netsnmp_mirror_lifetime
lifetime_for(int seconds)
{
    const struct rta_cacheinfo times = {
        .rta_expires = seconds * (int) sysconf(_SC_CLK_TCK)
    };
    netsnmp_mirror_lifetime lifetime;
    netsnmp_btree  *lifetimes =
        netsnmp_btree_create(sizeof(lifetime),
                             offsetof(netsnmp_mirror_lifetime, expires));

    begin_route(RTM_NEWROUTE, "::", 0);
    put_address(RTA_GATEWAY, "fe80::2");
    mnl_attr_put(message, RTA_CACHEINFO, sizeof(times), &times);
    netsnmp_mirror_take_lifetime(sent(), lifetimes);
    assert_int_equal(netsnmp_btree_size(lifetimes), 1);
    memcpy(&lifetime, netsnmp_btree_seek(lifetimes, NULL, NULL), sizeof(lifetime));
    netsnmp_btree_free(lifetimes);
    return lifetime;
}

static void
reads_router_lifetimes(void **state)
{
    uint64_t        before = netsnmp_mirror_now();
    uint64_t        start = lifetime_for(1800).deadline - NETSNMP_MIRROR_MS(1800000);

    (void) state;
    assert_in_range(start, before, netsnmp_mirror_now());
    assert_false(lifetime_for(0).expires);
    assert_true(lifetime_for(-5).expires);
    assert_true(lifetime_for(-5).deadline < before);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(reads_counters_from_either_message),
        unit_test_case(reads_link_modes),
        unit_test_case(reads_proc_net_dev),
        unit_test_case(reads_dev_snmp6_by_name),
        unit_test_case(knows_drivers_statistics_by_name),
        unit_test_case(keeps_ipv4_proxies),
        unit_test_case(reads_router_lifetimes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
