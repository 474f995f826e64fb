#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/netns/snapshot.h"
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

static netsnmp_mirror_port *
port_in(const netsnmp_mirror_switch *self, const pair *entry)
{
    return netsnmp_btree_find(self->ports, entry->if_index);
}

/* Calls visit for each link that has this master. */
static void
for_ports_of(const netsnmp_mirror_switch *self, uint32_t master,
             void (*visit)(void *context, netsnmp_mirror_port *port), void *context)
{
    const pair      key = pair_of(master, 0), *entry;
    netsnmp_btree_cursor cursor;

    for (entry = netsnmp_btree_seek(self->by_master, &key, &cursor);
         entry && netsnmp_mirror_get32(entry->first) == master;
         entry = netsnmp_btree_next(&cursor))
        visit(context, port_in(self, entry));
}

/*
 * Following the links
 */

/* The port stays without one if every number is taken. */
static void
give_number(netsnmp_mirror_switch *self, netsnmp_mirror_port *port)
{
    uint32_t        reused = netsnmp_mirror_link_set_from(&self->free_numbers, 0);
    uint32_t        number = reused ? reused : self->last_number + 1;
    pair            numbered = pair_of(number, port->if_index), *listed;

    if (number > NETSNMP_MIRROR_MAX_PORT)
        return;
    listed = netsnmp_btree_insert(self->by_number, &numbered, NULL);
    if (!listed) {
        netsnmp_mirror_out_of_memory(self->follower.netns);
        return;
    }
    *listed = numbered;
    port->number = number;
    self->last_number = SNMP_MAX(self->last_number, number);
    netsnmp_mirror_link_set_put(self->follower.netns, &self->free_numbers, number, 0);
}

static void
take_number(netsnmp_mirror_switch *self, netsnmp_mirror_port *port)
{
    if (!port->number)
        return;
    remove_pair(self->by_number, port->number, port->if_index);
    netsnmp_mirror_link_set_put(self->follower.netns, &self->free_numbers, port->number, 1);
    port->number = 0;
}

static void
update_number(void *follower, netsnmp_mirror_port *port)
{
    netsnmp_mirror_switch *self = follower;

    if (!netsnmp_mirror_is_among(&self->bridges, port->master) &&
        !netsnmp_mirror_is_among(&self->bonds, port->master))
        take_number(self, port);
    else if (!port->number)
        give_number(self, port);
}

static void
remove_port(netsnmp_mirror_switch *self, netsnmp_mirror_port port)
{
    take_number(self, &port);
    remove_pair(self->by_master, port.master, port.if_index);
    netsnmp_btree_remove(self->ports, port.key);
}

/* NULL when out of memory. */
static netsnmp_mirror_port *
add_port(netsnmp_mirror_switch *self, uint32_t if_index, uint32_t master)
{
    netsnmp_mirror_port port = { .if_index = if_index, .master = master }, *kept;

    netsnmp_mirror_put32(port.key, if_index);
    kept = netsnmp_btree_insert(self->ports, port.key, NULL);
    if (!kept || !add_pair(self->by_master, master, if_index)) {
        remove_port(self, port);
        netsnmp_mirror_out_of_memory(self->follower.netns);
        return NULL;
    }
    *kept = port;
    return kept;
}

/* Returns whether the link had another. */
static int
set_master(netsnmp_mirror_switch *self, uint32_t if_index, uint32_t master)
{
    netsnmp_mirror_port *port = netsnmp_mirror_record_of(self->ports, if_index);
    int             changed = master != (port ? port->master : 0);

    if (changed && port)
        remove_port(self, *port);
    if (changed)
        port = master ? add_port(self, if_index, master) : NULL;
    if (port)
        update_number(self, port);
    return changed;
}

static void
link_changed(void *follower, const void *before, void *after)
{
    netsnmp_mirror_switch *self = follower;
    netsnmp_mirror_netns *netns = self->follower.netns;
    const netsnmp_mirror_link *link = after ? after : before;
    int             shown = after && !link->hidden, changed;

    changed = netsnmp_mirror_link_set_put(netns, &self->bridges, link->if_index,
                                          shown && strcmp(link->kind, "bridge") == 0);
    changed |= netsnmp_mirror_link_set_put(netns, &self->bonds, link->if_index,
                                           shown && strcmp(link->kind, "bond") == 0);
    /* A dump may list a port before its master. */
    if (changed)
        for_ports_of(self, link->if_index, update_number, self);
    changed |= set_master(self, link->if_index, shown ? link->master : 0);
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
    netsnmp_btree_free(self->free_numbers.members);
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

    return port && port->number && port->master == master ? port : NULL;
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

static void
list_if_numbered(void *list, netsnmp_mirror_port *port)
{
    if (port->number)
        netsnmp_mirror_list_port(list, port);
}

void
netsnmp_mirror_list_ports_of(netsnmp_mirror_port_list *list, const netsnmp_mirror_switch *self,
                             uint32_t master)
{
    for_ports_of(self, master, list_if_numbered, list);
}

/* masters is NULL for those of any. */
static const netsnmp_mirror_port *
seek_port_of(const netsnmp_mirror_switch *self, const netsnmp_mirror_link_set *masters,
             const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    netsnmp_btree_cursor cursor;
    const pair     *entry;
    pair            key;
    uint32_t        least;

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    key = pair_of(least, 0);
    for (entry = netsnmp_btree_seek(self->by_number, &key, &cursor); entry;
         entry = netsnmp_btree_next(&cursor)) {
        const netsnmp_mirror_port *port = port_in(self, entry);

        if (!masters || netsnmp_mirror_is_among(masters, port->master)) {
            found->length = 0;
            netsnmp_mirror_index_add(found, port->number);
            return port;
        }
    }
    return NULL;
}

const void     *
netsnmp_mirror_seek_port(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                         netsnmp_mirror_index *found)
{
    return seek_port_of(query->rows, NULL, from, found);
}

const void     *
netsnmp_mirror_seek_bridge_port(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                                netsnmp_mirror_index *found)
{
    const netsnmp_mirror_switch *self = query->rows;

    return seek_port_of(self, &self->bridges, from, found);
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
