/*
 * IEEE8023-LAG-MIB: a bond is an aggregator.  The kernel may sort a bond's ports
 * into several, but uses and describes only the active one.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "switch_ports.h"
#include "tables.h"

#define LAG_OBJECTS 1, 2, 840, 10006, 300, 43, 1

enum {
    COLUMN_MAC_ADDRESS = 2,
    COLUMN_SYSTEM_PRIORITY,
    COLUMN_SYSTEM_ID,
    COLUMN_AGGREGATE,
    COLUMN_ACTOR_KEY = 7,
    COLUMN_PARTNER_ID,
    COLUMN_PARTNER_KEY = 10
};

#define COLUMN_PORTS 1

enum {
    COLUMN_PORT_SYSTEM_PRIORITY = 2,
    COLUMN_PORT_SYSTEM_ID,
    COLUMN_PORT_ACTOR_KEY = 5,
    COLUMN_PORT_PARTNER_ID = 9,
    COLUMN_PORT_PARTNER_KEY = 11,
    COLUMN_SELECTED,
    COLUMN_ATTACHED,
    COLUMN_ACTOR_STATE = 21,
    COLUMN_PARTNER_STATE = 23,
    COLUMN_PORT_AGGREGATE
};

#define LACP_AGGREGATION 0x04
/* The kernel aggregates only such links, and says so in its key. */
#define KEY_FULL_DUPLEX 0x01

/* SNMP counts an octet's bits from the other end than LACP does. */
static int
set_lacp_state(netsnmp_variable_list *var, unsigned state)
{
    uint8_t         bits = 0;
    int             i;

    for (i = 0; i < 8; i++)
        if (state & 1U << i)
            bits |= 0x80 >> i;
    return netsnmp_mirror_set_string(var, &bits, 1);
}

static const void *
seek_bond(netsnmp_mirror_query *query, uint32_t *if_index)
{
    const netsnmp_mirror_switch *self = query->rows;

    *if_index = netsnmp_mirror_number_from(self->bonds, *if_index);
    return netsnmp_mirror_link_at(query->netns, *if_index);
}

static int
get_lacp(const netsnmp_mirror_bond *bond, oid column, netsnmp_variable_list *var)
{
    if (!(column <= COLUMN_SYSTEM_ID ? bond->has_system : bond->aggregator))
        return SNMP_NOSUCHINSTANCE;
    switch (column) {
    case COLUMN_SYSTEM_PRIORITY:
        return netsnmp_mirror_set_integer(var, bond->system_priority);
    case COLUMN_SYSTEM_ID:
        return netsnmp_mirror_set_string(var, bond->system, sizeof(bond->system));
    case COLUMN_AGGREGATE:
        return netsnmp_mirror_set_truth(var, bond->actor_key & KEY_FULL_DUPLEX);
    case COLUMN_ACTOR_KEY:
        return netsnmp_mirror_set_integer(var, bond->actor_key);
    case COLUMN_PARTNER_ID:
        return netsnmp_mirror_set_string(var, bond->partner, sizeof(bond->partner));
    default:
        return netsnmp_mirror_set_integer(var, bond->partner_key);
    }
}

static int
get_aggregator(netsnmp_mirror_query *query, const void *row, oid column,
               netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;
    const netsnmp_mirror_switch_state *state;
    const netsnmp_mirror_bond *bond;

    if (column == COLUMN_MAC_ADDRESS)
        return netsnmp_mirror_set_string(var, link->hardware_address,
                                         sizeof(link->hardware_address));
    state = netsnmp_mirror_switch_state_of(query);
    bond = state ? netsnmp_mirror_record_of(state->bonds, link->if_index) : NULL;
    if (!bond)
        return SNMP_NOSUCHINSTANCE;
    if (column == COLUMN_AGGREGATE && !bond->runs_lacp)
        return netsnmp_mirror_set_truth(var, 1);
    return get_lacp(bond, column, var);
}

static int
get_port_list(netsnmp_mirror_query *query, const void *row, oid column,
              netsnmp_variable_list *var)
{
    netsnmp_mirror_port_list list;

    (void) column;
    list.size = 0;
    netsnmp_mirror_list_ports_of(&list, query->rows, ((const netsnmp_mirror_link *) row)->if_index);
    return netsnmp_mirror_set_string(var, list.bits, list.size);
}

