/* The scalars of IP-MIB, TCP-MIB, UDP-MIB and IPV6-MIB, and ipSystemStatsTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "ip_statistics.h"

enum {
    ROUTING_DISCARDS = 23,
    IPV6_IP_FORWARDING = 25,
    IPV6_IP_DEFAULT_HOP_LIMIT
};
enum { RTO_ALGORITHM = 1, MAX_CONN = 4, CURR_ESTAB = 9, RETRANS_SEGS = 12, IN_ERRS = 14, OUT_RSTS };
enum { UDP_IN_DATAGRAMS = 1, UDP_OUT_DATAGRAMS = 4 };
enum { MIB_IPV6_FORWARDING = 1, MIB_IPV6_DEFAULT_HOP_LIMIT };
enum { FORWARDING = 1, NOT_FORWARDING };

/* The columns of ipSystemStatsTable that are not simply one of the kernel's counters. */
enum {
    FIRST_COUNTER = 3,
    IN_FORW_DATAGRAMS = 12,
    OUT_FRAG_REQDS = 26,
    OUT_TRANSMITS = 30,
    DISCONTINUITY_TIME = 46,
    REFRESH_RATE
};
/* Stock's, in milliseconds.  These values are newer than that promises. */
#define STOCK_REFRESH_RATE 60000

#define KNOWS(group, counter) ((group)->known >> (counter) & 1)

/*
 * Scalars
 */

static int
get_ip_scalar(netsnmp_mirror_query *query, const void *row, oid column,
              netsnmp_variable_list *var)
{
    const netsnmp_mirror_ip_statistics *all = netsnmp_mirror_ip_statistics_of(query);
    const uint64_t *of;

    (void) row;
    if (!all)
        return SNMP_ERR_GENERR;
    of = all->groups[NETSNMP_MIRROR_OF_IP].of;
    switch (column) {
    case IP_STAT_FORWARDING:
    case IP_STAT_DEFAULT_TTL:
    case IP_STAT_REASM_TIMEOUT:
        return netsnmp_mirror_set_integer(var, (int32_t) of[column]);
    case ROUTING_DISCARDS:     /* Linux discards no route to make room */
        return netsnmp_mirror_set_counter(var, 0);
    }
    return netsnmp_mirror_set_counter(var, of[column]);
}

static int
get_tcp_scalar(netsnmp_mirror_query *query, const void *row, oid column,
               netsnmp_variable_list *var)
{
    const netsnmp_mirror_ip_statistics *all = netsnmp_mirror_ip_statistics_of(query);
    uint64_t        value;

    (void) row;
    if (!all)
        return SNMP_ERR_GENERR;
    value = all->groups[NETSNMP_MIRROR_OF_TCP].of[column];
    if (column <= MAX_CONN)
        return netsnmp_mirror_set_integer(var, (int32_t) value);
    return netsnmp_mirror_set_unsigned(var, column == CURR_ESTAB ? ASN_GAUGE : ASN_COUNTER, value);
}

/* The kernel counts TCP for both IP versions together, but UDP for each. */
static int
get_udp_scalar(netsnmp_mirror_query *query, const void *row, oid column,
               netsnmp_variable_list *var)
{
    const netsnmp_mirror_ip_statistics *all = netsnmp_mirror_ip_statistics_of(query);

    (void) row;
    if (!all)
        return SNMP_ERR_GENERR;
    return netsnmp_mirror_set_counter(var, all->groups[NETSNMP_MIRROR_OF_UDP].of[column] +
                                      all->groups[NETSNMP_MIRROR_OF_UDP6].of[column]);
}

