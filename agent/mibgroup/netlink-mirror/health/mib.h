/* NET-SNMP-NETLINK-MIRROR-MIB, in which other features have tables too. */
#ifndef NETSNMP_MIRROR_HEALTH_H
#define NETSNMP_MIRROR_HEALTH_H

#define NETSNMP_MIRROR_MIB_OID 1, 3, 6, 1, 4, 1, 8072, 9999, 1161

#endif                          /* NETSNMP_MIRROR_HEALTH_H */
