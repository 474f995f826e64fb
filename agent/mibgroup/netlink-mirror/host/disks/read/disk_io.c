/*
 * A load is a moving average of the share of time in which a device was busy.
 * Each reading adds the time since the last one, however long that is, as if
 * the device had been evenly busy in it.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

#include "netlink-mirror/base/clock.h"
#include "netlink-mirror/kernel/proc.h"
#include "disk_io.h"

/* The places of the figures in a line, which kernels only ever make longer. */
enum {
    READS, SECTORS_READ = 2, READ_MS, WRITES, SECTORS_WRITTEN = 6, WRITE_MS, IN_FLIGHT, BUSY_MS,
    FIGURES
};

/* The kernel's count may run ahead of our clock, by a tick or by a slow reading. */
#define BUSY_SLACK_MS 1000

typedef struct load {
    uint64_t        busy_ms;
    uint64_t        read_at;
    double          averages[NETSNMP_MIRROR_LOAD_PERIODS];
} load;

typedef struct netsnmp_mirror_disk_history {
    netsnmp_mirror_disk_io_choice *_Atomic next_choice;
    /* The rest belongs to the reading under way. */
    netsnmp_mirror_disk_io_choice *choice;
    netsnmp_mirror_numbering numbering;
    netsnmp_mirror_array loads; /* by number */
    uint64_t        read_at;
} history;

typedef struct reading {
    const netsnmp_mirror_disk_io_choice *choice;
    netsnmp_mirror_array *disks;
    size_t          listed;     /* the place of the one at hand */
} reading;

/* NULL when out of memory. */
static netsnmp_mirror_disk_io *
add_disk(netsnmp_mirror_array *disks, const char *name, char *text)
{
    netsnmp_mirror_disk_io *disk = netsnmp_mirror_array_add(disks, sizeof(*disk));
    uint64_t        figures[FIGURES];
    int             i;

    if (!disk)
        return NULL;
    for (i = 0; i < FIGURES; i++)
        figures[i] = strtoull(text, &text, 10);
    memcpy(disk->disk.name, name, strnlen(name, sizeof(disk->disk.name) - 1));
    disk->reads = figures[READS];
    disk->sectors_read = figures[SECTORS_READ];
    disk->writes = figures[WRITES];
    disk->sectors_written = figures[SECTORS_WRITTEN];
    disk->busy_ms = figures[BUSY_MS];
    disk->read_ms = (uint32_t) figures[READ_MS];
    disk->write_ms = (uint32_t) figures[WRITE_MS];
    disk->in_flight = (uint32_t) figures[IN_FLIGHT];
    return disk;
}

static int
is_left_out(const netsnmp_mirror_disk_io_choice *choice, const char *name)
{
    return (choice->without_floppies && strncmp(name, "fd", 2) == 0) ||
        (choice->without_loops && strncmp(name, "loop", 4) == 0) ||
        (choice->without_ram && strncmp(name, "ram", 3) == 0) ||
        (choice->without_raids && strncmp(name, "md", 2) == 0) ||
        (choice->without_network_disks && strncmp(name, "nbd", 3) == 0);
}

/* MAJOR MINOR NAME FIGURES... */
static int
take_diskstats_line(char *line, void *context)
{
    const reading  *self = context;
    char           *name = line + strspn(line, " 0123456789"), *end = strchr(name, ' ');

    if (!end)
        return 0;
    *end = '\0';
    return is_left_out(self->choice, name) || add_disk(self->disks, name, end + 1) ? 0 : -ENOMEM;
}

static int
take_stat_line(char *line, void *context)
{
    const reading  *self = context;
    netsnmp_mirror_disk_io *disk =
        add_disk(self->disks, self->choice->listed[self->listed].name, line);

    if (!disk)
        return -ENOMEM;
    disk->disk.number = (uint32_t) self->listed;
    return 0;
}

/* These are numbered by their place in the list, since two may have one name. */
static int
read_listed(reading *self)
{
    for (self->listed = 0; self->listed < self->choice->count; self->listed++) {
        int             rc = netsnmp_mirror_read_lines(self->choice->listed[self->listed].stat_path,
                                                       take_stat_line, self);

        if (netsnmp_mirror_shortage(-rc))
            return rc;
    }
    return 0;
}

static int
read_all(reading *self, netsnmp_mirror_numbering *numbering)
{
    int             rc = netsnmp_mirror_read_lines("/proc/diskstats", take_diskstats_line, self);

    /* Some containers lack the file. */
    if (netsnmp_mirror_shortage(-rc))
        return rc;
    return netsnmp_mirror_number(numbering, self->disks, sizeof(netsnmp_mirror_disk_io));
}

