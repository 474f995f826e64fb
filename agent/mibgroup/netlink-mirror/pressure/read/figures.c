#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <sys/socket.h>
#include <linux/neighbour.h>
#include <linux/rtnetlink.h>

#include "netlink-mirror/base/place.h"
#include "netlink-mirror/kernel/attributes.h"
#include "netlink-mirror/kernel/dump.h"
#include "netlink-mirror/kernel/proc.h"
#include "netlink-mirror/kernel/socket.h"
#include "figures.h"

typedef struct reading {
    netsnmp_mirror_array rows;  /* first, since the tables see only this */
    uint32_t        number;     /* of the row that is being read */
} reading;

/* Adds the row if it is not the last one. */
static int
put(reading *self, unsigned place, uint8_t kind, uint64_t value)
{
    netsnmp_mirror_figures *row = self->rows.records;

    if (self->rows.count && row[self->rows.count - 1].number == self->number)
        row += self->rows.count - 1;
    else if ((row = netsnmp_mirror_array_add(&self->rows, sizeof(*row))) == NULL)
        return -ENOMEM;
    row->number = self->number;
    row->kind[place] = kind;
    row->of[place] = value;
    return 0;
}

/* A kernel may be built without the file, or booted without the feature. */
static int
read_file(const char *path, netsnmp_mirror_line_fn *take, reading *self)
{
    int             rc = netsnmp_mirror_read_lines(path, take, self);

    return rc == -ENOENT || rc == -EOPNOTSUPP ? 0 : rc;
}

/* Only CPUs that are online have a line.  Before Linux 5.10 it does not say whose it is. */
static int
take_backlog(char *line, void *context)
{
    enum { CPU = 12, FIELDS };
    reading        *self = context;
    uint64_t        fields[FIELDS];
    unsigned        count, place;
    char           *end;
    int             rc = 0;

    for (count = 0; count < FIELDS; count++, line = end) {
        fields[count] = strtoul(line, &end, 16);
        if (end == line)
            break;
    }
    if (count > CPU && fields[CPU] > self->number && fields[CPU] <= INT32_MAX)
        self->number = (uint32_t) fields[CPU];
    for (place = 0; rc == 0 && place < count && place < 3; place++)
        rc = put(self, NETSNMP_MIRROR_PROCESSED + place, NETSNMP_MIRROR_COUNT, fields[place]);
    self->number++;
    return rc;
}

static int
read_backlogs(reading *self)
{
    return read_file("/proc/net/softnet_stat", take_backlog, self);
}

/* The table's own message comes first.  One for each link would follow, so stop there. */
static int
take_neighbour_table(const struct nlmsghdr *message, void *self)
{
    enum { FORCED_GC_RUNS = 9, TABLE_FULLS, COUNTS };
    netsnmp_mirror_attributes found;
    struct ndt_config config;
    uint64_t        counts[COUNTS];
    size_t          size;

    if (!netsnmp_mirror_split_message(message, sizeof(struct ndtmsg), &found) ||
        !netsnmp_mirror_attribute_copy(found.of[NDTA_CONFIG], &config, sizeof(config)))
        return 0;
    size = netsnmp_mirror_attribute_copy(found.of[NDTA_STATS], counts, sizeof(counts));
    if (put(self, NETSNMP_MIRROR_ENTRIES, NETSNMP_MIRROR_LEVEL, config.ndtc_entries) < 0)
        return -ENOMEM;
    put(self, NETSNMP_MIRROR_SOFT_LIMIT, NETSNMP_MIRROR_LEVEL,
        netsnmp_mirror_attribute_u32(found.of[NDTA_THRESH2]));
    put(self, NETSNMP_MIRROR_HARD_LIMIT, NETSNMP_MIRROR_LEVEL,
        netsnmp_mirror_attribute_u32(found.of[NDTA_THRESH3]));
    put(self, NETSNMP_MIRROR_FORCED_COLLECTIONS, NETSNMP_MIRROR_COUNT, counts[FORCED_GC_RUNS]);
    if (size == sizeof(counts))
        put(self, NETSNMP_MIRROR_OVERFLOWS, NETSNMP_MIRROR_COUNT, counts[TABLE_FULLS]);
    return -NETSNMP_MIRROR_TOO_MANY_ROWS;
}

