/* The part of netsnmp_mirror_ip_statistics_tables that lies under icmp. */
#ifndef NETSNMP_MIRROR_ICMP_STATISTICS_H
#define NETSNMP_MIRROR_ICMP_STATISTICS_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_icmp_scalars, netsnmp_mirror_icmp_stats_table,
    netsnmp_mirror_icmp_msg_stats_table;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ICMP_STATISTICS_H */
