#include <net-snmp/net-snmp-config.h>

#include <stdlib.h>

#include "bindings.h"

typedef netsnmp_mirror_bindings bindings;

typedef struct binding {
    uint8_t         key[4];     /* the kernel's index */
    uint32_t        if_index;   /* 0 if it has only been asked for */
    uint16_t        place;      /* in the ring, unless it is present */
    uint8_t         is_present;
    uint8_t         stores;
} binding;

/* It takes the place of the oldest, which moves it. */
static void
put_in_ring(bindings *self, binding *one)
{
    uint16_t        place = (uint16_t) self->next_ended;
    uint32_t        kernel_index = netsnmp_mirror_get32(one->key), oldest = self->ended[place];

    one->is_present = 0;
    one->place = place;
    self->ended[place] = kernel_index;
    self->next_ended = (place + 1U) % NETSNMP_MIRROR_MOST_ENDED;
    one = oldest == kernel_index ? NULL : netsnmp_mirror_record_of(self->tree, oldest);
    if (one && !one->is_present && one->place == place)
        netsnmp_btree_remove(self->tree, one);
}

int
netsnmp_mirror_bind(bindings *self, uint32_t kernel_index, uint32_t if_index)
{
    binding        *one;
    int             stale = -1;

    pthread_mutex_lock(&self->lock);
    one = netsnmp_btree_insert(self->tree, NETSNMP_MIRROR_KEY32(kernel_index), NULL);
    if (one) {
        stale = one->if_index == if_index ? 0 : one->stores;
        one->stores &= (uint8_t) ~stale;
        one->if_index = if_index;
        one->is_present = 1;
    }
    pthread_mutex_unlock(&self->lock);
    return stale;
}

void
netsnmp_mirror_unbind(bindings *self, uint32_t kernel_index)
{
    binding        *one;

    pthread_mutex_lock(&self->lock);
    one = netsnmp_mirror_record_of(self->tree, kernel_index);
    if (one && one->is_present)
        put_in_ring(self, one);
    pthread_mutex_unlock(&self->lock);
}

/* Without the memory to note a question, the next audit finds what is missing. */
static uint32_t
look_up(bindings *self, uint32_t kernel_index, unsigned stores, int if_unknown)
{
    binding        *one = netsnmp_mirror_record_of(self->tree, kernel_index);

    if (one && (one->if_index || if_unknown == NETSNMP_MIRROR_RESYNC_LATER)) {
        one->stores |= (uint8_t) stores;
        return one->if_index;
    }
    if (kernel_index && stores && if_unknown == NETSNMP_MIRROR_RESYNC_LATER &&
        (one = netsnmp_btree_insert(self->tree, NETSNMP_MIRROR_KEY32(kernel_index), NULL))) {
        one->stores = (uint8_t) stores;
        put_in_ring(self, one);
    }
    return 0;
}

/* Also of a link that has gone.  stores is a set of those that will hold the answer. */
static uint32_t
bound_to(bindings *self, uint32_t kernel_index, unsigned stores)
{
    uint32_t        if_index;

    if (!kernel_index)
        return 0;
    pthread_mutex_lock(&self->lock);
    if_index = look_up(self, kernel_index, stores, NETSNMP_MIRROR_RESYNC_LATER);
    pthread_mutex_unlock(&self->lock);
    return if_index;
}

uint32_t
netsnmp_mirror_present_at(bindings *self, uint32_t kernel_index)
{
    const binding  *one;
    uint32_t        if_index;

    pthread_mutex_lock(&self->lock);
    one = netsnmp_mirror_record_of(self->tree, kernel_index);
    if_index = one && one->is_present ? one->if_index : 0;
    pthread_mutex_unlock(&self->lock);
    return if_index;
}

uint32_t
netsnmp_mirror_present_from(bindings *self, uint32_t *kernel_index)
{
    netsnmp_btree_cursor cursor;
    const binding  *one;
    uint32_t        if_index;

    pthread_mutex_lock(&self->lock);
    one = netsnmp_btree_seek(self->tree, NETSNMP_MIRROR_KEY32(*kernel_index), &cursor);
    while (one && !one->is_present)
        one = netsnmp_btree_next(&cursor);
    if_index = one ? one->if_index : 0;
    if (one)
        *kernel_index = netsnmp_mirror_get32(one->key);
    pthread_mutex_unlock(&self->lock);
    return if_index;
}

