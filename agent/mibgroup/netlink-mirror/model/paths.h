/*
 * Holds each distinct path once, since a million routes share a few, and
 * knows what each depends on.
 */
#ifndef NETSNMP_MIRROR_PATHS_H
#define NETSNMP_MIRROR_PATHS_H

#include "records.h"

#pragma GCC visibility push(hidden)

/* What a path can depend on, with a link's index, an address or an id. */
enum netsnmp_mirror_dependency {
    NETSNMP_MIRROR_ON_SOLE_LINK,        /* IPv4: it dies when that goes down */
    NETSNMP_MIRROR_ON_IPV4_LINK,        /* IPv4: it may or may not */
    NETSNMP_MIRROR_ON_IPV6_LINK,
    NETSNMP_MIRROR_ON_CARRIER,          /* a nexthop object on a link */
    NETSNMP_MIRROR_ON_SOURCE,
    NETSNMP_MIRROR_ON_NEXTHOP,          /* it dies with that object */
    NETSNMP_MIRROR_ON_MEMBER            /* a nexthop group */
};

typedef struct netsnmp_mirror_paths {
    netsnmp_btree  *by_digest;
    netsnmp_btree  *by_dependency;
    const netsnmp_mirror_path *last;
    size_t          dead;       /* and still held; only by_digest has those */
    /* By family - 1: the least first word of their destinations, or NEVER. */
    uint64_t        dead_from[2];
} netsnmp_mirror_paths;

/* Returns -1 when out of memory; close it all the same. */
int             netsnmp_mirror_paths_open(netsnmp_mirror_paths *paths);
/* Frees the paths too, held or not. */
void            netsnmp_mirror_paths_close(netsnmp_mirror_paths *paths);

/*
 * A counted reference to the shared copy, for a route whose destination begins
 * with that word.  NULL when out of memory.
 */
const netsnmp_mirror_path *netsnmp_mirror_paths_hold(netsnmp_mirror_paths *paths,
                                                     const netsnmp_mirror_path *like,
                                                     uint32_t first_word);
void            netsnmp_mirror_paths_release(netsnmp_mirror_paths *paths,
                                             const netsnmp_mirror_path *path);

int             netsnmp_mirror_paths_equal(const netsnmp_mirror_path *one,
                                           const netsnmp_mirror_path *other);

/* Whether any live path has the dependency. */
int             netsnmp_mirror_paths_depend(const netsnmp_mirror_paths *paths,
                                            int dependency, uint32_t id);

/* Marks dead the paths with the dependency; equal ones held later are new. */
void            netsnmp_mirror_paths_kill(netsnmp_mirror_paths *paths,
                                          int dependency, uint32_t id);
int             netsnmp_mirror_path_dead(const netsnmp_mirror_path *path);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PATHS_H */
