/* dot3StatsTable, from the mirror.  Net-SNMP 5.9.5 changed what it shows. */
#ifndef NETSNMP_MIRROR_DOT3_STATS_H
#define NETSNMP_MIRROR_DOT3_STATS_H

config_require(netlink-mirror);
config_require(netlink-mirror/kernel/ether_errors);
config_require(netlink-mirror/store/link_set);
config_require(netlink-mirror/rows/ethtool_links);
config_require(netlink-mirror/rows/link_samples);

/* Until 5.9.4: the links whose drivers have statistics. */
void            netsnmp_mirror_serve_dot3_from_ethtool(void);

/* From 5.9.5: every link. */
void            netsnmp_mirror_serve_dot3_from_netlink(void);

#endif                          /* NETSNMP_MIRROR_DOT3_STATS_H */
