/* The block devices' counters, and how busy each has been. */
#ifndef NETSNMP_MIRROR_DISK_IO_H
#define NETSNMP_MIRROR_DISK_IO_H

#include "numbering.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

enum { NETSNMP_MIRROR_LOAD_PERIODS = 3 };       /* of 1, 5 and 15 minutes */

/* A reading is a netsnmp_mirror_array of these, in order of number. */
typedef struct netsnmp_mirror_disk_io {
    netsnmp_mirror_numbered disk;
    uint64_t        reads, sectors_read, writes, sectors_written, busy_ms;
    uint32_t        read_ms, write_ms, in_flight;
    uint8_t         percent_busy[NETSNMP_MIRROR_LOAD_PERIODS];
} netsnmp_mirror_disk_io;

typedef struct netsnmp_mirror_listed_disk {
    char            name[NETSNMP_MIRROR_DISK_NAME_SIZE], stat_path[48];
} netsnmp_mirror_listed_disk;

/* Which devices are read.  One block, zeroed before it is filled, for memcmp(). */
typedef struct netsnmp_mirror_disk_io_choice {
    int             without_floppies, without_loops, without_ram;
    int             without_raids, without_network_disks;
    /* Unless it is 0, these are read and no others. */
    size_t          count;
    netsnmp_mirror_listed_disk listed[];
} netsnmp_mirror_disk_io_choice;

#define NETSNMP_MIRROR_DISK_IO_CHOICE_SIZE(count) \
    (sizeof(netsnmp_mirror_disk_io_choice) + (count) * sizeof(netsnmp_mirror_listed_disk))

typedef struct netsnmp_mirror_disk_io_reader {
    netsnmp_mirror_reader reader;
    struct netsnmp_mirror_disk_history *history;
} netsnmp_mirror_disk_io_reader;

/* Returns -1 when out of memory; close it all the same. */
int             netsnmp_mirror_disk_io_open(netsnmp_mirror_disk_io_reader *reader);
void            netsnmp_mirror_disk_io_close(netsnmp_mirror_disk_io_reader *reader);

/*
 * Takes over an allocated choice, for the next reading; one may be under way.  If
 * it differs from the last, the numbers and the loads start anew.
 */
void            netsnmp_mirror_disk_io_choose(netsnmp_mirror_disk_io_reader *reader,
                                              netsnmp_mirror_disk_io_choice *choice);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_DISK_IO_H */