/* A count that has fallen has wrapped at 32 bits, or is that of another device. */
static double
percent_busy(uint64_t before, uint64_t after, double elapsed_ms)
{
    double          busy_ms = after >= before ? (double) (after - before) :
        (double) (uint32_t) (after - before);

    if (after < before && busy_ms > elapsed_ms + BUSY_SLACK_MS)
        return 0;
    return busy_ms >= elapsed_ms ? 100 : 100 * busy_ms / elapsed_ms;
}

static int
add_loads(history *self, const netsnmp_mirror_array *disks)
{
    static const double period_ms[NETSNMP_MIRROR_LOAD_PERIODS] = { 60e3, 300e3, 900e3 };
    netsnmp_mirror_disk_io *disk = disks->records;
    uint64_t        now = netsnmp_mirror_now();
    double          elapsed_ms = (double) (now - self->read_at) / 1e6;
    double          kept[NETSNMP_MIRROR_LOAD_PERIODS];
    size_t          i, period;

    while (disks->count && self->loads.count <= disk[disks->count - 1].disk.number)
        if (!netsnmp_mirror_array_add(&self->loads, sizeof(load)))
            return -ENOMEM;
    for (period = 0; period < NETSNMP_MIRROR_LOAD_PERIODS; period++)
        kept[period] = exp(-elapsed_ms / period_ms[period]);
    for (i = 0; i < disks->count; i++, disk++) {
        load           *own = (load *) self->loads.records + disk->disk.number;
        int             goes_on = own->read_at && own->read_at == self->read_at &&
            !disk->disk.is_new;
        double          busy = percent_busy(own->busy_ms, disk->busy_ms, elapsed_ms);

        for (period = 0; period < NETSNMP_MIRROR_LOAD_PERIODS; period++) {
            own->averages[period] = !goes_on ? 0 :
                own->averages[period] * kept[period] + busy * (1 - kept[period]);
            disk->percent_busy[period] = (uint8_t) own->averages[period];
        }
        own->busy_ms = disk->busy_ms;
        own->read_at = now;
    }
    self->read_at = now;
    return 0;
}

static void
take_next_choice(history *self)
{
    netsnmp_mirror_disk_io_choice *next = atomic_exchange(&self->next_choice, NULL);

    if (!next)
        return;
    if (self->choice && (self->choice->count != next->count ||
                         memcmp(self->choice, next,
                                NETSNMP_MIRROR_DISK_IO_CHOICE_SIZE(next->count)) != 0)) {
        netsnmp_mirror_numbering_clear(&self->numbering);
        self->loads.count = 0;
    }
    free(self->choice);
    self->choice = next;
}

static int
read_disks(const netsnmp_mirror_reader *reader, void **contents)
{
    history        *self = ((const netsnmp_mirror_disk_io_reader *) reader)->history;
    reading         current = { .disks = calloc(1, sizeof(*current.disks)) };
    int             rc;

    *contents = current.disks;
    take_next_choice(self);
    current.choice = self->choice;
    if (!current.disks || !current.choice)
        return -ENOMEM;
    rc = current.choice->count ? read_listed(&current) : read_all(&current, &self->numbering);
    if (rc < 0)
        return rc;
    netsnmp_mirror_array_sort(current.disks, sizeof(netsnmp_mirror_disk_io),
                              netsnmp_mirror_by_number);
    return add_loads(self, current.disks);
}

int
netsnmp_mirror_disk_io_open(netsnmp_mirror_disk_io_reader *reader)
{
    reader->reader = (netsnmp_mirror_reader) {
        .name = "the disks' counters", .read = read_disks, .free = netsnmp_mirror_free_array
    };
    reader->history = calloc(1, sizeof(history));
    if (!reader->history)
        return -1;
    reader->history->numbering.series = NETSNMP_MIRROR_DISK_IO_INDEXES;
    return 0;
}

void
netsnmp_mirror_disk_io_close(netsnmp_mirror_disk_io_reader *reader)
{
    history        *self = reader->history;

    if (!self)
        return;
    take_next_choice(self);
    free(self->choice);
    netsnmp_mirror_numbering_clear(&self->numbering);
    free(self->loads.records);
    free(self);
}

void
netsnmp_mirror_disk_io_choose(netsnmp_mirror_disk_io_reader *reader,
                              netsnmp_mirror_disk_io_choice *choice)
{
    free(atomic_exchange(&reader->history->next_choice, choice));
}
