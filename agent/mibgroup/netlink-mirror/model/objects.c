#include <net-snmp/net-snmp-config.h>

#include <stdlib.h>
#include <string.h>
#include <linux/if_addr.h>

#include "objects.h"

#define MERGE_STEP 64

static void   **
slot(const netsnmp_mirror_objects *objects, void *record)
{
    return (void **) (void *) ((char *) record + objects->pointer_offset);
}

static void    *
object_of(const netsnmp_mirror_objects *objects, void *record)
{
    return record && objects->pointer_offset ? *slot(objects, record) : record;
}

int
netsnmp_mirror_objects_open(netsnmp_mirror_objects *objects, int store,
                            netsnmp_mirror_watcher *watcher, void *context)
{
    size_t          key_size = netsnmp_mirror_layout_of(store)->key;

    memset(objects, 0, sizeof(*objects));
    objects->store = store;
    objects->watcher = watcher;
    objects->context = context;
    if (store == NETSNMP_MIRROR_FDB) {
        objects->tree = netsnmp_btree_create(sizeof(netsnmp_mirror_fdb_entry), key_size);
        return objects->tree ? 0 : -1;
    }
    objects->pointer_offset =
        (key_size + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
    objects->tree =
        netsnmp_btree_create(objects->pointer_offset + sizeof(void *), key_size);
    return objects->tree ? 0 : -1;
}

static void
free_object(void *context, const void *before, void *object)
{
    (void) context, (void) before;
    free(object);
}

void
netsnmp_mirror_objects_close(netsnmp_mirror_objects *objects)
{
    if (objects->tree && objects->pointer_offset)
        netsnmp_mirror_replay(objects, free_object, NULL);
    netsnmp_btree_free(objects->tree);
}

size_t
netsnmp_mirror_count(const netsnmp_mirror_objects *objects)
{
    return netsnmp_btree_size(objects->tree);
}

void           *
netsnmp_mirror_find(const netsnmp_mirror_objects *objects, const void *key)
{
    return object_of(objects, netsnmp_btree_find(objects->tree, key));
}

void           *
netsnmp_mirror_first(const netsnmp_mirror_objects *objects, const void *key,
                     netsnmp_btree_cursor *cursor)
{
    return object_of(objects, netsnmp_btree_seek(objects->tree, key, cursor));
}

void           *
netsnmp_mirror_next(const netsnmp_mirror_objects *objects,
                    netsnmp_btree_cursor *cursor)
{
    return object_of(objects, netsnmp_btree_next(cursor));
}

void           *
netsnmp_mirror_first_on(const netsnmp_mirror_objects *objects, uint32_t if_index,
                        netsnmp_btree_cursor *cursor)
{
    uint8_t         key[32] = { 0 };

    netsnmp_mirror_put32(key, if_index);
    return netsnmp_mirror_first(objects, key, cursor);
}

void
netsnmp_mirror_replay(const netsnmp_mirror_objects *objects,
                      netsnmp_mirror_watcher *watcher, void *context)
{
    netsnmp_btree_cursor cursor;
    void           *object;

    for (object = netsnmp_mirror_first(objects, NULL, &cursor); object;
         object = netsnmp_mirror_next(objects, &cursor))
        watcher(context, NULL, object);
}

static netsnmp_mirror_stamps *
stamps_of(const netsnmp_mirror_layout *layout, void *object)
{
    return (void *) ((char *) object + layout->facts);
}

/*
 * The kernel lists a link's primary addresses by scope, narrowest first, and
 * then its secondaries; equals go by age.  An age of 0 is the newest.
 */
static void
rank_address(netsnmp_mirror_objects *objects, netsnmp_mirror_address *address,
             uint32_t age)
{
    uint32_t        tier = address->flags & IFA_F_SECONDARY ? 255 :
        address->scope < 254 ? 254U - address->scope : 0;

    if (!age)
        age = objects->latest_rank + 1;
    if (age > objects->latest_rank)
        objects->latest_rank = age;
    address->rank = tier << 24 | (age & 0xffffff);
}

static void
update(netsnmp_mirror_objects *objects, void *object, const void *facts)
{
    const netsnmp_mirror_layout *layout = netsnmp_mirror_layout_of(objects->store);
    union {
        netsnmp_mirror_link link;
        netsnmp_mirror_address address;
        netsnmp_mirror_neighbour neighbour;
    } before;

    memcpy(&before, object, layout->whole);
    memcpy(object, facts, layout->facts);
    if (memcmp(&before, object, layout->compared) == 0)
        return;
    if (objects->store == NETSNMP_MIRROR_ADDRESSES &&
        (before.address.flags & ~((netsnmp_mirror_address *) object)->flags &
         IFA_F_SECONDARY))
        rank_address(objects, object, 0);
    stamps_of(layout, object)->changed = objects->stamp;
    objects->watcher(objects->context, &before, object);
}

static int
add(netsnmp_mirror_objects *objects, const void *facts)
{
    const netsnmp_mirror_layout *layout = netsnmp_mirror_layout_of(objects->store);
    void           *object = calloc(1, layout->whole);
    void           *record =
        object ? netsnmp_btree_insert(objects->tree, facts, NULL) : NULL;

    if (!record) {
        free(object);
        return -1;
    }
    *slot(objects, record) = object;
    memcpy(object, facts, layout->facts);
    stamps_of(layout, object)->created = objects->stamp;
    stamps_of(layout, object)->changed = objects->stamp;
    /* Only the first load's order tells the ages. */
    if (objects->store == NETSNMP_MIRROR_ADDRESSES)
        rank_address(objects, object, objects->stamp ? 0 :
                     ((const netsnmp_mirror_address *) facts)->rank);
    objects->watcher(objects->context, NULL, object);
    return 0;
}

static int
put_entry(netsnmp_mirror_objects *objects, const netsnmp_mirror_fdb_entry *facts)
{
    int             created;
    netsnmp_mirror_fdb_entry before, *entry = netsnmp_btree_insert(objects->tree, facts, &created);

    if (!entry)
        return -1;
    before = *entry;
    *entry = *facts;
    if (created || memcmp(&before, entry, sizeof(before)) != 0)
        objects->watcher(objects->context, created ? NULL : &before, entry);
    return 0;
}

static void
remove_entry(netsnmp_mirror_objects *objects, netsnmp_mirror_fdb_entry entry)
{
    netsnmp_btree_remove(objects->tree, &entry);
    objects->watcher(objects->context, &entry, NULL);
}

int
netsnmp_mirror_put(netsnmp_mirror_objects *objects, const void *facts)
{
    void           *object;

    if (objects->store == NETSNMP_MIRROR_FDB)
        return put_entry(objects, facts);
    object = netsnmp_mirror_find(objects, facts);
    if (!object)
        return add(objects, facts);
    update(objects, object, facts);
    return 0;
}

void
netsnmp_mirror_remove(netsnmp_mirror_objects *objects, const void *key)
{
    void           *object = netsnmp_mirror_find(objects, key);

    if (!object)
        return;
    if (objects->store == NETSNMP_MIRROR_FDB) {
        remove_entry(objects, *(netsnmp_mirror_fdb_entry *) object);
        return;
    }
    netsnmp_btree_remove(objects->tree, object);
    objects->watcher(objects->context, object, NULL);
    free(object);
}

/* Removals come first, so that a name is free before another link takes it. */
static void
remove_some(netsnmp_mirror_objects *objects, netsnmp_mirror_merge *merge,
            size_t key_size)
{
    netsnmp_btree_cursor cursor;
    const void     *object = netsnmp_mirror_first(objects, merge->resume, &cursor);
    int             step;

    for (step = 0; object && step < MERGE_STEP; step++) {
        if (netsnmp_btree_find(merge->dump, object)) {
            /* Still there. */
        } else if (merge->may_skip) {
            merge->unproven++;
        } else {
            memcpy(merge->resume, object, key_size);
            netsnmp_mirror_remove(objects, merge->resume);
            return;
        }
        object = netsnmp_mirror_next(objects, &cursor);
    }
    memset(merge->resume, 0, sizeof(merge->resume));
    if (object)
        memcpy(merge->resume, object, key_size);
    merge->adding = !object;
}

int
netsnmp_mirror_merge_some(netsnmp_mirror_objects *objects,
                          netsnmp_mirror_merge *merge)
{
    size_t          key_size = netsnmp_mirror_layout_of(objects->store)->key;
    netsnmp_btree_cursor cursor;
    const void     *facts;
    int             step;

    if (!merge->adding) {
        remove_some(objects, merge, key_size);
        return 1;
    }
    facts = netsnmp_btree_seek(merge->dump, merge->resume, &cursor);
    for (step = 0; facts && step < MERGE_STEP; step++) {
        if (netsnmp_mirror_put(objects, facts) < 0)
            merge->failed = 1;
        facts = netsnmp_btree_next(&cursor);
    }
    if (facts)
        memcpy(merge->resume, facts, key_size);
    return facts != NULL;
}
