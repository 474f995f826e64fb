/*
 * Q-BRIDGE-MIB, bar its forwarding tables.  Bridges that filter share the VLANs up
 * to 4094.  Each other bridge is one VLAN of local scope, with all its ports.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "switch_ports.h"
#include "tables.h"

enum {
    COLUMN_VERSION = 1,
    COLUMN_MAX_VLAN_ID,
    COLUMN_MAX_VLANS,
    COLUMN_NUM_VLANS,
    COLUMN_GVRP_STATUS
};
#define VERSION_1 1
#define GVRP_DISABLED 2

enum { COLUMN_NUM_DELETES = 1, COLUMN_NEXT_FREE_LOCAL_VLAN = 4 };
#define NONE_CAN_BE_CREATED 0

enum { COLUMN_FDB_ID = 3, COLUMN_CURRENT_EGRESS, COLUMN_CURRENT_UNTAGGED, COLUMN_STATUS };
#define STATUS_PERMANENT 2

enum {
    COLUMN_NAME = 1,
    COLUMN_STATIC_EGRESS,
    COLUMN_FORBIDDEN,
    COLUMN_STATIC_UNTAGGED,
    COLUMN_ROW_STATUS
};

enum { COLUMN_PVID = 1, COLUMN_FRAME_TYPES, COLUMN_INGRESS_FILTERING, COLUMN_PORT_GVRP_STATUS };
enum { ADMIT_ALL = 1, ADMIT_ONLY_TAGGED };

typedef struct vlan_row {
    const netsnmp_mirror_switch_state *state;
    uint32_t        id;
} vlan_row;

/* The first VLAN with this index or a higher one; 0 if there is none. */
static uint32_t
vlan_from(const netsnmp_mirror_switch *self, const netsnmp_mirror_switch_state *state,
          uint32_t least)
{
    netsnmp_mirror_bridge_vlan key = { .bridge = { 0 } };
    const netsnmp_mirror_bridge_vlan *vlan;
    netsnmp_btree_cursor cursor;
    uint32_t        if_index =
        least > NETSNMP_MIRROR_LOCAL_VLANS ? least - NETSNMP_MIRROR_LOCAL_VLANS : 0;

    netsnmp_mirror_put32(key.vlan, least);
    for (vlan = netsnmp_btree_seek(state->vlans, &key, &cursor); vlan;
         vlan = netsnmp_btree_next(&cursor))
        if (netsnmp_mirror_record_of(self->bridges, netsnmp_mirror_get32(vlan->bridge)))
            return netsnmp_mirror_get32(vlan->vlan);
    for (; (if_index = netsnmp_mirror_number_from(self->bridges, if_index)) != 0; if_index++) {
        const netsnmp_mirror_bridge *bridge = netsnmp_mirror_record_of(state->bridges, if_index);

        if (bridge && !bridge->filters_vlans)
            return NETSNMP_MIRROR_LOCAL_VLANS + if_index;
    }
    return 0;
}

/* The kernel counts no deletions, so each state is compared with the last that was shown. */
typedef struct vlan_history {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *vlans;
    uint64_t        read_at, changed_at;        /* of that state, and of the switch then */
    uint32_t        deletes;
} vlan_history;

static const netsnmp_mirror_follower_type history_type = {
    .size = sizeof(vlan_history),
    .trees = { { offsetof(vlan_history, vlans), 4, 4 } }
};

/* The history up to this state.  With NULL the query waits or has failed. */
static const vlan_history *
record_vlans(netsnmp_mirror_query *query, const netsnmp_mirror_switch_state *state)
{
    const netsnmp_mirror_switch *self = query->rows;
    vlan_history   *history = netsnmp_mirror_follow(query->netns, &history_type, NULL);
    uint32_t        old, current;

    query->failed |= !history;
    if (!history || !state)
        return NULL;
    if (history->read_at == state->read_at && history->changed_at == self->changed_at)
        return history;
    history->read_at = state->read_at;
    history->changed_at = self->changed_at;
    current = vlan_from(self, state, 0);
    old = netsnmp_mirror_number_from(history->vlans, 0);
    while (old || current) {
        int             gone = old && (!current || old < current);
        uint32_t        id = gone ? old : current;

        history->deletes += gone;
        netsnmp_mirror_include(history, history->vlans, NETSNMP_MIRROR_KEY32(id), !gone);
        old = netsnmp_mirror_number_from(history->vlans, id + 1);
        if (!gone)
            current = vlan_from(self, state, id + 1);
    }
    return history;
}

