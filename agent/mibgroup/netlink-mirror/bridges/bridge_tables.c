/* BRIDGE-MIB, bar its forwarding table.  The scalars describe the first bridge. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>

#include "switch_ports.h"
#include "tables.h"

enum { COLUMN_BRIDGE_ADDRESS = 1, COLUMN_NUM_PORTS, COLUMN_BASE_TYPE };
#define TRANSPARENT_ONLY 2

enum { COLUMN_PORT = 1, COLUMN_PORT_IF_INDEX, COLUMN_PORT_CIRCUIT };

enum {
    COLUMN_PROTOCOL = 1,
    COLUMN_PRIORITY,
    COLUMN_ROOT = 5,
    COLUMN_ROOT_COST,
    COLUMN_ROOT_PORT,
    COLUMN_MAX_AGE,
    COLUMN_HELLO_TIME,
    COLUMN_FORWARD_DELAY = 11,
    COLUMN_BRIDGE_MAX_AGE,
    COLUMN_BRIDGE_HELLO_TIME,
    COLUMN_BRIDGE_FORWARD_DELAY
};
enum { PROTOCOL_UNKNOWN = 1, PROTOCOL_IEEE8021D = 3 };

enum {
    COLUMN_PORT_PRIORITY = 2,
    COLUMN_PORT_STATE,
    COLUMN_PORT_ENABLE,
    COLUMN_PATH_COST,
    COLUMN_DESIGNATED_ROOT,
    COLUMN_DESIGNATED_COST,
    COLUMN_DESIGNATED_BRIDGE,
    COLUMN_DESIGNATED_PORT,
    COLUMN_PATH_COST32 = 11
};
enum { DISABLED = 1, BLOCKING, LISTENING, LEARNING, FORWARDING, BROKEN };
enum { PORT_ENABLED = 1, PORT_DISABLED };

#define COLUMN_AGING_TIME 2

static int
get_base(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_switch *self = query->rows;
    const netsnmp_mirror_link *link = row;

    switch (column) {
    case COLUMN_BRIDGE_ADDRESS:
        return netsnmp_mirror_set_string(var, link->hardware_address,
                                         sizeof(link->hardware_address));
    case COLUMN_NUM_PORTS:
        return netsnmp_mirror_set_integer(var, (long) netsnmp_btree_size(self->by_number));
    default:
        return netsnmp_mirror_set_integer(var, TRANSPARENT_ONLY);
    }
}

static int
get_base_port(netsnmp_mirror_query *query, const void *row, oid column,
              netsnmp_variable_list *var)
{
    const netsnmp_mirror_port *port = row;

    (void) query;
    if (column == COLUMN_PORT_CIRCUIT)
        return netsnmp_mirror_set_null_oid(var);
    return netsnmp_mirror_set_integer(var, column == COLUMN_PORT ? port->number : port->if_index);
}

static const netsnmp_mirror_bridge *
bridge_of(netsnmp_mirror_query *query, const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_switch_state *state = netsnmp_mirror_switch_state_of(query);

    return state ? netsnmp_mirror_record_of(state->bridges, link->if_index) : NULL;
}

static int
get_stp(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;
    const netsnmp_mirror_bridge *bridge = bridge_of(query, link);
    const netsnmp_mirror_port *root_port;

    /* The kernel tells only the times in use, which are the root's. */
    if (!bridge || (column >= COLUMN_BRIDGE_MAX_AGE && bridge->root_port))
        return SNMP_NOSUCHINSTANCE;
    switch (column) {
    case COLUMN_PROTOCOL:
        return netsnmp_mirror_set_integer(var, bridge->runs_stp ?
                                          PROTOCOL_IEEE8021D : PROTOCOL_UNKNOWN);
    case COLUMN_PRIORITY:
        return netsnmp_mirror_set_integer(var, bridge->priority);
    case COLUMN_ROOT:
        return netsnmp_mirror_set_string(var, bridge->root, sizeof(bridge->root));
    case COLUMN_ROOT_COST:
        return netsnmp_mirror_set_integer(var, bridge->root_cost);
    case COLUMN_ROOT_PORT:
        root_port = netsnmp_mirror_port_of(query->rows, link->if_index, bridge->root_link);
        if (bridge->root_port && !root_port)
            return SNMP_NOSUCHINSTANCE;
        return netsnmp_mirror_set_integer(var, root_port ? root_port->number : 0);
    case COLUMN_MAX_AGE:
    case COLUMN_BRIDGE_MAX_AGE:
        return netsnmp_mirror_set_integer(var, bridge->max_age);
    case COLUMN_HELLO_TIME:
    case COLUMN_BRIDGE_HELLO_TIME:
        return netsnmp_mirror_set_integer(var, bridge->hello_time);
    default:
        return netsnmp_mirror_set_integer(var, bridge->forward_delay);
    }
}

