/* HOST-RESOURCES-MIB hrDiskStorageTable and hrPartitionTable, by hrDeviceIndex. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "netlink-mirror/netns/snapshot.h"
#include "hr_disk_tables.h"

#ifdef USING_HOST_HR_DISK_MODULE
#include "host_res.h"
#include "host/hr_disk.h"
#ifdef USING_NETLINK_MIRROR_HOST_MOUNTS_SPACE_MODULE
#include "netlink-mirror/host/mounts/space.h"
#else
#include "host/hrh_filesys.h"
#endif

enum { COLUMN_ACCESS = 1, COLUMN_MEDIA, COLUMN_REMOVABLE, COLUMN_CAPACITY };
enum { COLUMN_INDEX = 1, COLUMN_LABEL, COLUMN_ID, COLUMN_SIZE, COLUMN_FS_INDEX };
enum { ACCESS_READ_WRITE = 1, ACCESS_READ_ONLY };

#define MEDIA_UNKNOWN 2
#define DISK_BASE ((uint32_t) HRDEV_DISK << HRDEV_TYPE_SHIFT)

typedef struct disk_rows {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_limiter limiter;
    netsnmp_mirror_disk_reader reader;
    uint64_t        configured_at;      /* 0 where -I leaves hr_disk out */
} disk_rows;

static int
open_rows(void *follower)
{
    return netsnmp_mirror_disk_reader_open(&((disk_rows *) follower)->reader);
}

static void
close_rows(void *follower)
{
    netsnmp_mirror_disk_reader_close(&((disk_rows *) follower)->reader);
}

static const netsnmp_mirror_follower_type rows_type = {
    .size = sizeof(disk_rows),
    .open = open_rows,
    .close = close_rows
};

/* Stock's numbers come in 16 groups.  The fourth is for floppies, which it never lists. */
enum { IDE_GROUP, SCSI_GROUP, RAID_GROUP, FIRST_LVM_GROUP = 4 };

#define GROUP_SIZE 16

/* An ignored disk must not even be opened. */
static void
add_candidate(netsnmp_mirror_disk_search *search, enum netsnmp_mirror_disk_kind kind,
              unsigned number, const char *path)
{
    struct netsnmp_mirror_disk_candidate *candidate = &search->candidates[search->count];

    candidate->kind = kind;
    candidate->number = number;
    if (!match_disk_config(path) &&
        strlcpy(candidate->path, path, sizeof(candidate->path)) < sizeof(candidate->path))
        search->count++;
}

static void
add_group(netsnmp_mirror_disk_search *search, enum netsnmp_mirror_disk_kind kind,
          unsigned group, const char *prefix, char first, char last)
{
    char            path[16];
    int             i;

    for (i = 0; i <= last - first; i++) {
        snprintf(path, sizeof(path), "%s%c", prefix, first + i);
        add_candidate(search, kind, group * GROUP_SIZE + i, path);
    }
}

static void
start_host_disks(netsnmp_mirror_netns *netns, void *rows)
{
    disk_rows      *self = rows;
    netsnmp_mirror_disk_search *search = calloc(1, sizeof(*search));
    const char     *path;
    int             group;

    if (!search) {
        netsnmp_mirror_out_of_memory(netns);
        return;
    }
    search->all = netsnmp_mirror_all_disks;
    add_group(search, NETSNMP_MIRROR_IDE_DISK, IDE_GROUP, "/dev/hd", 'a', 'l');
    add_group(search, NETSNMP_MIRROR_SCSI_DISK, SCSI_GROUP, "/dev/sd", 'a', 'p');
    add_group(search, NETSNMP_MIRROR_RAID_DISK, RAID_GROUP, "/dev/md", '0', '3');
    for (group = FIRST_LVM_GROUP; (path = hr_disk_group_path(group)) != NULL; group++)
        add_candidate(search, NETSNMP_MIRROR_LVM_DISK, group * GROUP_SIZE, path);
    netsnmp_mirror_search_disks(&self->reader, search);
    self->configured_at = netsnmp_mirror_now();
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_disks = { .start = start_host_disks };

/* Stock's patterns belong to the main thread. */
static void
remove_ignored(netsnmp_mirror_array *list)
{
    netsnmp_mirror_disk *disks = list->records;
    size_t          i, kept = 0;

    for (i = 0; i < list->count; i++)
        if (!match_disk_config(disks[i].disk.name))
            disks[kept++] = disks[i];
    list->count = kept;
}

static const netsnmp_mirror_disk_list *
list_disks(netsnmp_mirror_query *query)
{
    disk_rows      *self = netsnmp_mirror_follower_of(query->netns, &rows_type, NULL);
    netsnmp_mirror_disk_list *list;

    if (!self || !self->configured_at)
        return NULL;
    list = netsnmp_mirror_snapshot(query, &self->reader.reader,
                                   netsnmp_mirror_age_since(query, self->configured_at,
                                                            query->max_age));
    if (list && !list->seen) {
        list->seen = 1;
        remove_ignored(&list->disks);
        if (list->newly_stuck[0])
            netsnmp_mirror_complain(query->netns, &self->limiter, "cannot read",
                                    list->newly_stuck, EBUSY);
    }
    return list;
}

const netsnmp_mirror_disk *
netsnmp_mirror_disk_from(netsnmp_mirror_query *query, uint32_t least)
{
    const netsnmp_mirror_disk_list *list =
        least <= DISK_BASE + HRDEV_TYPE_MASK ? list_disks(query) : NULL;

    return !list ? NULL : netsnmp_mirror_array_from(&list->disks, sizeof(netsnmp_mirror_disk),
                                                    SNMP_MAX(least, DISK_BASE) - DISK_BASE);
}

uint32_t
netsnmp_mirror_disk_index(const netsnmp_mirror_disk *disk)
{
    return DISK_BASE + disk->disk.number;
}

static const void *
seek_disk(netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_mirror_disk *disk = netsnmp_mirror_disk_from(query, *number);

    *number = disk ? netsnmp_mirror_disk_index(disk) : 0;
    return disk;
}

static int
get_disk_column(netsnmp_mirror_query *query, const void *row, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_disk *disk = row;

    (void) query;
    switch (column) {
    case COLUMN_ACCESS:
        return netsnmp_mirror_set_integer(var, disk->read_only ? ACCESS_READ_ONLY :
                                          ACCESS_READ_WRITE);
    case COLUMN_MEDIA:
        return netsnmp_mirror_set_integer(var, MEDIA_UNKNOWN);
    case COLUMN_REMOVABLE:
        return netsnmp_mirror_set_truth(var, disk->removable);
    case COLUMN_CAPACITY:
        return netsnmp_mirror_set_integer(var, disk->size_kb);
    }
    return SNMP_NOSUCHINSTANCE;
}

const netsnmp_mirror_table netsnmp_mirror_hr_disk_table = {
    .name = "host/hr_disk",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 3, 6, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_ACCESS, COLUMN_CAPACITY),
    .rows = &rows_type,
    .seek_number = seek_disk,
    .get_column = get_disk_column
};

