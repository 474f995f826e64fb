#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../netns/snapshot.h"
#include "switch_ports.h"

#define STATE_MAX_AGE NETSNMP_MIRROR_SECONDS(1)

typedef struct pair {
    uint8_t         first[4], if_index[4];
} pair;

static pair
pair_of(uint32_t first, uint32_t if_index)
{
    pair            key;

    netsnmp_mirror_put32(key.first, first);
    netsnmp_mirror_put32(key.if_index, if_index);
    return key;
}

static int
add_pair(netsnmp_btree *set, uint32_t first, uint32_t if_index)
{
    pair            key = pair_of(first, if_index);

    return netsnmp_btree_insert(set, &key, NULL) != NULL;
}

static void
remove_pair(netsnmp_btree *set, uint32_t first, uint32_t if_index)
{
    pair            key = pair_of(first, if_index);

    netsnmp_btree_remove(set, &key);
}

static const netsnmp_mirror_port *
port_in(const netsnmp_mirror_switch *self, const pair *entry)
{
    return netsnmp_btree_find(self->ports, entry->if_index);
}

/*
 * Following the links
 */

/* 0 if every number is taken. */
static uint32_t
free_number(netsnmp_mirror_switch *self, uint32_t if_index)
{
    uint32_t        number = (if_index - 1) % NETSNMP_MIRROR_MAX_PORT + 1;

    if (netsnmp_btree_size(self->by_number) == NETSNMP_MIRROR_MAX_PORT)
        return 0;
    while (netsnmp_mirror_record_of(self->by_number, number))
        number = self->last_spare = self->last_spare % NETSNMP_MIRROR_MAX_PORT + 1;
    return number;
}

static void
remove_port(netsnmp_mirror_switch *self, netsnmp_mirror_port port)
{
    self->by_own_index[port.number / 8] &= (uint8_t) ~(1U << port.number % 8);
    remove_pair(self->by_number, port.number, port.if_index);
    remove_pair(self->by_master, port.master, port.if_index);
    netsnmp_btree_remove(self->ports, port.key);
}

static void
add_port(netsnmp_mirror_switch *self, netsnmp_mirror_port port)
{
    pair            numbered = pair_of(port.number, port.if_index);
    netsnmp_mirror_port *kept = netsnmp_btree_insert(self->ports, port.key, NULL);
    pair           *listed = netsnmp_btree_insert(self->by_number, &numbered, NULL);

    if (kept && listed && add_pair(self->by_master, port.master, port.if_index)) {
        *kept = port;
        *listed = numbered;
        if (port.number == port.if_index)
            self->by_own_index[port.number / 8] |= (uint8_t) (1U << port.number % 8);
    } else {
        remove_port(self, port);
        netsnmp_mirror_out_of_memory(self->follower.netns);
    }
}

/* Returns whether anything changed. */
static int
set_master(netsnmp_mirror_switch *self, uint32_t if_index, uint32_t master)
{
    const netsnmp_mirror_port *old = netsnmp_mirror_record_of(self->ports, if_index);
    netsnmp_mirror_port port = { .if_index = if_index, .master = master };

    if (master == (old ? old->master : 0))
        return 0;
    netsnmp_mirror_put32(port.key, if_index);
    port.number = old ? old->number : free_number(self, if_index);
    if (old)
        remove_port(self, *old);
    if (master && port.number)
        add_port(self, port);
    return 1;
}

static void
link_changed(void *follower, const void *before, void *after)
{
    netsnmp_mirror_switch *self = follower;
    netsnmp_mirror_netns *netns = self->follower.netns;
    const netsnmp_mirror_link *link = after ? after : before;
    int             shown = after && !link->hidden;
    int             changed = set_master(self, link->if_index, shown ? link->master : 0);

    changed |= netsnmp_mirror_link_set_put(netns, &self->bridges, link->if_index,
                                           shown && strcmp(link->kind, "bridge") == 0);
    changed |= netsnmp_mirror_link_set_put(netns, &self->bonds, link->if_index,
                                           shown && strcmp(link->kind, "bond") == 0);
    if (changed)
        self->changed_at = netsnmp_mirror_now();
}