/*
 * Events
 */

void
netsnmp_mirror_renumber_link(bindings *self, netsnmp_mirror_link *link, uint32_t if_index,
                             unsigned stores)
{
    link->if_index = if_index;
    netsnmp_mirror_put32(link->key, if_index);
    link->master = bound_to(self, link->master, stores);
    link->parent = bound_to(self, link->parent, stores);
}

static int
renumber_on_link(bindings *self, uint32_t *if_index, uint8_t *key, unsigned stores, int if_unknown)
{
    uint32_t        found = look_up(self, *if_index, stores, if_unknown);

    if (!found)
        return 0;
    *if_index = found;
    netsnmp_mirror_put32(key, found);
    return 1;
}

static int
renumber_fdb_entry(bindings *self, netsnmp_mirror_fdb_entry *entry, unsigned stores, int if_unknown)
{
    uint32_t        bridge = look_up(self, netsnmp_mirror_get32(entry->bridge), stores, if_unknown);
    uint32_t        port = look_up(self, entry->if_index, stores, if_unknown);

    if (!bridge || !port)
        return 0;
    entry->if_index = port;
    netsnmp_mirror_put32(entry->bridge, bridge);
    if (netsnmp_mirror_get32(entry->database) >= NETSNMP_MIRROR_LOCAL_VLANS)
        netsnmp_mirror_put32(entry->database, NETSNMP_MIRROR_LOCAL_VLANS + bridge);
    return 1;
}

static int
renumber_hops(bindings *self, netsnmp_mirror_path *path, unsigned stores, int if_unknown)
{
    netsnmp_mirror_hop *hops = (netsnmp_mirror_hop *) (path + 1);
    uint32_t        found[NETSNMP_MIRROR_MAX_HOPS];
    unsigned        i;

    for (i = 0; i < path->hop_count; i++) {
        found[i] = look_up(self, hops[i].if_index, stores, if_unknown);
        if (!found[i] && hops[i].if_index)
            return 0;
    }
    while (i--)
        hops[i].if_index = found[i];
    return 1;
}

int
netsnmp_mirror_renumber_event(bindings *self, netsnmp_mirror_event *event,
                              enum netsnmp_mirror_if_unknown if_unknown)
{
    union {
        netsnmp_mirror_link link;
        netsnmp_mirror_address address;
        netsnmp_mirror_neighbour neighbour;
        netsnmp_mirror_fdb_entry fdb_entry;
        netsnmp_mirror_route route;
    }              *as = (void *) (event + 1);
    unsigned        stores = NETSNMP_MIRROR_BIT(event->store);
    uint32_t        if_index;
    int             is_known;

    /* The routes hear of links only to lose what they hold on them. */
    if (event->type == NETSNMP_MIRROR_LINK_EVENT) {
        if_index = bound_to(self, as->link.kernel_index, 0);
        if (if_index)
            netsnmp_mirror_renumber_link(self, &as->link, if_index, 0);
        return if_index != 0;
    }
    pthread_mutex_lock(&self->lock);
    if (event->type == NETSNMP_MIRROR_ADDRESS_EVENT)
        is_known = renumber_on_link(self, &as->address.if_index, as->address.link_key, stores,
                                    if_unknown);
    else if (event->type == NETSNMP_MIRROR_NEIGHBOUR_EVENT)
        is_known = renumber_on_link(self, &as->neighbour.if_index, as->neighbour.link_key, stores,
                                    if_unknown);
    else if (event->type == NETSNMP_MIRROR_FDB_EVENT)
        is_known = renumber_fdb_entry(self, &as->fdb_entry, stores, if_unknown);
    else
        is_known = renumber_hops(self, &as->route.path, stores, if_unknown);
    pthread_mutex_unlock(&self->lock);
    return is_known;
}

int
netsnmp_mirror_bindings_open(bindings *self)
{
    *self = (bindings) {
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .tree = netsnmp_btree_create(sizeof(binding), sizeof(((binding *) 0)->key)),
        .ended = calloc(NETSNMP_MIRROR_MOST_ENDED, sizeof(*self->ended))
    };
    return self->tree && self->ended ? 0 : -1;
}

void
netsnmp_mirror_bindings_close(bindings *self)
{
    netsnmp_btree_free(self->tree);
    free(self->ended);
}
