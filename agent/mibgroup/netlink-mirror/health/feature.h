/* NET-SNMP-NETLINK-MIRROR-MIB.  It answers whether or not the mirror runs. */
#ifndef NETSNMP_MIRROR_MIRROR_HEALTH_H
#define NETSNMP_MIRROR_MIRROR_HEALTH_H

config_require(netlink-mirror);
config_require(netlink-mirror/request/oid);
config_require(netlink-mirror/health/mib);
config_require(netlink-mirror/request/table);
config_require(netlink-mirror/request/values);

void            init_mirror_health(void);

/* For snmpd's main loop, as it wakes and before it sleeps. */
void            netsnmp_mirror_main_loop(int busy);

#endif                          /* NETSNMP_MIRROR_MIRROR_HEALTH_H */
