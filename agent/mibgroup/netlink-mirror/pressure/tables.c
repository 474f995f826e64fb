/* A figure that the kernel does not give has no instance. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/health/mib.h"
#include "netlink-mirror/netns/snapshot.h"
#include "read/figures.h"
#include "tables.h"

#define MAX_AGE NETSNMP_MIRROR_SECONDS(1)
#define OBJECTS NETSNMP_MIRROR_MIB_OID, 27, 1

static const oid backlog_entry[] = { OBJECTS, 1, 1 };
static const oid neighbour_entry[] = { OBJECTS, 2, 1 };
static const oid files_group[] = { OBJECTS, 3 };
static const oid stall_entry[] = { OBJECTS, 4, 1 };

static const void *
seek_in(const netsnmp_mirror_reader *reader, netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_mirror_array *rows;
    const netsnmp_mirror_figures *row;

    /* Or a GETNEXT that is repeated would get one reading for as long as a walk may last. */
    query->mid_walk = 0;
    rows = netsnmp_mirror_snapshot(query, reader, MAX_AGE);
    row = rows ? netsnmp_mirror_array_from(rows, sizeof(*row), *number) : NULL;
    if (row)
        *number = row->number;
    return row;
}

#define SEEK(subject) \
    static const void * \
    seek_##subject(netsnmp_mirror_query *query, uint32_t *number) \
    { \
        return seek_in(&netsnmp_mirror_##subject##_reader, query, number); \
    }
SEEK(backlog)
SEEK(neighbour_limit)
SEEK(open_file)
SEEK(stall)

static int
get_figure(netsnmp_mirror_query *query, const void *found, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_figures *row = found;

    (void) query;
    switch (row->kind[column]) {
    case NETSNMP_MIRROR_LEVEL:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, SNMP_MIN(row->of[column], UINT32_MAX));
    case NETSNMP_MIRROR_COUNT:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, row->of[column]);
    case NETSNMP_MIRROR_LONG_COUNT:
        return netsnmp_mirror_set_counter64(var, row->of[column]);
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

#define TABLE(label, root, first, last, seeker) \
    { .name = (label), .entry = (root), .entry_length = OID_LENGTH(root), \
      .columns = NETSNMP_MIRROR_COLUMNS(first, last), .seek_number = (seeker), \
      .get_column = get_figure }

const netsnmp_mirror_table netsnmp_mirror_pressure_tables[] = {
    TABLE("nsPressureBacklogTable", backlog_entry, NETSNMP_MIRROR_PROCESSED,
          NETSNMP_MIRROR_SQUEEZED, seek_backlog),
    TABLE("nsPressureNeighbourTable", neighbour_entry, NETSNMP_MIRROR_ENTRIES,
          NETSNMP_MIRROR_OVERFLOWS, seek_neighbour_limit),
    TABLE("nsPressureFiles", files_group, NETSNMP_MIRROR_OPEN_FILES, NETSNMP_MIRROR_MOST_FILES,
          seek_open_file),
    TABLE("nsPressureStallTable", stall_entry, NETSNMP_MIRROR_SOME_STALLED,
          NETSNMP_MIRROR_FIGURES - 1, seek_stall),
    { .name = NULL }
};

#ifdef NETSNMP_MIRROR_HAS_DISK_TIMES
enum { COLUMN_NAME = 2, COLUMN_READ_TIME, COLUMN_WRITE_TIME, COLUMN_IN_FLIGHT };

static const oid disk_entry[] = { OBJECTS, 5, 1 };

static int
get_disk_column(netsnmp_mirror_query *query, const void *row, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_disk_io *disk = row;

    (void) query;
    switch (column) {
    case COLUMN_NAME:
        return netsnmp_mirror_set_text(var, disk->disk.name);
    case COLUMN_READ_TIME:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, disk->read_ms);
    case COLUMN_WRITE_TIME:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, disk->write_ms);
    default:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, disk->in_flight);
    }
}

const netsnmp_mirror_table netsnmp_mirror_disk_time_table = {
    .name = "nsPressureDiskTable",
    .entry = disk_entry,
    .entry_length = OID_LENGTH(disk_entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_NAME, COLUMN_IN_FLIGHT),
    .rows = &netsnmp_mirror_disk_io_rows,
    .seek_number = netsnmp_mirror_seek_disk_io,
    .get_column = get_disk_column
};
#endif
