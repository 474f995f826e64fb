/* UCD-SNMP-MIB dskTable: a row for each `disk' line, then those of includeAllDisks. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <inttypes.h>
#include <limits.h>

#include "tables.h"

enum {
    COLUMN_INDEX = 1,
    COLUMN_PATH,
    COLUMN_DEVICE,
    COLUMN_MINIMUM,
    COLUMN_MIN_PERCENT,
    COLUMN_TOTAL,
    COLUMN_AVAIL,
    COLUMN_USED,
    COLUMN_PERCENT,
    COLUMN_PERCENT_NODE,
    COLUMN_TOTAL_LOW,
    COLUMN_TOTAL_HIGH,
    COLUMN_AVAIL_LOW,
    COLUMN_AVAIL_HIGH,
    COLUMN_USED_LOW,
    COLUMN_USED_HIGH,
    COLUMN_ERROR_FLAG = 100,
    COLUMN_ERROR_MSG
};

typedef struct disk_row {
    netsnmp_mirror_mount *mount;
    uint32_t        number;
} disk_row;

static const void *
seek(netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_mirror_mount_settings *settings = netsnmp_mirror_mount_config;
    disk_row        row;

    /* With no such directive there is nothing to read the mounts for. */
    if (!settings || (!settings->disk_count && !settings->all_disks))
        return NULL;
    row.mount = netsnmp_mirror_mount_from(query, NETSNMP_MIRROR_BY_DISK_INDEX, number);
    row.number = *number;
    return row.mount ? NETSNMP_MIRROR_KEEP_ROW(query, row) : NULL;
}

static netsnmp_mirror_disk_limits
limits_of(const netsnmp_mirror_mount *mount)
{
    const netsnmp_mirror_mount_settings *settings = netsnmp_mirror_mount_config;
    const netsnmp_mirror_disk_limits for_all = { -1, settings->all_disks_percent };

    return mount->disk_line ? settings->disks[mount->disk_line - 1].limits : for_all;
}

/* In single precision, to round as stock does. */
static int
percent(uint64_t part, uint64_t whole)
{
    return whole ? (int) ((float) SNMP_MIN(part, whole) * 100 / (float) whole + 0.5F) : 0;
}

static int
get_error(const netsnmp_mirror_mount *mount, netsnmp_mirror_disk_limits limits,
          const netsnmp_mirror_space *space, oid column, netsnmp_variable_list *var)
{
    uint64_t        kb = netsnmp_mirror_space_kb(space, space->available);
    int             share = percent(space->available, space->blocks);
    int             few_kb = limits.kb >= 0 && kb < (uint64_t) limits.kb;
    int             small_share = limits.percent >= 0 && share < limits.percent;
    char            text[PATH_MAX + 64];

    if (column == COLUMN_ERROR_FLAG)
        return netsnmp_mirror_set_integer(var, few_kb || small_share);
    text[0] = '\0';
    if (few_kb)
        snprintf(text, sizeof(text), "%s: less than %" PRId64 " free (= %" PRIu64 ")", mount->path,
                 limits.kb, kb);
    else if (small_share)
        snprintf(text, sizeof(text), "%s: less than %d%% free (= %d%%)", mount->path,
                 limits.percent, share);
    return netsnmp_mirror_set_text(var, text);
}

static int
get_figure(netsnmp_mirror_query *query, const disk_row *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_space *space =
        netsnmp_mirror_mount_space(query, row->mount, NETSNMP_MIRROR_BY_DISK_INDEX, row->number);
    uint64_t        kb[3], half = column - COLUMN_TOTAL_LOW;

    if (!space)
        return SNMP_NOSUCHINSTANCE;
    /* Both groups of columns have them in this order. */
    kb[0] = netsnmp_mirror_space_kb(space, space->blocks);
    kb[1] = netsnmp_mirror_space_kb(space, space->available);
    kb[2] = netsnmp_mirror_space_kb(space, space->used);
    if (column <= COLUMN_USED)
        return netsnmp_mirror_set_integer(var,
                                          (long) SNMP_MIN(kb[column - COLUMN_TOTAL], INT32_MAX));
    if (column >= COLUMN_TOTAL_LOW && column <= COLUMN_USED_HIGH)
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, kb[half / 2] >> (half % 2 * 32));
    switch (column) {
    case COLUMN_PERCENT:
        return netsnmp_mirror_set_integer(var, percent(space->used, space->blocks));
    case COLUMN_PERCENT_NODE:
        return netsnmp_mirror_set_integer(var, percent(space->used_inodes, space->inodes));
    default:
        return get_error(row->mount, limits_of(row->mount), space, column, var);
    }
}

static int
get_column(netsnmp_mirror_query *query, const void *found, oid column,
           netsnmp_variable_list *var)
{
    const disk_row *row = found;

    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, row->number);
    case COLUMN_PATH:
        return netsnmp_mirror_set_text(var, row->mount->path);
    case COLUMN_DEVICE:
        return netsnmp_mirror_set_text(var, row->mount->device);
    case COLUMN_MINIMUM:
        return netsnmp_mirror_set_integer(var, (long) SNMP_MIN(limits_of(row->mount).kb,
                                                               INT32_MAX));
    case COLUMN_MIN_PERCENT:
        return netsnmp_mirror_set_integer(var, limits_of(row->mount).percent);
    default:
        return get_figure(query, row, column, var);
    }
}

#define DSK_TABLE(base, first, last) { \
    .name = "ucd-snmp/disk", \
    NETSNMP_MIRROR_ENTRY(NETSNMP_UCDAVIS_MIB, NETSNMP_DISKMIBNUM, 1), \
    .columns = NETSNMP_MIRROR_COLUMNS((first) - (base), (last) - (base)), \
    .column_base = (base), \
    .rows = &netsnmp_mirror_mounts, \
    .seek_number = seek, \
    .get_column = get_column \
}

const netsnmp_mirror_table netsnmp_mirror_dsk_table = DSK_TABLE(0, COLUMN_INDEX, COLUMN_USED_HIGH);
const netsnmp_mirror_table netsnmp_mirror_dsk_errors =
    DSK_TABLE(COLUMN_ERROR_FLAG, COLUMN_ERROR_FLAG, COLUMN_ERROR_MSG);
