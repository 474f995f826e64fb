/* HOST-RESOURCES-MIB hrFSTable: a row for each mount of a type that stock lists. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "tables.h"

enum {
    COLUMN_INDEX = 1,
    COLUMN_MOUNT_POINT,
    COLUMN_REMOTE_MOUNT_POINT,
    COLUMN_TYPE,
    COLUMN_ACCESS,
    COLUMN_BOOTABLE,
    COLUMN_STORAGE_INDEX,
    COLUMN_LAST_FULL_BACKUP,
    COLUMN_LAST_PARTIAL_BACKUP
};
enum { READ_WRITE = 1, READ_ONLY };

static const void *
seek(netsnmp_mirror_query *query, uint32_t *number)
{
    return netsnmp_mirror_mount_from(query, NETSNMP_MIRROR_BY_FS_INDEX, number);
}

static int
get_backup_date(netsnmp_mirror_query *query, const netsnmp_mirror_mount *mount, int partial,
                netsnmp_variable_list *var)
{
    static const u_char unknown[] = { 0, 0, 1, 1, 0, 0, 0, 0 };
    const u_char   *date = unknown;
    size_t          size = sizeof(unknown);

    /* Stock's function opens a file each time. */
    if (netsnmp_mirror_mounts_dumped(query))
        date = netsnmp_mirror_mount_config->when_dumped(mount->path, partial, &size);
    return netsnmp_mirror_set_string(var, date, size);
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_mount *mount = row;
    const oid       type[] = { SNMP_OID_MIB2, 25, 3, 9, mount->traits.type };

    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, mount->index);
    case COLUMN_MOUNT_POINT:
        return netsnmp_mirror_set_text(var, mount->path);
    case COLUMN_REMOTE_MOUNT_POINT:
        return netsnmp_mirror_set_text(var, mount->traits.remote ? mount->device : "");
    case COLUMN_TYPE:
        return netsnmp_mirror_set_oid(var, type, OID_LENGTH(type));
    case COLUMN_ACCESS:
        return netsnmp_mirror_set_integer(var, mount->read_only ? READ_ONLY : READ_WRITE);
    case COLUMN_BOOTABLE:
        return netsnmp_mirror_set_truth(var, strcmp(mount->path, "/") == 0);
    case COLUMN_STORAGE_INDEX:
        return netsnmp_mirror_set_integer(var, mount->ignored ? 0 :
                                          mount->index + NETSNMP_MIRROR_STORAGE_OFFSET);
    case COLUMN_LAST_FULL_BACKUP:
    case COLUMN_LAST_PARTIAL_BACKUP:
        return get_backup_date(query, mount, column == COLUMN_LAST_PARTIAL_BACKUP, var);
    }
    return SNMP_NOSUCHINSTANCE;
}

const netsnmp_mirror_table netsnmp_mirror_hr_fs_table = {
    .name = "host/hr_filesys",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 3, 8, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_LAST_PARTIAL_BACKUP),
    .rows = &netsnmp_mirror_mounts,
    .seek_number = seek,
    .get_column = get_column
};
