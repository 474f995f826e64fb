/* The tables of netlinkBridges.  Each list ends with a table that has no name. */
#ifndef NETSNMP_MIRROR_SWITCH_TABLES_H
#define NETSNMP_MIRROR_SWITCH_TABLES_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_BRIDGE_MIB 1, 3, 6, 1, 2, 1, 17
#define NETSNMP_MIRROR_Q_BRIDGE_OBJECTS NETSNMP_MIRROR_BRIDGE_MIB, 7, 1

/* A table whose rows come from bridges/switch_ports.h. */
#define NETSNMP_MIRROR_SWITCH_TABLE(its_name, its_entry, its_columns, its_seek, its_get) { \
    .name = (its_name), \
    .entry = (its_entry), \
    .entry_length = OID_LENGTH(its_entry), \
    .columns = (its_columns), \
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS), \
    .rows = &netsnmp_mirror_switch_type, \
    .seek = (its_seek), \
    .get_column = (its_get) \
}

extern const netsnmp_mirror_table netsnmp_mirror_bridge_tables[];
extern const netsnmp_mirror_table netsnmp_mirror_fdb_tables[];
extern const netsnmp_mirror_table netsnmp_mirror_vlan_tables[];
extern const netsnmp_mirror_table netsnmp_mirror_lag_tables[];

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SWITCH_TABLES_H */
