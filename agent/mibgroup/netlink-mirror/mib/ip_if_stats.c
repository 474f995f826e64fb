/*
 * IP-MIB ipIfStatsTable, indexed by IP version and ifIndex.  Linux counts for
 * each link only in IPv6, and does so even under disable_ipv6.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>
#include <unistd.h>

#include "ip-mib/ipIfStatsTable/ipIfStatsTable.h"
#include "ip-mib/ipIfStatsTable/ipIfStatsTable_data_access.h"

#include "../index/if_kept.h"
#include "../index/if_rows.h"
#include "../kernel/ipv6_counters.h"
#include "tables.h"

#define IPV6_MINIMUM_MTU 1280

#define COLUMN(name) NETSNMP_MIRROR_COLUMN(COLUMN_IPIFSTATS##name)
/* Each of these follows the Counter32 column that has its low half. */
#define WIDE_COLUMNS \
    (COLUMN(HCINRECEIVES) | COLUMN(HCINOCTETS) | COLUMN(HCINFORWDATAGRAMS) | \
     COLUMN(HCINDELIVERS) | COLUMN(HCOUTREQUESTS) | \
     COLUMN(HCOUTFORWDATAGRAMS) | COLUMN(HCOUTTRANSMITS) | \
     COLUMN(HCOUTOCTETS) | COLUMN(HCINMCASTPKTS) | COLUMN(HCINMCASTOCTETS) | \
     COLUMN(HCOUTMCASTPKTS) | COLUMN(HCOUTMCASTOCTETS))

/* The module can be loaded later, but never unloaded. */
typedef struct ipv6_probe {
    netsnmp_mirror_follower follower;
    int             found;
} ipv6_probe;

static const netsnmp_mirror_follower_type probe_type = { .size = sizeof(ipv6_probe) };

static int
kernel_has_ipv6(ipv6_probe *probe)
{
#ifdef NETSNMP_ENABLE_IPV6
    if (!probe->found)
        probe->found = access(NETSNMP_MIRROR_SNMP6_DIRECTORY, F_OK) == 0;
#endif
    return probe->found;
}

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    oid             version = from->length ? from->id[0] : 0;
    const netsnmp_mirror_link *link;
    uint32_t        least = 0;

    if (version > NETSNMP_MIRROR_IPV6 || !kernel_has_ipv6(query->rows))
        return NULL;
    if (version == NETSNMP_MIRROR_IPV6 && from->length > 1)
        least = (uint32_t) from->id[1];
    for (link = netsnmp_mirror_kept_link_from(query->netns, least); link;
         link = netsnmp_mirror_kept_link_from(query->netns, link->if_index + 1)) {
        /* The kernel takes IPv6 off any other link whose MTU is too small. */
        if (link->mtu < IPV6_MINIMUM_MTU && !(link->flags & IFF_LOOPBACK))
            continue;
        found->length = 0;
        netsnmp_mirror_index_add(found, NETSNMP_MIRROR_IPV6);
        netsnmp_mirror_index_add(found, link->if_index);
        if (netsnmp_mirror_index_compare(found, from) >= 0)
            break;
    }
    return link;
}

