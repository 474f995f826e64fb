/* ipv6ScopeZoneIndexTable, from the mirror. */
#ifndef NETSNMP_MIRROR_SCOPE_ZONES_H
#define NETSNMP_MIRROR_SCOPE_ZONES_H

config_require(netlink-mirror);
config_require(netlink-mirror/store/link_set);
config_require(netlink-mirror/rows/addressed_links);

void            netsnmp_mirror_serve_scope_zone_table(void);

#endif                          /* NETSNMP_MIRROR_SCOPE_ZONES_H */
