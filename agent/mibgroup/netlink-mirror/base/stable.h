/*
 * The hook for indexes that last.  Where it is set, the stores and the readers hold a
 * link by its ifIndex, which need not be the kernel's index.
 */
#ifndef NETSNMP_MIRROR_STABLE_H
#define NETSNMP_MIRROR_STABLE_H

#include <stdint.h>

struct netsnmp_mirror_dump;
struct netsnmp_mirror_event;
struct netsnmp_mirror_link;

/* Each is numbered by itself, from 1. */
enum netsnmp_mirror_series {
    NETSNMP_MIRROR_IF_INDEXES,
    NETSNMP_MIRROR_FS_INDEXES,
    NETSNMP_MIRROR_DSK_INDEXES,
    NETSNMP_MIRROR_DEVICE_INDEXES,
    NETSNMP_MIRROR_DISK_IO_INDEXES,
    NETSNMP_MIRROR_SERIES
};

/* What to do about an event that names a link of which nothing has been heard. */
enum netsnmp_mirror_if_unknown {
    NETSNMP_MIRROR_GIVE_UP,
    NETSNMP_MIRROR_RESYNC_LATER /* its store, once the link is known */
};

typedef struct netsnmp_mirror_stable netsnmp_mirror_stable;

struct netsnmp_mirror_stable {
    /* On any thread. */

    /* The name's number; for a new one `wanted', if that is free.  0 when out of memory. */
    uint32_t        (*claim)(netsnmp_mirror_stable *self, enum netsnmp_mirror_series series,
                             const char *name, uint32_t wanted);
    /* What has the number has gone. */
    void            (*release)(netsnmp_mirror_stable *self, enum netsnmp_mirror_series series,
                               uint32_t number);
    /* 0 for a link that is unknown. */
    uint32_t        (*if_index)(netsnmp_mirror_stable *self, uint32_t kernel_index);
    /* Gives an event's links their ifIndexes.  If one is unknown, changes none and returns 0. */
    int             (*renumber)(netsnmp_mirror_stable *self, struct netsnmp_mirror_event *event,
                                enum netsnmp_mirror_if_unknown if_unknown);

    /*
     * On the main thread, for the host's own store of links, which is how a link becomes
     * known.  They may remove links from that store, and return -1 when out of memory.
     */

    /* Renumbers the link and returns 1, or 0 if it is to be ignored. */
    int             (*take_link)(netsnmp_mirror_stable *self, struct netsnmp_mirror_link *link,
                                 int removed);
    /* Replaces the dump's contents, a few links at a time.  1 while there is more to do. */
    int             (*take_dump)(netsnmp_mirror_stable *self, struct netsnmp_mirror_dump *dump,
                                 int may_skip);
};

/* stable may be NULL. */
static inline uint32_t
netsnmp_mirror_if_index(netsnmp_mirror_stable *stable, uint32_t kernel_index)
{
    return stable ? stable->if_index(stable, kernel_index) : kernel_index;
}

#endif                          /* NETSNMP_MIRROR_STABLE_H */
