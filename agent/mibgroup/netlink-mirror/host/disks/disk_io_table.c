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
    return netsnmp_mirror_disk_io_open(&((disk_io_rows *) follower)->reader);
}

static void
close_rows(void *follower)
{
    netsnmp_mirror_disk_io_close(&((disk_io_rows *) follower)->reader);
}

const netsnmp_mirror_follower_type netsnmp_mirror_disk_io_rows = {
    .size = sizeof(disk_io_rows),
    .timers = { { offsetof(disk_io_rows, sample_timer), sample_again } },
    .open = open_rows,
    .close = close_rows
};

static int
is_set(int flag)
{
    return netsnmp_ds_get_boolean(NETSNMP_DS_APPLICATION_ID, flag);
}

/* Hands the directives to the reader, and reads what the loads start from. */
static void
start_disk_io(netsnmp_mirror_netns *netns, void *rows)
{
    disk_io_rows   *self = rows;
    size_t          count = netsnmp_mirror_diskio_lines.count;
    netsnmp_mirror_disk_io_choice *choice = calloc(1, NETSNMP_MIRROR_DISK_IO_CHOICE_SIZE(count));

    if (!choice) {
        netsnmp_mirror_out_of_memory(netns);
        return;
    }
    choice->without_floppies = is_set(NETSNMP_DS_AGENT_DISKIO_NO_FD);
    choice->without_loops = is_set(NETSNMP_DS_AGENT_DISKIO_NO_LOOP);
    choice->without_ram = is_set(NETSNMP_DS_AGENT_DISKIO_NO_RAM);
#ifdef NETSNMP_DS_AGENT_DISKIO_NO_MD
    choice->without_raids = is_set(NETSNMP_DS_AGENT_DISKIO_NO_MD);
#endif
#ifdef NETSNMP_DS_AGENT_DISKIO_NO_NBD
    choice->without_network_disks = is_set(NETSNMP_DS_AGENT_DISKIO_NO_NBD);
#endif
    choice->count = count;
    if (count)
        memcpy(choice->listed, netsnmp_mirror_diskio_lines.records,
               count * sizeof(*choice->listed));
    netsnmp_mirror_disk_io_choose(&self->reader, choice);
    self->configured_at = netsnmp_mirror_now();
    sample(self, 0);
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_disk_io = { .start = start_disk_io };

const void     *
netsnmp_mirror_seek_disk_io(netsnmp_mirror_query *query, uint32_t *number)
{
    const disk_io_rows *self = query->rows;
    const netsnmp_mirror_array *disks =
        netsnmp_mirror_snapshot(query, &self->reader.reader,
                                netsnmp_mirror_age_since(query, self->configured_at, MAX_AGE));
    const netsnmp_mirror_disk_io *disk =
        disks ? netsnmp_mirror_array_from(disks, sizeof(*disk), SNMP_MAX(*number, 1) - 1) : NULL;

    *number = disk ? disk->disk.number + 1 : 0;
    return disk;
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_disk_io *disk = row;
    disk_io_rows   *self = query->rows;

    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, disk->disk.number + 1);
    case COLUMN_DEVICE:
        return netsnmp_mirror_set_text(var, disk->disk.name);
    case COLUMN_BYTES_READ:
        return netsnmp_mirror_set_counter(var, disk->sectors_read * SECTOR_SIZE);
    case COLUMN_BYTES_WRITTEN:
        return netsnmp_mirror_set_counter(var, disk->sectors_written * SECTOR_SIZE);
    case COLUMN_READS:
        return netsnmp_mirror_set_counter(var, disk->reads);
    case COLUMN_WRITES:
        return netsnmp_mirror_set_counter(var, disk->writes);
    case COLUMN_LOAD_1:
    case COLUMN_LOAD_5:
    case COLUMN_LOAD_15:
        self->sample_until = query->now + SAMPLING_TIME;
        netsnmp_mirror_timer_set(query->netns->loop, &self->sample_timer, SAMPLE_INTERVAL);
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
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 4, 1, 2021, 13, 15, 1, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_WRITES) |
        NETSNMP_MIRROR_COLUMNS(COLUMN_LOAD_1, COLUMN_BUSY_TIME),
    .rows = &netsnmp_mirror_disk_io_rows,
    .seek_number = netsnmp_mirror_seek_disk_io,
    .get_column = get_column
};