static const void *
seek_port(netsnmp_mirror_query *query, uint32_t *if_index)
{
    const netsnmp_mirror_switch *self = query->rows;
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_port *port = !netsnmp_btree_size(self->bonds) ? NULL :
        netsnmp_btree_seek(self->ports, NETSNMP_MIRROR_KEY32(*if_index), &cursor);

    while (port && !netsnmp_mirror_record_of(self->bonds, port->master))
        port = netsnmp_btree_next(&cursor);
    if (port)
        *if_index = port->if_index;
    return port;
}

static int
get_port(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_port *port = row;
    const netsnmp_mirror_switch_state *state;
    const netsnmp_mirror_bond *bond;
    const netsnmp_mirror_bond_port *read;
    int             attached;

    if (column == COLUMN_SELECTED)
        return netsnmp_mirror_set_integer(var, port->master);
    state = netsnmp_mirror_switch_state_of(query);
    bond = state ? netsnmp_mirror_record_of(state->bonds, port->master) : NULL;
    read = bond ? netsnmp_mirror_record_of(state->bond_ports, port->if_index) : NULL;
    if (!read || (column >= COLUMN_ACTOR_STATE && !read->has_lacp_state))
        return SNMP_NOSUCHINSTANCE;
    attached = read->active &&
        (!bond->runs_lacp || (bond->aggregator && read->aggregator == bond->aggregator));
    if (!attached && column >= COLUMN_PORT_ACTOR_KEY && column <= COLUMN_PORT_PARTNER_KEY)
        return SNMP_NOSUCHINSTANCE;

    switch (column) {
    case COLUMN_PORT_SYSTEM_PRIORITY:
        return get_lacp(bond, COLUMN_SYSTEM_PRIORITY, var);
    case COLUMN_PORT_SYSTEM_ID:
        return get_lacp(bond, COLUMN_SYSTEM_ID, var);
    case COLUMN_PORT_ACTOR_KEY:
        return get_lacp(bond, COLUMN_ACTOR_KEY, var);
    case COLUMN_PORT_PARTNER_ID:
        return get_lacp(bond, COLUMN_PARTNER_ID, var);
    case COLUMN_PORT_PARTNER_KEY:
        return get_lacp(bond, COLUMN_PARTNER_KEY, var);
    case COLUMN_ATTACHED:
        return netsnmp_mirror_set_integer(var, attached ? port->master : 0);
    case COLUMN_ACTOR_STATE:
        return set_lacp_state(var, read->actor_state);
    case COLUMN_PARTNER_STATE:
        return set_lacp_state(var, read->partner_state);
    default:
        return netsnmp_mirror_set_truth(var, read->actor_state & LACP_AGGREGATION);
    }
}

const netsnmp_mirror_table netsnmp_mirror_lag_tables[] = {
    { .name = "dot3adAggTable", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(LAG_OBJECTS, 1, 1, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_MAC_ADDRESS, COLUMN_AGGREGATE) |
          NETSNMP_MIRROR_COLUMNS(COLUMN_ACTOR_KEY, COLUMN_PARTNER_ID) |
          NETSNMP_MIRROR_COLUMN(COLUMN_PARTNER_KEY),
      .seek_number = seek_bond, .get_column = get_aggregator },
    { .name = "dot3adAggPortListTable", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(LAG_OBJECTS, 1, 2, 1),
      .columns = NETSNMP_MIRROR_COLUMN(COLUMN_PORTS),
      .seek_number = seek_bond, .get_column = get_port_list },
    { .name = "dot3adAggPortTable", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(LAG_OBJECTS, 2, 1, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PORT_SYSTEM_PRIORITY, COLUMN_PORT_SYSTEM_ID) |
          NETSNMP_MIRROR_COLUMN(COLUMN_PORT_ACTOR_KEY) |
          NETSNMP_MIRROR_COLUMN(COLUMN_PORT_PARTNER_ID) |
          NETSNMP_MIRROR_COLUMNS(COLUMN_PORT_PARTNER_KEY, COLUMN_ATTACHED) |
          NETSNMP_MIRROR_COLUMN(COLUMN_ACTOR_STATE) |
          NETSNMP_MIRROR_COLUMNS(COLUMN_PARTNER_STATE, COLUMN_PORT_AGGREGATE),
      .seek_number = seek_port, .get_column = get_port },
    { .name = NULL }
};
