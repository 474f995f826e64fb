/*
 * The mounts, one for each path, numbered as stock numbers them: in the order in
 * which they were first seen, after the paths of `disk' lines.
 *
 * Nothing is read until a request needs it.  A worker then lists the mounts, if
 * the kernel has announced a change or the list is old, and the result is merged
 * a millisecond at a time.  A path that has gone keeps its numbers for a while.
 */
#ifndef NETSNMP_MIRROR_MOUNTS_H
#define NETSNMP_MIRROR_MOUNTS_H

#include "read/mountinfo.h"
#include "prober.h"

#pragma GCC visibility push(hidden)

/* As stock's cache.  Renaming a directory, for one, moves mounts with no announcement. */
#define NETSNMP_MIRROR_MOUNT_AGE NETSNMP_MIRROR_SECONDS(5)

/* A path that has gone is forgotten after this long, or once so many others have. */
#define NETSNMP_MIRROR_GONE_TIME NETSNMP_MIRROR_SECONDS(3600)
#define NETSNMP_MIRROR_MOST_GONE 4096

/* What stock makes of a type of file system. */
typedef struct netsnmp_mirror_fs_traits {
    uint8_t         type;       /* under hrFSTypes */
    uint8_t         listed, remote, automounter;
    uint8_t         listed_on_top;      /* and not only through a mount that it covers */
} netsnmp_mirror_fs_traits;

/* When dskTable complains; -1 is "never". */
typedef struct netsnmp_mirror_disk_limits {
    int64_t         kb;
    int             percent;
} netsnmp_mirror_disk_limits;

typedef struct netsnmp_mirror_disk_line {
    char           *path;
    netsnmp_mirror_disk_limits limits;
} netsnmp_mirror_disk_line;

/* What snmpd.conf and stock's modules decide. */
typedef struct netsnmp_mirror_mount_settings {
    unsigned        edition;    /* rises when the next five change */
    netsnmp_mirror_disk_line *disks;
    size_t          disk_count;
    int             all_disks, all_disks_percent;
    int             (*ignores)(const char *path);

    int             helper;     /* the socket of statfs_helper.h, or -1 */
    int             remote_is_fixed;    /* storageUseNFS 2 */
    void            (*get_traits)(const netsnmp_mirror_mount_line *line,
                                  netsnmp_mirror_fs_traits *traits);
    u_char         *(*when_dumped)(const char *path, int partial, size_t *size);
} netsnmp_mirror_mount_settings;

/* NULL unless stock's module for file systems has been started. */
extern const netsnmp_mirror_mount_settings *netsnmp_mirror_mount_config;

typedef struct netsnmp_mirror_mount {
    netsnmp_mirror_ring gone;   /* among those that have gone, since that time */
    uint64_t        gone_since;
    uint32_t        index;      /* hrFSIndex */
    uint32_t        disk_index; /* under includeAllDisks or where indexes last, or 0 */
    uint32_t        disk_line;  /* the last that names it, from 1; or 0 */
    netsnmp_mirror_fs_traits traits;
    uint8_t         read_only, ignored, covered;
    uint8_t         absence_logged;     /* of the mount that a `disk' line names */
    char           *device;     /* NULL unless it is mounted */
    uint64_t        identity;
    netsnmp_mirror_probe probe;

    /* While a list is merged: its last line, and the traits of all. */
    const netsnmp_mirror_mount_line *line;
    netsnmp_mirror_fs_traits line_traits;
    char            path[];
} netsnmp_mirror_mount;

/* The orders in which mounts are found. */
enum netsnmp_mirror_mount_order {
    NETSNMP_MIRROR_BY_FS_INDEX, /* those that stock lists */
    NETSNMP_MIRROR_BY_DISK_INDEX        /* those that dskTable has */
};

/* The follower, which the functions below find by themselves. */
extern const netsnmp_mirror_follower_type netsnmp_mirror_mounts;

/* These two return NULL if there is none, and also if the query waits or has failed. */

/* The first whose number is not below *number, which it sets. */
netsnmp_mirror_mount *netsnmp_mirror_mount_from(netsnmp_mirror_query *query,
                                                enum netsnmp_mirror_mount_order order,
                                                uint32_t *number);
netsnmp_mirror_mount *netsnmp_mirror_mount_on(netsnmp_mirror_query *query, const char *device);

/* Whether skipNFSInHostResources applies to it. */
int             netsnmp_mirror_mount_skipped(const netsnmp_mirror_mount *mount);

/* Whether dump(8) had recorded anything when the mounts were listed. */
int             netsnmp_mirror_mounts_dumped(netsnmp_mirror_query *query);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MOUNTS_H */
