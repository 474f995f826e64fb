/*
 * What stock answers under ip, icmp, tcp, udp and ipv6MIB beside the tables of tables.h.
 * Stock's code reads only the agent's own network namespace; these serve any other.
 */
#ifndef NETSNMP_MIRROR_IP_STATISTICS_H
#define NETSNMP_MIRROR_IP_STATISTICS_H

#include "read/ip_statistics.h"
#include "netlink-mirror/netns/snapshot.h"
#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

/*
 * Ends with NULL.  One whose seek is netsnmp_mirror_seek_scalar holds scalars, and
 * other tables lie between them, so each of its columns needs a registration.
 */
extern const netsnmp_mirror_table *const netsnmp_mirror_ip_statistics_tables[];
/* Those of them that icmp_statistics.c has. */
extern const netsnmp_mirror_table netsnmp_mirror_icmp_scalars, netsnmp_mirror_icmp_stats_table,
    netsnmp_mirror_icmp_msg_stats_table;

/* With NULL the query waits or has failed. */
static inline const netsnmp_mirror_ip_statistics *
netsnmp_mirror_ip_statistics_of(netsnmp_mirror_query *query)
{
    /* Or a manager that polls by GETNEXT would see them stand still, as for a walk. */
    query->mid_walk = 0;
    return netsnmp_mirror_snapshot(query, &netsnmp_mirror_ip_statistics_reader, query->max_age);
}

/* For tables with a row for each IP version.  Gives an oid: the version. */
netsnmp_mirror_seek_number netsnmp_mirror_seek_ip_version;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IP_STATISTICS_H */
