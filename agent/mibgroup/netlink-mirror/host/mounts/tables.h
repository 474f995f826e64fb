/* The tables of mounts, and what they share. */
#ifndef NETSNMP_MIRROR_MOUNT_TABLES_H
#define NETSNMP_MIRROR_MOUNT_TABLES_H

#include <net-snmp/agent/hardware/memory.h>

#include "space.h"
#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

/* hrStorageIndex is hrFSIndex and this.  The rows of memory come first. */
#define NETSNMP_MIRROR_STORAGE_OFFSET NETSNMP_MEM_TYPE_MAX

typedef struct netsnmp_mirror_mount_row {
    netsnmp_mirror_mount *mount;
    uint32_t        number;     /* in its order */
} netsnmp_mirror_mount_row;

/* The seek of a table that is indexed by the numbers of an order. */
static inline const void *
netsnmp_mirror_seek_mount(netsnmp_mirror_query *query, enum netsnmp_mirror_mount_order order,
                          const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    netsnmp_mirror_mount_row row;

    if (!netsnmp_mirror_index_least(from, &row.number) ||
        (row.mount = netsnmp_mirror_mount_from(query, order, &row.number)) == NULL)
        return NULL;
    found->length = 1;
    found->id[0] = row.number;
    return NETSNMP_MIRROR_KEEP_ROW(query, row);
}

extern const netsnmp_mirror_table netsnmp_mirror_hr_fs_table,
    netsnmp_mirror_dsk_table, netsnmp_mirror_dsk_errors, netsnmp_mirror_hr_storage_table;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MOUNT_TABLES_H */
