#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/netns/snapshot.h"
#include "switch_ports.h"

#define STATE_MAX_AGE NETSNMP_MIRROR_SECONDS(1)
#define SLOT_OF(self, if_index) ((self)->slots[(if_index) % NETSNMP_MIRROR_PORT_SLOTS])

/* The master's next port after the link with this index, or NULL. */
static netsnmp_mirror_port *
port_after(const netsnmp_mirror_switch *self, uint32_t master, uint32_t if_index)
{
    return netsnmp_mirror_record_of(self->ports,
                                    netsnmp_mirror_next_partner(self->by_master, master, if_index));
}

/*
 * Following the links
 */

/* The port stays without one if every number is taken. */
static void
give_number(netsnmp_mirror_switch *self, netsnmp_mirror_port *port)
{
    uint32_t        reused = netsnmp_mirror_number_from(self->free_numbers, 0);
    uint32_t        number = reused ? reused : self->last_number + 1;

    if (number > NETSNMP_MIRROR_MAX_PORT ||
        !netsnmp_mirror_include(self, self->by_number,
                                NETSNMP_MIRROR_PAIR(number, port->if_index), 1))
        return;
    port->number = number;
    SLOT_OF(self, port->if_index) = *port;
    self->last_number = SNMP_MAX(self->last_number, number);
    netsnmp_btree_remove(self->free_numbers, NETSNMP_MIRROR_KEY32(number));
}

static void
take_number(netsnmp_mirror_switch *self, netsnmp_mirror_port *port)
{
    if (!port->number)
        return;
    netsnmp_btree_remove(self->by_number, NETSNMP_MIRROR_PAIR(port->number, port->if_index));
    netsnmp_mirror_include(self, self->free_numbers, NETSNMP_MIRROR_KEY32(port->number), 1);
    port->number = SLOT_OF(self, port->if_index).number = 0;
}

static void
update_number(netsnmp_mirror_switch *self, netsnmp_mirror_port *port)
{
    if (!netsnmp_mirror_record_of(self->bridges, port->master) &&
        !netsnmp_mirror_record_of(self->bonds, port->master))
        take_number(self, port);
    else if (!port->number)
        give_number(self, port);
}

static void
remove_port(netsnmp_mirror_switch *self, netsnmp_mirror_port port)
{
    take_number(self, &port);
    netsnmp_btree_remove(self->by_master, NETSNMP_MIRROR_PAIR(port.master, port.if_index));
    netsnmp_btree_remove(self->ports, port.key);
}

/* NULL when out of memory. */
static netsnmp_mirror_port *
add_port(netsnmp_mirror_switch *self, uint32_t if_index, uint32_t master)
{
    netsnmp_mirror_port port = { .if_index = if_index, .master = master }, *kept;

    netsnmp_mirror_put32(port.key, if_index);
    kept = netsnmp_btree_put(self->ports, &port);
    if (!kept ||
        !netsnmp_btree_insert(self->by_master, NETSNMP_MIRROR_PAIR(master, if_index), NULL)) {
        remove_port(self, port);
        netsnmp_mirror_out_of_memory(self->follower.netns);
        return NULL;
    }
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
    const netsnmp_mirror_link *link = after ? after : before;
    int             shown = after && !link->hidden, changed;
    netsnmp_mirror_port *port;

    changed = netsnmp_mirror_include(self, self->bridges, link->key,
                                     shown && strcmp(link->kind, "bridge") == 0);
    changed |= netsnmp_mirror_include(self, self->bonds, link->key,
                                      shown && strcmp(link->kind, "bond") == 0);
    /* A dump may list a port before its master. */
    for (port = changed ? port_after(self, link->if_index, 0) : NULL; port;
         port = port_after(self, link->if_index, port->if_index))
        update_number(self, port);
    changed |= set_master(self, link->if_index, shown ? link->master : 0);
    if (changed)
        self->changed_at = netsnmp_mirror_now();
}

const netsnmp_mirror_follower_type netsnmp_mirror_switch_type = {
    .size = sizeof(netsnmp_mirror_switch),
    .trees = {
        { offsetof(netsnmp_mirror_switch, bridges), 4, 4 },
        { offsetof(netsnmp_mirror_switch, bonds), 4, 4 },
        { offsetof(netsnmp_mirror_switch, free_numbers), 4, 4 },
        { offsetof(netsnmp_mirror_switch, ports), sizeof(netsnmp_mirror_port), 4 },
        { offsetof(netsnmp_mirror_switch, by_number), 8, 8 },
        { offsetof(netsnmp_mirror_switch, by_master), 8, 8 }
    },
    .refresh = netsnmp_mirror_replay_links,
    .link_changed = link_changed
};

/*
 * Reading
 */

const netsnmp_mirror_port *
netsnmp_mirror_port_of(const netsnmp_mirror_switch *self, uint32_t master, uint32_t if_index)
{
    const netsnmp_mirror_port *port = &SLOT_OF(self, if_index);

    if (port->if_index != if_index || !port->number)
        port = netsnmp_mirror_record_of(self->ports, if_index);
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

void
netsnmp_mirror_list_ports_of(netsnmp_mirror_port_list *list, const netsnmp_mirror_switch *self,
                             uint32_t master)
{
    const netsnmp_mirror_port *port;

    for (port = port_after(self, master, 0); port; port = port_after(self, master, port->if_index))
        if (port->number)
            netsnmp_mirror_list_port(list, port);
}

const void     *
netsnmp_mirror_seek_port(netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_mirror_switch *self = query->rows;
    const uint8_t  *pair = netsnmp_btree_seek(self->by_number, NETSNMP_MIRROR_PAIR(*number, 0), NULL);

    if (!pair)
        return NULL;
    *number = netsnmp_mirror_get32(pair);
    return netsnmp_btree_find(self->ports, pair + 4);
}

const void     *
netsnmp_mirror_seek_bridge_port(netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_mirror_switch *self = query->rows;
    const netsnmp_mirror_port *port;

    while ((port = netsnmp_mirror_seek_port(query, number)) != NULL &&
           !netsnmp_mirror_record_of(self->bridges, port->master))
        ++*number;
    return port;
}

const void     *
netsnmp_mirror_seek_first_bridge(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                                 netsnmp_mirror_index *found)
{
    const netsnmp_mirror_switch *self = query->rows;

    if (!netsnmp_mirror_seek_scalar(query, from, found))
        return NULL;
    return netsnmp_mirror_link_at(query->netns, netsnmp_mirror_number_from(self->bridges, 0));
}

const netsnmp_mirror_switch_state *
netsnmp_mirror_switch_state_of(netsnmp_mirror_query *query)
{
    const netsnmp_mirror_switch *self = query->rows;

    return netsnmp_mirror_snapshot(query, &netsnmp_mirror_switch_reader,
                                   netsnmp_mirror_age_since(query, self->changed_at,
                                                            STATE_MAX_AGE));
}
