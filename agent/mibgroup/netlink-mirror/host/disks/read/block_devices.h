/*
 * The host's disks and their partitions.  Those that stock looks for are opened and
 * asked, as it does.  The rest, if wanted, come from /sys/block and are never opened.
 */
#ifndef NETSNMP_MIRROR_BLOCK_DEVICES_H
#define NETSNMP_MIRROR_BLOCK_DEVICES_H

#include "numbering.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

/* Stock's are 12 IDE, 16 SCSI, 4 RAID and 12 LVM devices, all numbered below 256. */
#define NETSNMP_MIRROR_MAX_CANDIDATES 44
#define NETSNMP_MIRROR_FIRST_ADDED_DISK 256

enum netsnmp_mirror_disk_kind {
    NETSNMP_MIRROR_IDE_DISK,
    NETSNMP_MIRROR_SCSI_DISK,
    NETSNMP_MIRROR_RAID_DISK,
    NETSNMP_MIRROR_LVM_DISK
};

typedef struct netsnmp_mirror_disk_search {
    int             all;        /* also those in /sys/block */
    size_t          count;
    struct netsnmp_mirror_disk_candidate {
        uint32_t        number;
        enum netsnmp_mirror_disk_kind kind;
        char            path[NETSNMP_MIRROR_DISK_NAME_SIZE];
    } candidates[NETSNMP_MIRROR_MAX_CANDIDATES];
} netsnmp_mirror_disk_search;

typedef struct netsnmp_mirror_disk {
    netsnmp_mirror_numbered disk;       /* its name is its path */
    char            description[64 + 1];
    uint8_t         read_only, removable;
    uint32_t        size_kb;
    size_t          first_partition, partition_count;
} netsnmp_mirror_disk;

typedef struct netsnmp_mirror_partition {
    uint32_t        number;
    uint32_t        device;
    int32_t         size_kb;    /* -1 if it is unknown */
    char            path[NETSNMP_MIRROR_DISK_NAME_SIZE];
} netsnmp_mirror_partition;

typedef struct netsnmp_mirror_disk_list {
    netsnmp_mirror_array disks; /* by number */
    netsnmp_mirror_array partitions;    /* each disk's together, by number */
    char            newly_stuck[NETSNMP_MIRROR_DISK_NAME_SIZE]; /* for the log, or empty */
    int             seen;       /* for the main thread's use */
} netsnmp_mirror_disk_list;

typedef struct netsnmp_mirror_disk_reader {
    netsnmp_mirror_reader reader;
    struct netsnmp_mirror_disk_memory *memory;
} netsnmp_mirror_disk_reader;

/* Returns -1 when out of memory; close it all the same. */
int             netsnmp_mirror_disk_reader_open(netsnmp_mirror_disk_reader *reader);
void            netsnmp_mirror_disk_reader_close(netsnmp_mirror_disk_reader *reader);

/* Takes over an allocated search, for the next reading; one may be under way. */
void            netsnmp_mirror_search_disks(netsnmp_mirror_disk_reader *reader,
                                            netsnmp_mirror_disk_search *search);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_BLOCK_DEVICES_H */