/* Seeks past a port's other ranges, since a trunk may have thousands. */
static void
list_members(netsnmp_mirror_port_list *list, const netsnmp_mirror_switch *self,
             const vlan_row *row, uint32_t bridge, int only_untagged)
{
    netsnmp_mirror_vlan_range key = { .first = 0 };
    const netsnmp_mirror_vlan_range *range;

    netsnmp_mirror_put32(key.bridge, bridge);
    netsnmp_mirror_put32(key.last, row->id);
    while ((range = netsnmp_btree_seek(row->state->vlan_ranges, &key, NULL)) != NULL &&
           netsnmp_mirror_get32(range->bridge) == bridge) {
        uint32_t        if_index = netsnmp_mirror_get32(range->link);
        int             reaches = netsnmp_mirror_get32(range->last) >= row->id;
        const netsnmp_mirror_port *port;

        if (reaches && range->first <= row->id && (range->untagged || !only_untagged) &&
            (port = netsnmp_mirror_port_of(self, bridge, if_index)) != NULL)
            netsnmp_mirror_list_port(list, port);
        netsnmp_mirror_put32(key.link, if_index + reaches);
    }
}

static int
set_members(const netsnmp_mirror_switch *self, const vlan_row *row, int only_untagged,
            netsnmp_variable_list *var)
{
    netsnmp_mirror_bridge_vlan key = { .bridge = { 0 } };
    const netsnmp_mirror_bridge_vlan *vlan;
    netsnmp_mirror_port_list list;
    netsnmp_btree_cursor cursor;

    list.size = 0;
    if (row->id > NETSNMP_MIRROR_LOCAL_VLANS)
        netsnmp_mirror_list_ports_of(&list, self, row->id - NETSNMP_MIRROR_LOCAL_VLANS);
    netsnmp_mirror_put32(key.vlan, row->id);
    for (vlan = netsnmp_btree_seek(row->state->vlans, &key, &cursor);
         vlan && netsnmp_mirror_get32(vlan->vlan) == row->id; vlan = netsnmp_btree_next(&cursor))
        if (netsnmp_mirror_record_of(self->bridges, netsnmp_mirror_get32(vlan->bridge)))
            list_members(&list, self, row, netsnmp_mirror_get32(vlan->bridge), only_untagged);
    return netsnmp_mirror_set_string(var, list.bits, list.size);
}

static int
get_base(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_switch_state *state;
    uint32_t        id = 0, count = 0;

    (void) row;
    switch (column) {
    case COLUMN_VERSION:
        return netsnmp_mirror_set_integer(var, VERSION_1);
    case COLUMN_MAX_VLAN_ID:
        return netsnmp_mirror_set_integer(var, NETSNMP_MIRROR_MAX_VLAN);
    case COLUMN_MAX_VLANS:
        return netsnmp_mirror_set_gauge(var, NETSNMP_MIRROR_MAX_VLAN);
    case COLUMN_NUM_VLANS:
        /* The MIB counts 802.1Q's, which those of local scope are not. */
        state = netsnmp_mirror_switch_state_of(query);
        while (state && (id = vlan_from(query->rows, state, id + 1)) != 0 &&
               id <= NETSNMP_MIRROR_MAX_VLAN)
            count++;
        return netsnmp_mirror_set_gauge(var, count);
    default:
        return netsnmp_mirror_set_integer(var, GVRP_DISABLED);
    }
}

static int
get_vlan_group(netsnmp_mirror_query *query, const void *row, oid column,
               netsnmp_variable_list *var)
{
    const vlan_history *history;

    (void) row;
    if (column == COLUMN_NEXT_FREE_LOCAL_VLAN)
        return netsnmp_mirror_set_integer(var, NONE_CAN_BE_CREATED);
    history = record_vlans(query, netsnmp_mirror_switch_state_of(query));
    if (!history)
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_counter(var, history->deletes);
}

static const void *
seek_static(netsnmp_mirror_query *query, uint32_t *id)
{
    const netsnmp_mirror_switch *self = query->rows;
    vlan_row        row;

    if (!netsnmp_btree_size(self->bridges))
        return NULL;
    row.state = netsnmp_mirror_switch_state_of(query);
    *id = row.id = record_vlans(query, row.state) ? vlan_from(self, row.state, *id) : 0;
    return row.id ? NETSNMP_MIRROR_KEEP_ROW(query, row) : NULL;
}