/* Unlike IP-MIB's two, IPV6-MIB's exist without IPv6, and its limit is that for new links. */
static int
get_ipv6_scalar(netsnmp_mirror_query *query, const void *row, oid column,
                netsnmp_variable_list *var)
{
    int             is_forwarding = column == IPV6_IP_FORWARDING || column == MIB_IPV6_FORWARDING;
    const long     *value;

    (void) row;
    query->mid_walk = 0;
    value = netsnmp_mirror_snapshot(query, is_forwarding ? &netsnmp_mirror_ip6_forwarding :
                                    column == IPV6_IP_DEFAULT_HOP_LIMIT ?
                                    &netsnmp_mirror_ip6_hop_limit :
                                    &netsnmp_mirror_ip6_default_hop_limit, query->max_age);
    if (!value)
        return SNMP_ERR_GENERR;
    if (*value < 0 && column >= IPV6_IP_FORWARDING)
        return SNMP_NOSUCHINSTANCE;
    if (is_forwarding)
        return netsnmp_mirror_set_integer(var, *value > 0 ? FORWARDING : NOT_FORWARDING);
    return netsnmp_mirror_set_integer(var, SNMP_MAX(*value, 0));
}

/*
 * ipSystemStatsTable
 */

const void     *
netsnmp_mirror_seek_ip_version(netsnmp_mirror_query *query, uint32_t *number)
{
    oid             version = *number = SNMP_MAX(*number, NETSNMP_MIRROR_IPV4);

    return version > NETSNMP_MIRROR_IPV6 ? NULL : NETSNMP_MIRROR_KEEP_ROW(query, version);
}

/* A column without one is a sum, or is the Counter64 for the column before it. */
static const uint8_t counter_in[DISCONTINUITY_TIME] = {
    [3] = IP_STAT_IN_RECEIVES, [5] = IP_STAT_IN_OCTETS, [7] = IP_STAT_IN_HDR_ERRORS,
    [8] = IP_STAT_IN_NO_ROUTES, [9] = IP_STAT_IN_ADDR_ERRORS, [10] = IP_STAT_IN_UNKNOWN_PROTOS,
    [11] = IP_STAT_IN_TRUNCATED_PKTS, [14] = IP_STAT_REASM_REQDS, [15] = IP_STAT_REASM_OKS,
    [16] = IP_STAT_REASM_FAILS, [17] = IP_STAT_IN_DISCARDS, [18] = IP_STAT_IN_DELIVERS,
    [20] = IP_STAT_OUT_REQUESTS, [22] = IP_STAT_OUT_NO_ROUTES, [23] = IP_STAT_FORW_DATAGRAMS,
    [25] = IP_STAT_OUT_DISCARDS, [27] = IP_STAT_FRAG_OKS, [28] = IP_STAT_FRAG_FAILS,
    [29] = IP_STAT_FRAG_CREATES, [32] = IP_STAT_OUT_OCTETS, [34] = IP_STAT_IN_MCAST_PKTS,
    [36] = IP_STAT_IN_MCAST_OCTETS, [38] = IP_STAT_OUT_MCAST_PKTS,
    [40] = IP_STAT_OUT_MCAST_OCTETS, [42] = IP_STAT_IN_BCAST_PKTS, [44] = IP_STAT_OUT_BCAST_PKTS
};

/* Returns 0 where the kernel has no such counter.  The sums are stock's. */
static int
count(const netsnmp_mirror_counter_group *group, oid column, uint64_t *value)
{
    const uint64_t *of = group->of;
    uint64_t        to_fragment = of[IP_STAT_FRAG_OKS] + of[IP_STAT_FRAG_FAILS];

    switch (column) {
    case IN_FORW_DATAGRAMS:
        *value = of[IP_STAT_IN_NO_ROUTES] + of[IP_STAT_FORW_DATAGRAMS];
        return KNOWS(group, IP_STAT_IN_NO_ROUTES);
    case OUT_FRAG_REQDS:
        *value = to_fragment;
        return 1;
    case OUT_TRANSMITS:
        *value = of[IP_STAT_OUT_REQUESTS] + of[IP_STAT_FORW_DATAGRAMS] +
            of[IP_STAT_FRAG_CREATES] - to_fragment - of[IP_STAT_OUT_NO_ROUTES] -
            of[IP_STAT_OUT_DISCARDS];
        return 1;
    }
    *value = of[counter_in[column]];
    return KNOWS(group, counter_in[column]);
}