static int
get_stp_port(netsnmp_mirror_query *query, const void *row, oid column,
             netsnmp_variable_list *var)
{
    /* In the order of BR_STATE_*. */
    static const uint8_t states[] = { DISABLED, LISTENING, LEARNING, FORWARDING, BLOCKING };
    const netsnmp_mirror_port *port = row;
    const netsnmp_mirror_link *link = netsnmp_mirror_link_at(query->netns, port->if_index);
    const netsnmp_mirror_switch_state *state = netsnmp_mirror_switch_state_of(query);
    const netsnmp_mirror_bridge_port *read =
        state ? netsnmp_mirror_record_of(state->bridge_ports, port->if_index) : NULL;
    uint16_t        port_id;

    if (!read)
        return SNMP_NOSUCHINSTANCE;
    switch (column) {
    case COLUMN_PORT:
        return netsnmp_mirror_set_integer(var, port->number);
    case COLUMN_PORT_PRIORITY:
        /* The kernel's has six bits, at the top of the port ID's first octet. */
        return netsnmp_mirror_set_integer(var, read->priority << 2);
    case COLUMN_PORT_STATE:
        return netsnmp_mirror_set_integer(var, read->state < sizeof(states) ?
                                          states[read->state] : BROKEN);
    case COLUMN_PORT_ENABLE:
        return netsnmp_mirror_set_integer(var, link->flags & IFF_UP ?
                                          PORT_ENABLED : PORT_DISABLED);
    case COLUMN_PATH_COST:
        return netsnmp_mirror_set_integer(var, SNMP_MIN(read->cost, UINT16_MAX));
    case COLUMN_DESIGNATED_ROOT:
        return netsnmp_mirror_set_string(var, read->designated_root,
                                         sizeof(read->designated_root));
    case COLUMN_DESIGNATED_COST:
        return netsnmp_mirror_set_integer(var, read->designated_cost);
    case COLUMN_DESIGNATED_BRIDGE:
        return netsnmp_mirror_set_string(var, read->designated_bridge,
                                         sizeof(read->designated_bridge));
    case COLUMN_DESIGNATED_PORT:
        port_id = htons(read->designated_port);
        return netsnmp_mirror_set_string(var, &port_id, sizeof(port_id));
    default:
        return netsnmp_mirror_set_integer(var, read->cost);
    }
}

static int
get_aging_time(netsnmp_mirror_query *query, const void *row, oid column,
               netsnmp_variable_list *var)
{
    const netsnmp_mirror_bridge *bridge = bridge_of(query, row);

    (void) column;
    if (!bridge)
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_integer(var, bridge->ageing_time / 100);
}

const netsnmp_mirror_table netsnmp_mirror_bridge_tables[] = {
    { .name = "dot1dBase", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_BRIDGE_MIB, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_BRIDGE_ADDRESS, COLUMN_BASE_TYPE),
      .seek = netsnmp_mirror_seek_first_bridge, .get_column = get_base },
    /* With the ports of bonds, since pollers look up the bits of a bond's port list here. */
    { .name = "dot1dBasePortTable", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_BRIDGE_MIB, 1, 4, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PORT, COLUMN_PORT_CIRCUIT),
      .seek_number = netsnmp_mirror_seek_port, .get_column = get_base_port },
    { .name = "dot1dStp", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_BRIDGE_MIB, 2),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PROTOCOL, COLUMN_PRIORITY) |
          NETSNMP_MIRROR_COLUMNS(COLUMN_ROOT, COLUMN_HELLO_TIME) |
          NETSNMP_MIRROR_COLUMNS(COLUMN_FORWARD_DELAY, COLUMN_BRIDGE_FORWARD_DELAY),
      .seek = netsnmp_mirror_seek_first_bridge, .get_column = get_stp },
    { .name = "dot1dStpPortTable", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_BRIDGE_MIB, 2, 15, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PORT, COLUMN_DESIGNATED_PORT) |
          NETSNMP_MIRROR_COLUMN(COLUMN_PATH_COST32),
      .seek_number = netsnmp_mirror_seek_bridge_port, .get_column = get_stp_port },
    { .name = "dot1dTpAgingTime", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_BRIDGE_MIB, 4),
      .columns = NETSNMP_MIRROR_COLUMN(COLUMN_AGING_TIME),
      .seek = netsnmp_mirror_seek_first_bridge, .get_column = get_aging_time },
    { .name = NULL }
};
