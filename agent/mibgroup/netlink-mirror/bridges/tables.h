/* The tables of netlinkBridges.  Each list ends with a table that has no name. */
#ifndef NETSNMP_MIRROR_SWITCH_TABLES_H
#define NETSNMP_MIRROR_SWITCH_TABLES_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_BRIDGE_MIB 1, 3, 6, 1, 2, 1, 17
#define NETSNMP_MIRROR_Q_BRIDGE_OBJECTS NETSNMP_MIRROR_BRIDGE_MIB, 7, 1

/* In the initialiser of a table whose rows come from bridges/switch_ports.h. */
#define NETSNMP_MIRROR_OF_SWITCH \
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS), .rows = &netsnmp_mirror_switch_type

extern const netsnmp_mirror_table netsnmp_mirror_bridge_tables[];
extern const netsnmp_mirror_table netsnmp_mirror_fdb_tables[];
extern const netsnmp_mirror_table netsnmp_mirror_vlan_tables[];
extern const netsnmp_mirror_table netsnmp_mirror_lag_tables[];

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SWITCH_TABLES_H */
