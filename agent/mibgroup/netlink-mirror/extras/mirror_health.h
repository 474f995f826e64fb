/* NET-SNMP-NETLINK-MIRROR-MIB.  It answers whether or not the mirror runs. */
#ifndef NETSNMP_MIRROR_HEALTH_H
#define NETSNMP_MIRROR_HEALTH_H

config_require(netlink-mirror);
config_require(netlink-mirror/handler/codec);
config_require(netlink-mirror/handler/table);

void            init_mirror_health(void);

#endif                          /* NETSNMP_MIRROR_HEALTH_H */