static void
refresh(void *follower)
{
    netsnmp_mirror_replay(&((netsnmp_mirror_follower *) follower)->netns->links, link_changed,
                          follower);
}

static int
open_switch(void *follower)
{
    netsnmp_mirror_switch *self = follower;

    self->ports = netsnmp_btree_create(sizeof(netsnmp_mirror_port), 4);
    self->by_number = netsnmp_btree_create(sizeof(pair), offsetof(pair, if_index));
    self->by_master = netsnmp_btree_create(sizeof(pair), sizeof(pair));
    return self->ports && self->by_number && self->by_master ? 0 : -1;
}

static void
close_switch(void *follower)
{
    netsnmp_mirror_switch *self = follower;

    netsnmp_btree_free(self->bridges.members);
    netsnmp_btree_free(self->bonds.members);
    netsnmp_btree_free(self->ports);
    netsnmp_btree_free(self->by_number);
    netsnmp_btree_free(self->by_master);
}

const netsnmp_mirror_follower_type netsnmp_mirror_switch_type = {
    .size = sizeof(netsnmp_mirror_switch),
    .open = open_switch,
    .close = close_switch,
    .refresh = refresh,
    .link_changed = link_changed
};

/*
 * Reading
 */

const netsnmp_mirror_port *
netsnmp_mirror_port_of(const netsnmp_mirror_switch *self, uint32_t master, uint32_t if_index)
{
    const netsnmp_mirror_port *port = netsnmp_mirror_record_of(self->ports, if_index);

    return port && port->master == master ? port : NULL;
}

const netsnmp_mirror_port *
netsnmp_mirror_bridge_port_from(const netsnmp_mirror_switch *self, uint32_t number)
{
    const pair      key = pair_of(number, 0), *entry;
    netsnmp_btree_cursor cursor;

    for (entry = netsnmp_btree_seek(self->by_number, &key, &cursor); entry;
         entry = netsnmp_btree_next(&cursor)) {
        const netsnmp_mirror_port *port = port_in(self, entry);

        if (netsnmp_mirror_is_among(&self->bridges, port->master))
            return port;
    }
    return NULL;
}

void
netsnmp_mirror_list_port(netsnmp_mirror_port_list *list, const netsnmp_mirror_port *port)
{
    size_t          octet = (port->number - 1) / 8;

    if (list->size <= octet) {
        memset(list->bits + list->size, 0, octet + 1 - list->size);
        list->size = octet + 1;
    }
    list->bits[octet] |= 0x80 >> (port->number - 1) % 8;
}

void
netsnmp_mirror_list_ports_of(netsnmp_mirror_port_list *list, const netsnmp_mirror_switch *self,
                             uint32_t master)
{
    const pair      key = pair_of(master, 0), *entry;
    netsnmp_btree_cursor cursor;

    for (entry = netsnmp_btree_seek(self->by_master, &key, &cursor);
         entry && netsnmp_mirror_get32(entry->first) == master;
         entry = netsnmp_btree_next(&cursor))
        netsnmp_mirror_list_port(list, port_in(self, entry));
}

const void     *
netsnmp_mirror_seek_bridge_port(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                                netsnmp_mirror_index *found)
{
    const netsnmp_mirror_port *port = NULL;
    uint32_t        least;

    if (netsnmp_mirror_index_least(from, &least))
        port = netsnmp_mirror_bridge_port_from(query->rows, least);
    found->length = 0;
    if (port)
        netsnmp_mirror_index_add(found, port->number);
    return port;
}

const void     *
netsnmp_mirror_seek_first_bridge(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                                 netsnmp_mirror_index *found)
{
    const netsnmp_mirror_switch *self = query->rows;

    if (!netsnmp_mirror_seek_scalar(query, from, found))
        return NULL;
    return netsnmp_mirror_link_at(query->netns, netsnmp_mirror_link_set_from(&self->bridges, 0));
}

const netsnmp_mirror_switch_state *
netsnmp_mirror_switch_state_of(netsnmp_mirror_query *query)
{
    const netsnmp_mirror_switch *self = query->rows;

    return netsnmp_mirror_snapshot(query, &netsnmp_mirror_switch_reader,
                                   netsnmp_mirror_age_since(query, self->changed_at,
                                                            STATE_MAX_AGE));
}
