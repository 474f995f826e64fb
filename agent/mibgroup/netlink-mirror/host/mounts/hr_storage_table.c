/* HOST-RESOURCES-MIB hrStorageTable: the kinds of memory, from stock; then the mounts. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "tables.h"

#ifdef USING_HOST_HRH_STORAGE_MODULE
#include NETSNMP_MIRROR_FSYS_H

enum {
    COLUMN_INDEX = 1,
    COLUMN_TYPE,
    COLUMN_DESCR,
    COLUMN_UNITS,
    COLUMN_SIZE,
    COLUMN_USED,
    COLUMN_FAILURES
};
enum {
    STORAGE_OTHER = 1,
    STORAGE_RAM,
    STORAGE_VIRTUAL_MEMORY,
    STORAGE_FIXED_DISK,
    STORAGE_NETWORK_DISK = 10
};

#define UNKNOWN (-1)
#define HOLE ((int) SNMP_NOSUCHINSTANCE)
#define LONGEST_DESCR 1023

typedef struct storage {
    const netsnmp_memory_info *memory;  /* or else a mount */
    netsnmp_mirror_mount *mount;
} storage;

static const void *
seek(netsnmp_mirror_query *query, uint32_t *number)
{
    storage         row = { NULL, NULL };
    uint32_t        least = *number;

    if (least <= NETSNMP_MIRROR_STORAGE_OFFSET) {
        netsnmp_memory_load();
        row.memory = netsnmp_memory_get_next_byIdx((int) least - 1, 0);
        if (row.memory) {
            *number = (uint32_t) row.memory->idx;
            return NETSNMP_MIRROR_KEEP_ROW(query, row);
        }
    }
    least -= SNMP_MIN(least, NETSNMP_MIRROR_STORAGE_OFFSET);
    while ((row.mount = netsnmp_mirror_mount_from(query, NETSNMP_MIRROR_BY_FS_INDEX, &least)) &&
           (row.mount->ignored || row.mount->traits.automounter ||
            netsnmp_mirror_mount_skipped(row.mount)))
        least++;
    *number = least + NETSNMP_MIRROR_STORAGE_OFFSET;
    return row.mount ? NETSNMP_MIRROR_KEEP_ROW(query, row) : NULL;
}

static int
set_type(netsnmp_variable_list *var, oid type)
{
    const oid       name[] = { SNMP_OID_MIB2, 25, 2, 1, type };

    return netsnmp_mirror_set_oid(var, name, OID_LENGTH(name));
}

/* In the units that stock's modules choose, so that the size fits. */
static int
set_scaled(netsnmp_variable_list *var, oid column, uint64_t units, uint64_t size, uint64_t used)
{
    /* Not cleared, since it is some kilobytes long. */
    netsnmp_fsys_info figures;

    figures.units = units;
    figures.size = size;
    figures.used = used;
    figures.avail = 0;
    netsnmp_fsys_calculate32(&figures);
    return netsnmp_mirror_set_integer(var, (long) (column == COLUMN_UNITS ? figures.units_32 :
                                                   column == COLUMN_SIZE ? figures.size_32 :
                                                   figures.used_32));
}

/* Stock counts the page cache as used, so a healthy host looks full. */
static long
free_in(const netsnmp_mirror_query *query, const netsnmp_memory_info *memory)
{
#ifdef NETSNMP_MEM_TYPE_AVAILMEM
    const netsnmp_memory_info *available = netsnmp_memory_get_byIdx(NETSNMP_MEM_TYPE_AVAILMEM, 0);

    if (memory->idx == NETSNMP_MEM_TYPE_PHYSMEM && available && available->size != UNKNOWN &&
        NETSNMP_MIRROR_SHOWS(query->netns->settings, MEMORY))
        return available->size;
#endif
    return memory->free;
}

static int
get_memory_column(const netsnmp_mirror_query *query, const netsnmp_memory_info *memory,
                  oid column, netsnmp_variable_list *var)
{
    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, memory->idx);
    case COLUMN_TYPE:
        if (memory->idx == NETSNMP_MEM_TYPE_PHYSMEM || memory->idx == NETSNMP_MEM_TYPE_USERMEM)
            return set_type(var, STORAGE_RAM);
        if (memory->idx == NETSNMP_MEM_TYPE_VIRTMEM || memory->idx == NETSNMP_MEM_TYPE_SWAP)
            return set_type(var, STORAGE_VIRTUAL_MEMORY);
        return set_type(var, STORAGE_OTHER);
    case COLUMN_DESCR:
        return memory->descr ? netsnmp_mirror_set_text(var, memory->descr) : HOLE;
    case COLUMN_UNITS:
    case COLUMN_SIZE:
    case COLUMN_USED:
        if (memory->units == UNKNOWN || memory->size == UNKNOWN ||
            (column == COLUMN_USED && memory->free == UNKNOWN))
            return HOLE;
        return set_scaled(var, column, memory->units, memory->size,
                          SNMP_MAX(memory->size - free_in(query, memory), 0));
    default:
        return memory->other == UNKNOWN ? HOLE :
            netsnmp_mirror_set_counter(var, memory->other);
    }
}

static int
get_column(netsnmp_mirror_query *query, const void *found, oid column,
           netsnmp_variable_list *var)
{
    const storage  *row = found;
    netsnmp_mirror_mount *mount = row->mount;
    const netsnmp_mirror_space *space;

    if (row->memory)
        return get_memory_column(query, row->memory, column, var);
    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, mount->index + NETSNMP_MIRROR_STORAGE_OFFSET);
    case COLUMN_TYPE:
        if (mount->traits.remote && !netsnmp_mirror_mount_config->remote_is_fixed)
            return set_type(var, STORAGE_NETWORK_DISK);
        return set_type(var, STORAGE_FIXED_DISK);
    case COLUMN_DESCR:
        return netsnmp_mirror_set_string(var, mount->path, strnlen(mount->path, LONGEST_DESCR));
    case COLUMN_FAILURES:
#ifdef NETSNMP_NO_DUMMY_VALUES
        return HOLE;
#else
        return netsnmp_mirror_set_counter(var, 0);
#endif
    default:
        space = netsnmp_mirror_mount_space(query, mount, NETSNMP_MIRROR_BY_FS_INDEX, mount->index);
        return !space ? HOLE :
            set_scaled(var, column, space->block_size, space->blocks, space->used);
    }
}

#ifdef NETSNMP_NO_DUMMY_VALUES
/* Or the step that leaves the table would pass over every mount. */
static uint64_t
empty_columns(netsnmp_mirror_query *query)
{
    netsnmp_memory_info *memory = netsnmp_memory_get_first(0);

    (void) query;
    while (memory && memory->other == UNKNOWN)
        memory = netsnmp_memory_get_next(memory, 0);
    return memory ? 0 : NETSNMP_MIRROR_COLUMN(COLUMN_FAILURES);
}
#endif

const netsnmp_mirror_table netsnmp_mirror_hr_storage_table = {
    .name = "host/hr_storage",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 2, 3, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_FAILURES),
    .rows = &netsnmp_mirror_mounts,
    .seek_number = seek,
    .get_column = get_column,
#ifdef NETSNMP_NO_DUMMY_VALUES
    .empty_columns = empty_columns
#endif
};

#endif                          /* USING_HOST_HRH_STORAGE_MODULE */
