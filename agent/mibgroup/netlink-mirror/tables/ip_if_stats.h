/* ipIfStatsTable, from the mirror. */
#ifndef NETSNMP_MIRROR_IP_IF_STATS_H
#define NETSNMP_MIRROR_IP_IF_STATS_H

config_require(netlink-mirror);
config_require(netlink-mirror/kernel/ipv6_counters);
config_require(netlink-mirror/rows/link_samples);

void            netsnmp_mirror_serve_ip_if_stats_table(void);

#endif                          /* NETSNMP_MIRROR_IP_IF_STATS_H */
