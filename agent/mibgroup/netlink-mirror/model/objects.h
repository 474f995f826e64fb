/*
 * A store of links, addresses or neighbours.  An object stays where it is in
 * memory until it is removed.
 *
 * Forwarding entries are too many and too small for that.  They lie in the tree
 * itself, so they move with every change, and they have no stamps.
 */
#ifndef NETSNMP_MIRROR_OBJECTS_H
#define NETSNMP_MIRROR_OBJECTS_H

#include "records.h"

#pragma GCC visibility push(hidden)

/*
 * Hears of each change once the store shows it.  before is NULL for a new
 * object, a copy for a changed one, and the object itself for one removed
 * (of a forwarding entry, a copy).
 */
typedef void    netsnmp_mirror_watcher(void *context, const void *before,
                                       void *after);

typedef struct netsnmp_mirror_objects {
    int             store;
    netsnmp_btree  *tree;       /* of keys, each with a pointer to its object */
    size_t          pointer_offset;     /* 0 if the tree holds the objects */
    uint32_t        stamp;      /* for the changes to come */
    uint32_t        latest_rank;
    netsnmp_mirror_watcher *watcher;
    void           *context;
} netsnmp_mirror_objects;

/* Returns -1 when out of memory; close it all the same. */
int             netsnmp_mirror_objects_open(netsnmp_mirror_objects *objects,
                                            int store,
                                            netsnmp_mirror_watcher *watcher,
                                            void *context);
void            netsnmp_mirror_objects_close(netsnmp_mirror_objects *objects);

size_t          netsnmp_mirror_count(const netsnmp_mirror_objects *objects);

/* A key is the start of a record of the store's type. */
void           *netsnmp_mirror_find(const netsnmp_mirror_objects *objects,
                                    const void *key);
/* The first object not before key, or of all if key is NULL. */
void           *netsnmp_mirror_first(const netsnmp_mirror_objects *objects,
                                     const void *key,
                                     netsnmp_btree_cursor *cursor);
void           *netsnmp_mirror_next(const netsnmp_mirror_objects *objects,
                                    netsnmp_btree_cursor *cursor);
/* The first object on this link or a later one. */
void           *netsnmp_mirror_first_on(const netsnmp_mirror_objects *objects,
                                        uint32_t if_index,
                                        netsnmp_btree_cursor *cursor);

/* Shows a watcher every object, as if it were new. */
void            netsnmp_mirror_replay(const netsnmp_mirror_objects *objects,
                                      netsnmp_mirror_watcher *watcher,
                                      void *context);

/* Returns -1 when out of memory. */
int             netsnmp_mirror_put(netsnmp_mirror_objects *objects,
                                   const void *facts);
void            netsnmp_mirror_remove(netsnmp_mirror_objects *objects,
                                      const void *key);

/* Makes a store equal to a dump: a B+-tree of whole records. */
typedef struct netsnmp_mirror_merge {
    const netsnmp_btree *dump;
    int             may_skip;   /* the dump's lack of an object proves nothing */

    /* Start with the rest zeroed. */
    size_t          unproven;   /* objects that stayed because of that */
    int             failed;     /* out of memory for some object */
    int             adding;
    uint8_t         resume[32];
} netsnmp_mirror_merge;

/* A few objects at a time.  Returns 1 while there is more to do. */
int             netsnmp_mirror_merge_some(netsnmp_mirror_objects *objects,
                                          netsnmp_mirror_merge *merge);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OBJECTS_H */