/* The sums are stock's, which follow the case diagram of RFC 4293. */
static uint64_t
count_of(const uint64_t *of, oid column)
{
    static const uint8_t counter_in[IPIFSTATSTABLE_MAX_COL + 1] = {
        [COLUMN_IPIFSTATSINRECEIVES] = IP6_IN_RECEIVES,
        [COLUMN_IPIFSTATSINOCTETS] = IP6_IN_OCTETS,
        [COLUMN_IPIFSTATSINHDRERRORS] = IP6_IN_HDR_ERRORS,
        [COLUMN_IPIFSTATSINNOROUTES] = IP6_IN_NO_ROUTES,
        [COLUMN_IPIFSTATSINADDRERRORS] = IP6_IN_ADDR_ERRORS,
        [COLUMN_IPIFSTATSINUNKNOWNPROTOS] = IP6_IN_UNKNOWN_PROTOS,
        [COLUMN_IPIFSTATSINTRUNCATEDPKTS] = IP6_IN_TRUNCATED_PKTS,
        [COLUMN_IPIFSTATSREASMREQDS] = IP6_REASM_REQDS,
        [COLUMN_IPIFSTATSREASMOKS] = IP6_REASM_OKS,
        [COLUMN_IPIFSTATSREASMFAILS] = IP6_REASM_FAILS,
        [COLUMN_IPIFSTATSINDISCARDS] = IP6_IN_DISCARDS,
        [COLUMN_IPIFSTATSINDELIVERS] = IP6_IN_DELIVERS,
        [COLUMN_IPIFSTATSOUTREQUESTS] = IP6_OUT_REQUESTS,
        [COLUMN_IPIFSTATSOUTFORWDATAGRAMS] = IP6_OUT_FORW_DATAGRAMS,
        [COLUMN_IPIFSTATSOUTDISCARDS] = IP6_OUT_DISCARDS,
        [COLUMN_IPIFSTATSOUTFRAGOKS] = IP6_FRAG_OKS,
        [COLUMN_IPIFSTATSOUTFRAGFAILS] = IP6_FRAG_FAILS,
        [COLUMN_IPIFSTATSOUTFRAGCREATES] = IP6_FRAG_CREATES,
        [COLUMN_IPIFSTATSOUTOCTETS] = IP6_OUT_OCTETS,
        [COLUMN_IPIFSTATSINMCASTPKTS] = IP6_IN_MCAST_PKTS,
        [COLUMN_IPIFSTATSINMCASTOCTETS] = IP6_IN_MCAST_OCTETS,
        [COLUMN_IPIFSTATSOUTMCASTPKTS] = IP6_OUT_MCAST_PKTS,
        [COLUMN_IPIFSTATSOUTMCASTOCTETS] = IP6_OUT_MCAST_OCTETS
    };
    uint64_t        to_fragment = of[IP6_FRAG_OKS] + of[IP6_FRAG_FAILS];

    switch (column) {
    case COLUMN_IPIFSTATSINFORWDATAGRAMS:
        return of[IP6_IN_NO_ROUTES] + of[IP6_OUT_FORW_DATAGRAMS];
    case COLUMN_IPIFSTATSOUTFRAGREQDS:
        return to_fragment;
    case COLUMN_IPIFSTATSOUTTRANSMITS:
        return of[IP6_OUT_REQUESTS] + of[IP6_OUT_FORW_DATAGRAMS] +
            of[IP6_FRAG_CREATES] - to_fragment - of[IP6_OUT_NO_ROUTES] -
            of[IP6_OUT_DISCARDS];
    }
    return of[counter_in[column]];
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;
    const netsnmp_mirror_ipv6_counters *counters;
    const netsnmp_mirror_if_row *interface;
    int             failure;

    counters = netsnmp_mirror_link_sample(query, &netsnmp_mirror_snmp6_files, link, &failure);
    if (!counters)
        return failure;
    if (!counters->if_index)
        return SNMP_NOSUCHINSTANCE;

    switch (column) {
    case COLUMN_IPIFSTATSDISCONTINUITYTIME:
        interface = netsnmp_mirror_if_row_at(netsnmp_mirror_interfaces_of(query->netns),
                                             link->if_index);
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, interface ?
                                           interface->discontinuity : link->stamps.created);
    case COLUMN_IPIFSTATSREFRESHRATE:
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED,
                                           IPIFSTATSTABLE_CACHE_TIMEOUT * 1000);
    }
    if (NETSNMP_MIRROR_COLUMN(column) & WIDE_COLUMNS)
        return netsnmp_mirror_set_counter64(var,
                                            count_of(counters->of, column - 1));
    return netsnmp_mirror_set_counter(var, count_of(counters->of, column));
}

const netsnmp_mirror_table netsnmp_mirror_ip_if_stats_table = {
    .name = "ipIfStatsTable",
    NETSNMP_MIRROR_ENTRY(IPIFSTATSTABLE_OID, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(IPIFSTATSTABLE_MIN_COL, IPIFSTATSTABLE_MAX_COL),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .rows = &probe_type,
    .seek = seek,
    .get_column = get_column,
    /* The MIB skips a number, and IPv6 has no broadcasts. */
    .holes = NETSNMP_MIRROR_COLUMN(22) |
        NETSNMP_MIRROR_COLUMNS(COLUMN_IPIFSTATSINBCASTPKTS, COLUMN_IPIFSTATSHCOUTBCASTPKTS)
};
