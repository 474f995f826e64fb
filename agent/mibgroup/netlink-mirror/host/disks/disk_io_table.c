/* UCD-DISKIO-MIB diskIOTable: a row for each block device, by a number that it keeps. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/netns/snapshot.h"
#include "disk_io_table.h"

enum {
    COLUMN_INDEX = 1,
    COLUMN_DEVICE,
    COLUMN_BYTES_READ,
    COLUMN_BYTES_WRITTEN,
    COLUMN_READS,
    COLUMN_WRITES,
    COLUMN_LOAD_1 = 9,
    COLUMN_LOAD_5,
    COLUMN_LOAD_15,
    COLUMN_BYTES_READ_64,
    COLUMN_BYTES_WRITTEN_64,
    COLUMN_BUSY_TIME
};

#define SECTOR_SIZE 512
/* Both as in stock. */
#define MAX_AGE NETSNMP_MIRROR_SECONDS(1)
#define SAMPLE_INTERVAL NETSNMP_MIRROR_SECONDS(5)
/* Sampling goes on for this long after a load was asked for: twice the longest period. */
#define SAMPLING_TIME NETSNMP_MIRROR_SECONDS(30 * 60)

typedef struct disk_io_rows {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_disk_io_reader reader;
    uint64_t        configured_at;
    uint64_t        sample_until;
    netsnmp_mirror_timer sample_timer;
} disk_io_rows;

static const oid entry[] = { 1, 3, 6, 1, 4, 1, 2021, 13, 15, 1, 1 };

/* Starts a reading for which nobody waits. */
static void
sample(disk_io_rows *self, uint64_t max_age)
{
    netsnmp_mirror_query query = { .netns = self->follower.netns, .now = netsnmp_mirror_now() };

    query.deadlines.began = query.now;
    netsnmp_mirror_snapshot(&query, &self->reader.reader, max_age);
}

static void
sample_again(void *context)
{
    disk_io_rows   *self = context;

    sample(self, MAX_AGE);
    if (netsnmp_mirror_now() < self->sample_until)
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->sample_timer,
                                 SAMPLE_INTERVAL);
}

static int
open_rows(void *follower)
{
    disk_io_rows   *self = follower;

    self->sample_timer = NETSNMP_MIRROR_TIMER(sample_again, self);
    return netsnmp_mirror_disk_io_open(&self->reader);
}

static void
close_rows(void *follower)
{
    disk_io_rows   *self = follower;

    netsnmp_mirror_timer_cancel(self->follower.netns->loop, &self->sample_timer);
    netsnmp_mirror_disk_io_close(&self->reader);
}

const netsnmp_mirror_follower_type netsnmp_mirror_disk_io_rows = {
    .size = sizeof(disk_io_rows),
    .open = open_rows,
    .close = close_rows
};

void
netsnmp_mirror_disk_io_start(void *rows, netsnmp_mirror_disk_io_choice *choice)
{
    disk_io_rows   *self = rows;

    netsnmp_mirror_disk_io_choose(&self->reader, choice);
    self->configured_at = netsnmp_mirror_now();
    sample(self, 0);
}

const void     *
netsnmp_mirror_seek_disk_io(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                            netsnmp_mirror_index *found)
{
    const disk_io_rows *self = query->rows;
    const netsnmp_mirror_array *disks;
    const netsnmp_mirror_disk_io *disk;
    uint32_t        least;

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    disks = netsnmp_mirror_snapshot(query, &self->reader.reader,
                                    netsnmp_mirror_age_since(query, self->configured_at,
                                                             MAX_AGE));
    disk = disks ? netsnmp_mirror_array_from(disks, sizeof(*disk), least ? least - 1 : 0) : NULL;
    found->length = 0;
    if (disk)
        netsnmp_mirror_index_add(found, disk->disk.number + 1);
    return disk;
}

static void
keep_sampling(disk_io_rows *self, uint64_t now)
{
    self->sample_until = now + SAMPLING_TIME;
    if (!self->sample_timer.due)
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->sample_timer,
                                 SAMPLE_INTERVAL);
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_disk_io *disk = row;

    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, disk->disk.number + 1);
    case COLUMN_DEVICE:
        return netsnmp_mirror_set_string(var, disk->disk.name, strlen(disk->disk.name));
    case COLUMN_BYTES_READ:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, disk->sectors_read * SECTOR_SIZE);
    case COLUMN_BYTES_WRITTEN:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER,
                                           disk->sectors_written * SECTOR_SIZE);
    case COLUMN_READS:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, disk->reads);
    case COLUMN_WRITES:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, disk->writes);
    case COLUMN_LOAD_1:
    case COLUMN_LOAD_5:
    case COLUMN_LOAD_15:
        keep_sampling(query->rows, query->now);
        return netsnmp_mirror_set_integer(var, disk->percent_busy[column - COLUMN_LOAD_1]);
    case COLUMN_BYTES_READ_64:
        return netsnmp_mirror_set_counter64(var, disk->sectors_read * SECTOR_SIZE);
    case COLUMN_BYTES_WRITTEN_64:
        return netsnmp_mirror_set_counter64(var, disk->sectors_written * SECTOR_SIZE);
    case COLUMN_BUSY_TIME:
        return netsnmp_mirror_set_counter64(var, disk->busy_ms * 1000);
    }
    return SNMP_NOSUCHINSTANCE;
}

const netsnmp_mirror_table netsnmp_mirror_disk_io_table = {
    .name = "diskio",
    .entry = entry,
    .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_WRITES) |
        NETSNMP_MIRROR_COLUMNS(COLUMN_LOAD_1, COLUMN_BUSY_TIME),
    .rows = &netsnmp_mirror_disk_io_rows,
    .seek = netsnmp_mirror_seek_disk_io,
    .get_column = get_column
};
