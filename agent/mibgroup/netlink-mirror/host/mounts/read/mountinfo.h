/* The list of mounts.  Reading it touches none of the file systems. */
#ifndef NETSNMP_MIRROR_MOUNTINFO_H
#define NETSNMP_MIRROR_MOUNTINFO_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* How a call to a file system may block, from best to worst. */
enum netsnmp_mirror_hazard {
    NETSNMP_MIRROR_UNLIKELY_TO_BLOCK,
    NETSNMP_MIRROR_BLOCKS_UNTIL_KILLED,
    NETSNMP_MIRROR_BLOCKS_REGARDLESS,
    NETSNMP_MIRROR_HAZARDS
};

typedef struct netsnmp_mirror_mount_line {
    char           *path, *device, *type;
    /* Differs from that of an earlier mount at the path, bar a reuse of both numbers. */
    uint64_t        identity;
    uint32_t        parent;     /* a mount's id, which is the high half of its identity */
    uint8_t         read_only;
    /* Its path leads into a later mount on a directory above it, or our container lacks it. */
    uint8_t         covered;
    /* Its own, or those of a directory on the way to it.  The key is 0 without a hazard. */
    uint8_t         hazard;
    uint64_t        server_key;
} netsnmp_mirror_mount_line;

/* In the kernel's order.  Of several lines for one path, the last is on top. */
typedef struct netsnmp_mirror_mountinfo {
    char           *text;
    netsnmp_mirror_mount_line *lines;
    size_t          count;
} netsnmp_mirror_mountinfo;

/* On a worker.  Returns a negative errno value on failure; clear it all the same. */
int             netsnmp_mirror_mountinfo_read(netsnmp_mirror_mountinfo *info);
/* The same for the text that it already holds. */
int             netsnmp_mirror_mountinfo_parse(netsnmp_mirror_mountinfo *info);
void            netsnmp_mirror_mountinfo_clear(netsnmp_mirror_mountinfo *info);

/* A descriptor for the next function, or -1. */
int             netsnmp_mirror_mountinfo_open(void);
/* Whether a mount has come, gone or changed since the last call.  Never blocks. */
int             netsnmp_mirror_mountinfo_changed(int fd);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MOUNTINFO_H */
