/* The tables of mounts, and what they share. */
#ifndef NETSNMP_MIRROR_MOUNT_TABLES_H
#define NETSNMP_MIRROR_MOUNT_TABLES_H

#include <net-snmp/agent/hardware/memory.h>

#include "space.h"
#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

/* hrStorageIndex is hrFSIndex and this.  The rows of memory come first. */
#define NETSNMP_MIRROR_STORAGE_OFFSET NETSNMP_MEM_TYPE_MAX

extern const netsnmp_mirror_table netsnmp_mirror_hr_fs_table,
    netsnmp_mirror_dsk_table, netsnmp_mirror_dsk_errors, netsnmp_mirror_hr_storage_table;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MOUNT_TABLES_H */