/* Rows stand under a time mark of 0 alone, so that a walk meets each once. */
static const void *
seek_current(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
             netsnmp_mirror_index *found)
{
    uint32_t        id = from->length > 1 ? (uint32_t) from->id[1] : 0;
    const vlan_row *row;

    if ((from->length && from->id[0]) || (from->length > 2 && ++id == 0))
        return NULL;
    row = seek_static(query, &id);
    found->length = 2;
    found->id[0] = 0;
    found->id[1] = id;
    return row;
}

static int
get_current(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    switch (column) {
    case COLUMN_FDB_ID:
        return netsnmp_mirror_set_gauge(var, ((const vlan_row *) row)->id);
    case COLUMN_STATUS:
        return netsnmp_mirror_set_integer(var, STATUS_PERMANENT);
    default:
        return set_members(query->rows, row, column == COLUMN_CURRENT_UNTAGGED, var);
    }
}

static int
get_static(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    uint32_t        id = ((const vlan_row *) row)->id;
    const char     *name = "";

    switch (column) {
    case COLUMN_NAME:
        if (id > NETSNMP_MIRROR_LOCAL_VLANS)
            name = netsnmp_mirror_link_at(query->netns, id - NETSNMP_MIRROR_LOCAL_VLANS)->name;
        return netsnmp_mirror_set_text(var, name);
    case COLUMN_FORBIDDEN:
        return netsnmp_mirror_set_string(var, NULL, 0);
    case COLUMN_ROW_STATUS:
        return netsnmp_mirror_set_integer(var, RS_ACTIVE);
    default:
        return set_members(query->rows, row, column == COLUMN_STATIC_UNTAGGED, var);
    }
}

static int
get_port(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_port *port = row;
    const netsnmp_mirror_switch_state *state = netsnmp_mirror_switch_state_of(query);
    const netsnmp_mirror_bridge *bridge =
        state ? netsnmp_mirror_record_of(state->bridges, port->master) : NULL;
    const netsnmp_mirror_bridge_port *read =
        bridge ? netsnmp_mirror_record_of(state->bridge_ports, port->if_index) : NULL;
    uint32_t        pvid;

    if (!read || (bridge->filters_vlans && (!read->vlans_read || read->bridge != port->master)))
        return SNMP_NOSUCHINSTANCE;
    pvid = bridge->filters_vlans ? read->pvid : NETSNMP_MIRROR_LOCAL_VLANS + port->master;
    switch (column) {
    case COLUMN_PVID:
        if (!pvid)
            return SNMP_NOSUCHINSTANCE;
        return netsnmp_mirror_set_gauge(var, pvid);
    case COLUMN_FRAME_TYPES:
        return netsnmp_mirror_set_integer(var, pvid ? ADMIT_ALL : ADMIT_ONLY_TAGGED);
    case COLUMN_INGRESS_FILTERING:
        return netsnmp_mirror_set_truth(var, bridge->filters_vlans);
    default:
        return netsnmp_mirror_set_integer(var, GVRP_DISABLED);
    }
}

const netsnmp_mirror_table netsnmp_mirror_vlan_tables[] = {
    { .name = "dot1qBase", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_Q_BRIDGE_OBJECTS, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_VERSION, COLUMN_GVRP_STATUS),
      .seek = netsnmp_mirror_seek_first_bridge, .get_column = get_base },
    { .name = "dot1qVlan", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_Q_BRIDGE_OBJECTS, 4),
      .columns = NETSNMP_MIRROR_COLUMN(COLUMN_NUM_DELETES) |
          NETSNMP_MIRROR_COLUMN(COLUMN_NEXT_FREE_LOCAL_VLAN),
      .seek = netsnmp_mirror_seek_first_bridge, .get_column = get_vlan_group },
    { .name = "dot1qVlanCurrentTable", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_Q_BRIDGE_OBJECTS, 4, 2, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_FDB_ID, COLUMN_STATUS),
      .seek = seek_current, .get_column = get_current },
    { .name = "dot1qVlanStaticTable", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_Q_BRIDGE_OBJECTS, 4, 3, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_NAME, COLUMN_ROW_STATUS),
      .seek_number = seek_static, .get_column = get_static },
    { .name = "dot1qPortVlanTable", NETSNMP_MIRROR_OF_SWITCH,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_Q_BRIDGE_OBJECTS, 4, 5, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PVID, COLUMN_PORT_GVRP_STATUS),
      .seek_number = netsnmp_mirror_seek_bridge_port, .get_column = get_port },
    { .name = NULL }
};