#ifdef USING_HOST_HR_PARTITION_MODULE

/* The first of the disk's partitions that is not before from; NULL if there is none. */
static const netsnmp_mirror_partition *
partition_from(const netsnmp_mirror_disk_list *list, const netsnmp_mirror_disk *disk,
               const netsnmp_mirror_index *from)
{
    netsnmp_mirror_array own = { .count = disk->partition_count };
    uint64_t        least = 0;

    if (from->length > 1 && from->id[0] == netsnmp_mirror_disk_index(disk))
        least = (uint64_t) SNMP_MIN(from->id[1], UINT32_MAX) + (from->length > 2);
    if (!own.count || least > UINT32_MAX)
        return NULL;
    own.records = (netsnmp_mirror_partition *) list->partitions.records + disk->first_partition;
    return netsnmp_mirror_array_from(&own, sizeof(netsnmp_mirror_partition), (uint32_t) least);
}

static const void *
seek_partition(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
               netsnmp_mirror_index *found)
{
    uint32_t        least = from->length ? (uint32_t) SNMP_MIN(from->id[0], UINT32_MAX) : 0;
    const netsnmp_mirror_disk_list *list = list_disks(query);
    const netsnmp_mirror_disk *disk;

    while (list && (disk = netsnmp_mirror_disk_from(query, least)) != NULL) {
        const netsnmp_mirror_partition *partition = partition_from(list, disk, from);

        least = netsnmp_mirror_disk_index(disk) + 1;
        if (partition) {
            found->length = 0;
            netsnmp_mirror_index_add(found, netsnmp_mirror_disk_index(disk));
            netsnmp_mirror_index_add(found, partition->number);
            return partition;
        }
    }
    return NULL;
}

/* Of the file system on it: hrFSIndex or the size.  -1 if it is not mounted. */
static long
ask_mounts(netsnmp_mirror_query *query, const netsnmp_mirror_partition *partition, oid column)
{
#ifdef USING_NETLINK_MIRROR_HOST_MOUNTS_SPACE_MODULE
    long            fs_index = -1, size_kb = -1;

    netsnmp_mirror_mount_of_device(query, partition->path, &fs_index,
                                   column == COLUMN_SIZE ? &size_kb : NULL);
    return column == COLUMN_SIZE ? size_kb : fs_index;
#else
    char           *path = NETSNMP_REMOVE_CONST(char *, partition->path);

    (void) query;
    return column == COLUMN_SIZE ? Get_FSSize(path) : Get_FSIndex(path);
#endif
}

static int
get_partition_column(netsnmp_mirror_query *query, const void *row, oid column,
                     netsnmp_variable_list *var)
{
    const netsnmp_mirror_partition *partition = row;
    char            text[16];
    long            size_kb, fs_index;

    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, partition->number);
    case COLUMN_LABEL:
        return netsnmp_mirror_set_text(var, partition->path);
    case COLUMN_ID:
        snprintf(text, sizeof(text), "0x%x", partition->device);
        return netsnmp_mirror_set_text(var, text);
    case COLUMN_SIZE:
        size_kb = ask_mounts(query, partition, column);
        if (size_kb < 0)
            size_kb = partition->size_kb;
        return size_kb < 0 ? (int) SNMP_NOSUCHINSTANCE : netsnmp_mirror_set_integer(var, size_kb);
    case COLUMN_FS_INDEX:
        fs_index = ask_mounts(query, partition, column);
        return netsnmp_mirror_set_integer(var, fs_index < 0 ? 0 : fs_index);
    }
    return SNMP_NOSUCHINSTANCE;
}

const netsnmp_mirror_table netsnmp_mirror_hr_partition_table = {
    .name = "host/hr_partition",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 3, 7, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_FS_INDEX),
    .seek = seek_partition,
    .get_column = get_partition_column
};
#endif                          /* USING_HOST_HR_PARTITION_MODULE */
#endif                          /* USING_HOST_HR_DISK_MODULE */