static int
get_system_column(netsnmp_mirror_query *query, const void *row, oid column,
                  netsnmp_variable_list *var)
{
    const netsnmp_mirror_ip_statistics *all = netsnmp_mirror_ip_statistics_of(query);
    const netsnmp_mirror_counter_group *group;
    uint64_t        value;
    int             wide;

    if (!all)
        return SNMP_ERR_GENERR;
    group = &all->groups[*(const oid *) row == NETSNMP_MIRROR_IPV4 ?
                         NETSNMP_MIRROR_OF_IP : NETSNMP_MIRROR_OF_IP6];
    if (!group->known)
        return SNMP_NOSUCHINSTANCE;
    if (column == DISCONTINUITY_TIME)
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, 0);
    if (column == REFRESH_RATE)
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, STOCK_REFRESH_RATE);
    wide = !counter_in[column] && column != IN_FORW_DATAGRAMS && column != OUT_FRAG_REQDS &&
        column != OUT_TRANSMITS;
    if (!count(group, wide ? column - 1 : column, &value))
        return SNMP_NOSUCHINSTANCE;
    return wide ? netsnmp_mirror_set_counter64(var, value) :
        netsnmp_mirror_set_counter(var, value);
}

static const netsnmp_mirror_table system_stats_table = {
    .name = "ipSystemStatsTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 4, 31, 1, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(FIRST_COUNTER, REFRESH_RATE),
    .seek_number = netsnmp_mirror_seek_ip_version,
    .get_column = get_system_column
};

#define IP SNMP_OID_MIB2, 4
#define TCP SNMP_OID_MIB2, 6
#define UDP SNMP_OID_MIB2, 7
#define IPV6_MIB SNMP_OID_MIB2, 55, 1
#define SCALARS(table_name, group, which, get) &(const netsnmp_mirror_table) { \
    .name = (table_name), \
    NETSNMP_MIRROR_ENTRY(group), \
    .columns = (which), \
    .seek = netsnmp_mirror_seek_scalar, \
    .get_column = (get) \
}

const netsnmp_mirror_table *const netsnmp_mirror_ip_statistics_tables[] = {
    SCALARS("ip", IP, NETSNMP_MIRROR_COLUMNS(IP_STAT_FORWARDING, IP_STAT_FRAG_CREATES) |
            NETSNMP_MIRROR_COLUMN(ROUTING_DISCARDS), get_ip_scalar),
    SCALARS("ipv6Ip", IP, NETSNMP_MIRROR_COLUMNS(IPV6_IP_FORWARDING, IPV6_IP_DEFAULT_HOP_LIMIT),
            get_ipv6_scalar),
    &system_stats_table,
    &netsnmp_mirror_icmp_scalars,
    &netsnmp_mirror_icmp_stats_table,
    &netsnmp_mirror_icmp_msg_stats_table,
    SCALARS("tcp", TCP, NETSNMP_MIRROR_COLUMNS(RTO_ALGORITHM, RETRANS_SEGS) |
            NETSNMP_MIRROR_COLUMNS(IN_ERRS, OUT_RSTS), get_tcp_scalar),
    SCALARS("udp", UDP, NETSNMP_MIRROR_COLUMNS(UDP_IN_DATAGRAMS, UDP_OUT_DATAGRAMS),
            get_udp_scalar),
#ifdef USING_MIBII_IPV6_MODULE
    SCALARS("mibII/ipv6", IPV6_MIB,
            NETSNMP_MIRROR_COLUMNS(MIB_IPV6_FORWARDING, MIB_IPV6_DEFAULT_HOP_LIMIT),
            get_ipv6_scalar),
#endif
    NULL
};