/* /proc has the same figures, but only in the first network namespace. */
static int
read_neighbour_limits(reading *self)
{
    static const uint8_t families[] = { AF_INET, AF_INET6 };
    int             rc = 0;

    for (self->number = 1; rc == 0 && self->number <= sizeof(families); self->number++) {
        netsnmp_mirror_request request;
        struct ndtmsg  *header =
            netsnmp_mirror_request_begin(&request, RTM_GETNEIGHTBL, 1, sizeof(*header));

        header->ndtm_family = families[self->number - 1];
        rc = netsnmp_mirror_ask(NETLINK_ROUTE, &request, take_neighbour_table, self);
        if (rc == -NETSNMP_MIRROR_TOO_MANY_ROWS)
            rc = 0;
    }
    return rc;
}

/* ALLOCATED FREE MAXIMUM, where the second has been 0 since Linux 2.6. */
static int
take_open_files(char *line, void *self)
{
    int             rc = put(self, NETSNMP_MIRROR_OPEN_FILES, NETSNMP_MIRROR_LEVEL,
                             strtoull(line, &line, 10));

    (void) strtoull(line, &line, 10);
    return rc < 0 ? rc : put(self, NETSNMP_MIRROR_MOST_FILES, NETSNMP_MIRROR_LEVEL,
                             strtoull(line, NULL, 10));
}

static int
read_open_files(reading *self)
{
    return read_file("/proc/sys/fs/file-nr", take_open_files, self);
}

/* some|full avg10=0.00 avg60=0.00 avg300=0.00 total=0 */
static int
take_stall(char *line, void *self)
{
    unsigned        total = strncmp(line, "some", 4) == 0 ?
        NETSNMP_MIRROR_SOME_STALLED : NETSNMP_MIRROR_ALL_STALLED, period;
    int             rc = 0;

    for (period = 1; rc == 0 && period <= 4 && (line = strchr(line, '=')) != NULL; period++) {
        uint64_t        value = strtoull(line + 1, &line, 10);

        if (*line == '.')
            value = 100 * value + strtoull(line + 1, &line, 10);
        rc = period < 4 ? put(self, total + period, NETSNMP_MIRROR_LEVEL, value) :
            put(self, total, NETSNMP_MIRROR_LONG_COUNT, value);
    }
    return rc;
}

static int
read_stalls(reading *self)
{
    static const char *const paths[] = {
        "/proc/pressure/cpu", "/proc/pressure/memory", "/proc/pressure/io", NULL
    };
    int             rc = 0;

    for (self->number = 1; rc == 0 && paths[self->number - 1]; self->number++)
        rc = read_file(paths[self->number - 1], take_stall, self);
    return rc;
}

static int
read_figures(const netsnmp_mirror_reader *reader, void **contents)
{
    static int      (*const parts[])(reading *) = {
        read_backlogs, read_neighbour_limits, read_open_files, read_stalls
    };

    *contents = calloc(1, sizeof(reading));
    return *contents ? parts[reader->variant](*contents) : -ENOMEM;
}

const netsnmp_mirror_reader netsnmp_mirror_backlog_reader = {
    "the CPUs' backlogs", read_figures, netsnmp_mirror_free_array, 0
};
const netsnmp_mirror_reader netsnmp_mirror_neighbour_limit_reader = {
    "the limits of the neighbour tables", read_figures, netsnmp_mirror_free_array, 1
};
const netsnmp_mirror_reader netsnmp_mirror_open_file_reader = {
    "the number of open files", read_figures, netsnmp_mirror_free_array, 2
};
const netsnmp_mirror_reader netsnmp_mirror_stall_reader = {
    "the pressure stall figures", read_figures, netsnmp_mirror_free_array, 3
};
