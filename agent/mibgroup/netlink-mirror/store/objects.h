/*
 * The stores of links, addresses and neighbours.  An object stays where it is
 * in memory until it is removed.
 */
#ifndef NETSNMP_MIRROR_OBJECTS_H
#define NETSNMP_MIRROR_OBJECTS_H

#include <net-snmp/library/btree.h>

#include "../kernel/records.h"

size_t          netsnmp_mirror_count(int store);

/* A key is the start of a record of the store's type. */
void           *netsnmp_mirror_find(int store, const void *key);
/* The first object not before key, or of all if key is NULL. */
void           *netsnmp_mirror_first(int store, const void *key,
                                     netsnmp_btree_cursor *cursor);
void           *netsnmp_mirror_next(int store, netsnmp_btree_cursor *cursor);

/* The first object on this link or a later one, of this family or a later. */
void           *netsnmp_mirror_first_on(int store, uint32_t if_index,
                                        int family,
                                        netsnmp_btree_cursor *cursor);

/*
 * Hears of each change once the store shows it.  before is NULL for a new
 * object, a copy for a changed one, and the object itself for one removed.
 */
typedef void    netsnmp_mirror_watcher(const void *before, void *after);

/* Watchers are called in the order in which they were added. */
void            netsnmp_mirror_watch(int store, netsnmp_mirror_watcher *watcher);
/* Shows one watcher every object, as if it were new. */
void            netsnmp_mirror_replay(int store, netsnmp_mirror_watcher *watcher);

/* Returns -1 when out of memory. */
int             netsnmp_mirror_put(int store, const void *facts);
void            netsnmp_mirror_remove(int store, const void *key);

/* Makes a store equal to a B+-tree of facts, a few objects at a time. */
typedef struct netsnmp_mirror_merge {
    int             store;
    netsnmp_btree  *facts;
    int             adding;
    int             failed;     /* out of memory for some object */
    uint8_t         resume[32];
} netsnmp_mirror_merge;

/* Start with the rest zeroed.  Returns 1 while there is more to do. */
int             netsnmp_mirror_merge_some(netsnmp_mirror_merge *merge);

/* sysUpTime, or 0 until the store has been merged for the first time. */
uint32_t        netsnmp_mirror_stamp(int store);

#endif                          /* NETSNMP_MIRROR_OBJECTS_H */
