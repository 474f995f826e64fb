#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/if_addr.h>

#include "objects.h"

#define MAX_WATCHERS 16
#define MERGE_STEP 64

/* A record of the tree is a key and, at pointer_offset, the object. */
static struct store {
    netsnmp_btree  *tree;
    size_t          pointer_offset;
    int             merged;
    netsnmp_mirror_watcher *watchers[MAX_WATCHERS];
} stores[NETSNMP_MIRROR_STORES];

static void   **
slot(int store, void *record)
{
    return (void **) (void *) ((char *) record + stores[store].pointer_offset);
}

static void    *
object_of(int store, void *record)
{
    return record ? *slot(store, record) : NULL;
}

size_t
netsnmp_mirror_count(int store)
{
    return stores[store].tree ? netsnmp_btree_size(stores[store].tree) : 0;
}

void           *
netsnmp_mirror_find(int store, const void *key)
{
    if (!stores[store].tree)
        return NULL;
    return object_of(store, netsnmp_btree_find(stores[store].tree, key));
}

void           *
netsnmp_mirror_first(int store, const void *key, netsnmp_btree_cursor *cursor)
{
    if (!stores[store].tree)
        return NULL;
    return object_of(store, netsnmp_btree_seek(stores[store].tree, key, cursor));
}

void           *
netsnmp_mirror_next(int store, netsnmp_btree_cursor *cursor)
{
    return object_of(store, netsnmp_btree_next(cursor));
}

void           *
netsnmp_mirror_first_on(int store, uint32_t if_index, int family,
                        netsnmp_btree_cursor *cursor)
{
    uint8_t         key[32] = { 0 };

    netsnmp_mirror_put32(key, if_index);
    key[4] = (uint8_t) family;
    return netsnmp_mirror_first(store, key, cursor);
}

void
netsnmp_mirror_watch(int store, netsnmp_mirror_watcher *watcher)
{
    netsnmp_mirror_watcher **watchers = stores[store].watchers;
    int             i = 0;

    while (i < MAX_WATCHERS && watchers[i] && watchers[i] != watcher)
        i++;
    netsnmp_assert(i < MAX_WATCHERS);
    if (i < MAX_WATCHERS)
        watchers[i] = watcher;
}

void
netsnmp_mirror_replay(int store, netsnmp_mirror_watcher *watcher)
{
    netsnmp_btree_cursor cursor;
    void           *object;

    for (object = netsnmp_mirror_first(store, NULL, &cursor); object;
         object = netsnmp_mirror_next(store, &cursor))
        watcher(NULL, object);
}

static void
notify(int store, const void *before, void *after)
{
    int             i;

    for (i = 0; i < MAX_WATCHERS && stores[store].watchers[i]; i++)
        stores[store].watchers[i](before, after);
}

uint32_t
netsnmp_mirror_stamp(int store)
{
    uint32_t        uptime = (uint32_t) netsnmp_get_agent_uptime();

    if (!stores[store].merged)
        return 0;
    return uptime ? uptime : 1;
}

static netsnmp_mirror_stamps *
stamps_of(int store, void *object)
{
    return (void *) ((char *) object + netsnmp_mirror_layout_of(store)->facts);
}

/*
 * The kernel lists a link's primary addresses by scope, narrowest first, and
 * then its secondaries; equals go by age.  The first load brings their ages.
 */
static void
rank_address(netsnmp_mirror_address *address)
{
    static uint32_t latest;
    uint32_t        age = stores[NETSNMP_MIRROR_ADDRESSES].merged ?
        latest + 1 : address->arrival;
    uint32_t        tier = address->flags & IFA_F_SECONDARY ?
        255 : 254 - SNMP_MIN(address->scope, 254);

    latest = SNMP_MAX(latest, age);
    address->rank = tier << 24 | (age & 0xffffff);
}

static void
update(int store, void *object, const void *facts)
{
    const netsnmp_mirror_layout *layout = netsnmp_mirror_layout_of(store);
    union {
        netsnmp_mirror_link link;
        netsnmp_mirror_address address;
        netsnmp_mirror_neighbour neighbour;
    } before;

    memcpy(&before, object, layout->whole);
    memcpy(object, facts, layout->facts);
    if (memcmp(&before, object, layout->compared) != 0) {
        if (store == NETSNMP_MIRROR_ADDRESSES &&
            (before.address.flags & ~((netsnmp_mirror_address *) object)->flags &
             IFA_F_SECONDARY))
            rank_address(object);
        stamps_of(store, object)->changed = netsnmp_mirror_stamp(store);
        notify(store, &before, object);
    }
}

static int
add(int store, const void *facts)
{
    const netsnmp_mirror_layout *layout = netsnmp_mirror_layout_of(store);
    struct store   *state = &stores[store];
    void           *object = calloc(1, layout->whole);
    void           *record = NULL;

    if (!state->tree) {
        state->pointer_offset =
            (layout->key + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
        state->tree = netsnmp_btree_create(state->pointer_offset + sizeof(void *),
                                           layout->key);
    }
    if (object && state->tree)
        record = netsnmp_btree_insert(state->tree, facts, NULL);
    if (!record) {
        free(object);
        return -1;
    }
    *slot(store, record) = object;
    memcpy(object, facts, layout->facts);
    stamps_of(store, object)->created = stamps_of(store, object)->changed =
        netsnmp_mirror_stamp(store);
    if (store == NETSNMP_MIRROR_ADDRESSES)
        rank_address(object);
    notify(store, NULL, object);
    return 0;
}

int
netsnmp_mirror_put(int store, const void *facts)
{
    void           *object = netsnmp_mirror_find(store, facts);

    if (!object)
        return add(store, facts);
    update(store, object, facts);
    return 0;
}

void
netsnmp_mirror_remove(int store, const void *key)
{
    void           *object = netsnmp_mirror_find(store, key);

    if (!object)
        return;
    netsnmp_btree_remove(stores[store].tree, object);
    notify(store, object, NULL);
    free(object);
}

/* Removals come first, so that a name is free before another link takes it. */
static void
remove_some(netsnmp_mirror_merge *merge, size_t key_size)
{
    netsnmp_btree_cursor cursor;
    const void     *object =
        netsnmp_mirror_first(merge->store, merge->resume, &cursor);
    int             step;

    for (step = 0; object && step < MERGE_STEP; step++) {
        memcpy(merge->resume, object, key_size);
        if (!netsnmp_btree_find(merge->facts, object)) {
            netsnmp_mirror_remove(merge->store, merge->resume);
            return;
        }
        object = netsnmp_mirror_next(merge->store, &cursor);
    }
    if (!object) {
        merge->adding = 1;
        memset(merge->resume, 0, sizeof(merge->resume));
    }
}

int
netsnmp_mirror_merge_some(netsnmp_mirror_merge *merge)
{
    size_t          key_size = netsnmp_mirror_layout_of(merge->store)->key;
    netsnmp_btree_cursor cursor;
    const void     *facts;
    int             step;

    if (!merge->adding) {
        remove_some(merge, key_size);
        return 1;
    }
    facts = netsnmp_btree_seek(merge->facts, merge->resume, &cursor);
    for (step = 0; facts && step < MERGE_STEP; step++) {
        if (netsnmp_mirror_put(merge->store, facts) < 0)
            merge->failed = 1;
        facts = netsnmp_btree_next(&cursor);
    }
    if (facts)
        memcpy(merge->resume, facts, key_size);
    else
        stores[merge->store].merged = 1;
    return facts != NULL;
}
