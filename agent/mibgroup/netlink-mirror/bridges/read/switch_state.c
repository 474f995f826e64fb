#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "netlink-mirror/base/workers.h"
#include "netlink-mirror/kernel/abi.h"
#include "netlink-mirror/kernel/attributes.h"
#include "netlink-mirror/kernel/dump.h"
#include "switch_state.h"

/* Fills a field from the attribute of that type; 0 if it is absent. */
#define TAKE(found, type, field) \
    netsnmp_mirror_attribute_copy((found)->of[type], &(field), sizeof(field))

/*
 * Bridges, bonds and their ports
 */

static uint32_t
master_of(const netsnmp_mirror_attributes *link)
{
    return netsnmp_mirror_job_if_index(netsnmp_mirror_attribute_u32(link->of[IFLA_MASTER]));
}

/* Each gets the kind's own attributes, and those of the link. */
typedef void    parser(const netsnmp_mirror_attributes *data,
                       const netsnmp_mirror_attributes *link, void *record);

static void
parse_bridge(const netsnmp_mirror_attributes *data, const netsnmp_mirror_attributes *link,
             void *record)
{
    netsnmp_mirror_bridge *bridge = record;

    (void) link;
    TAKE(data, ABI_IFLA_BR_ROOT_ID, bridge->root);
    TAKE(data, ABI_IFLA_BR_ROOT_PATH_COST, bridge->root_cost);
    TAKE(data, ABI_IFLA_BR_ROOT_PORT, bridge->root_port);
    TAKE(data, ABI_IFLA_BR_MAX_AGE, bridge->max_age);
    TAKE(data, ABI_IFLA_BR_HELLO_TIME, bridge->hello_time);
    TAKE(data, ABI_IFLA_BR_FORWARD_DELAY, bridge->forward_delay);
    TAKE(data, ABI_IFLA_BR_AGEING_TIME, bridge->ageing_time);
    TAKE(data, ABI_IFLA_BR_PRIORITY, bridge->priority);
    TAKE(data, ABI_IFLA_BR_VLAN_FILTERING, bridge->filters_vlans);
    bridge->runs_stp =
        netsnmp_mirror_attribute_u32(data->of[ABI_IFLA_BR_STP_STATE]) == ABI_BR_KERNEL_STP;
}

static void
parse_bridge_port(const netsnmp_mirror_attributes *data,
                  const netsnmp_mirror_attributes *link, void *record)
{
    netsnmp_mirror_bridge_port *port = record;
    uint16_t        designated_cost;

    port->bridge = master_of(link);
    TAKE(data, ABI_IFLA_BRPORT_NO, port->number);
    TAKE(data, ABI_IFLA_BRPORT_STATE, port->state);
    TAKE(data, ABI_IFLA_BRPORT_PRIORITY, port->priority);
    TAKE(data, ABI_IFLA_BRPORT_COST, port->cost);
    TAKE(data, ABI_IFLA_BRPORT_ROOT_ID, port->designated_root);
    TAKE(data, ABI_IFLA_BRPORT_BRIDGE_ID, port->designated_bridge);
    TAKE(data, ABI_IFLA_BRPORT_DESIGNATED_PORT, port->designated_port);
    TAKE(data, ABI_IFLA_BRPORT_DESIGNATED_COST, designated_cost);
    port->designated_cost = designated_cost;
}

static void
parse_bond(const netsnmp_mirror_attributes *data, const netsnmp_mirror_attributes *link,
           void *record)
{
    netsnmp_mirror_bond *bond = record;
    netsnmp_mirror_attributes active;

    bond->runs_lacp =
        netsnmp_mirror_attribute_u8(data->of[ABI_IFLA_BOND_MODE]) == ABI_BOND_MODE_8023AD;
    TAKE(data, ABI_IFLA_BOND_AD_ACTOR_SYS_PRIO, bond->system_priority);
    bond->has_system = TAKE(data, ABI_IFLA_BOND_AD_ACTOR_SYSTEM, bond->system) != 0;
    if (NETSNMP_MIRROR_IS_ZERO(bond->system))
        TAKE(link, IFLA_ADDRESS, bond->system);
    netsnmp_mirror_split_nest(data->of[ABI_IFLA_BOND_AD_INFO], &active);
    TAKE(&active, ABI_IFLA_BOND_AD_INFO_AGGREGATOR, bond->aggregator);
    TAKE(&active, ABI_IFLA_BOND_AD_INFO_ACTOR_KEY, bond->actor_key);
    TAKE(&active, ABI_IFLA_BOND_AD_INFO_PARTNER_KEY, bond->partner_key);
    TAKE(&active, ABI_IFLA_BOND_AD_INFO_PARTNER_MAC, bond->partner);
}

static void
parse_bond_port(const netsnmp_mirror_attributes *data, const netsnmp_mirror_attributes *link,
                void *record)
{
    netsnmp_mirror_bond_port *port = record;
    uint16_t        partner_state;

    (void) link;
    port->active =
        netsnmp_mirror_attribute_u8(data->of[ABI_IFLA_BOND_SLAVE_STATE]) ==
        ABI_BOND_STATE_ACTIVE &&
        netsnmp_mirror_attribute_u8(data->of[ABI_IFLA_BOND_SLAVE_MII_STATUS]) ==
        ABI_BOND_LINK_UP;
    TAKE(data, ABI_IFLA_BOND_SLAVE_AD_AGGREGATOR_ID, port->aggregator);
    port->has_lacp_state =
        TAKE(data, ABI_IFLA_BOND_SLAVE_AD_ACTOR_OPER_PORT_STATE, port->actor_state) != 0;
    TAKE(data, ABI_IFLA_BOND_SLAVE_AD_PARTNER_OPER_PORT_STATE, partner_state);
    port->partner_state = (uint8_t) partner_state;
}

static int
take_link(const struct nlmsghdr *message, void *context)
{
    netsnmp_mirror_switch_state *state = context;
    /* A link can be two of them: a bond is often a bridge's port. */
    const struct {
        const char     *kind;
        int             kind_type, data_type;
        netsnmp_btree  *tree;
        parser         *parse;
    } roles[] = {
        { "bridge", IFLA_INFO_KIND, IFLA_INFO_DATA, state->bridges, parse_bridge },
        { "bond", IFLA_INFO_KIND, IFLA_INFO_DATA, state->bonds, parse_bond },
        { "bridge", ABI_IFLA_INFO_SLAVE_KIND, ABI_IFLA_INFO_SLAVE_DATA, state->bridge_ports,
          parse_bridge_port },
        { "bond", ABI_IFLA_INFO_SLAVE_KIND, ABI_IFLA_INFO_SLAVE_DATA, state->bond_ports,
          parse_bond_port }
    };
    netsnmp_mirror_attributes link, info, data;
    const struct ifinfomsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &link);
    char            kind[NETSNMP_MIRROR_NAME_SIZE];
    uint32_t        if_index = header ? netsnmp_mirror_job_if_index(header->ifi_index) : 0;
    size_t          i;

    if (!if_index)
        return 0;
    netsnmp_mirror_split_nest(link.of[IFLA_LINKINFO], &info);
    for (i = 0; i < sizeof(roles) / sizeof(roles[0]); i++) {
        void           *record;

        netsnmp_mirror_attribute_text(info.of[roles[i].kind_type], kind, sizeof(kind));
        if (strcmp(kind, roles[i].kind) != 0 || !info.of[roles[i].data_type])
            continue;
        record = netsnmp_btree_insert(roles[i].tree, NETSNMP_MIRROR_KEY32(if_index), NULL);
        if (!record)
            return -ENOMEM;
        netsnmp_mirror_split_nest(info.of[roles[i].data_type], &data);
        roles[i].parse(&data, &link, record);
    }
    return 0;
}

/*
 * The kernel sends only 16 bits of a port's designated cost.  The whole is at most the
 * bridge's own cost, and falls short of it by at most the port's, which has 16 bits.
 */
static void
widen_designated_cost(netsnmp_mirror_bridge_port *port, const netsnmp_mirror_bridge *bridge)
{
    if (bridge->root_cost > UINT16_MAX && port->state != ABI_BR_STATE_DISABLED)
        port->designated_cost =
            bridge->root_cost - (uint16_t) (bridge->root_cost - port->designated_cost);
}

static int
read_links(netsnmp_mirror_switch_state *state)
{
    netsnmp_mirror_bridge_port *port;
    netsnmp_mirror_request request;
    netsnmp_btree_cursor cursor;
    int             rc;

    netsnmp_mirror_request_link(&request, 0, 0);
    rc = netsnmp_mirror_dump_whole(&request, take_link, state, NULL, NULL);

    for (port = netsnmp_btree_seek(state->bridge_ports, NULL, &cursor); port;
         port = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_bridge *bridge = netsnmp_mirror_record_of(state->bridges, port->bridge);

        if (!bridge)
            continue;
        if (bridge->root_port && bridge->root_port == port->number)
            bridge->root_link = netsnmp_mirror_get32(port->key);
        widen_designated_cost(port, bridge);
    }
    return rc;
}

/*
 * VLANs
 */

static int
filters_vlans(const netsnmp_mirror_switch_state *state, uint32_t if_index)
{
    const netsnmp_mirror_bridge *bridge = netsnmp_mirror_record_of(state->bridges, if_index);

    return bridge && bridge->filters_vlans;
}

/* The list repeats one type of attribute; a range takes two of them. */
static int
take_vlan_list(netsnmp_mirror_switch_state *state, const struct nlattr *list,
               netsnmp_mirror_vlan_range *range, uint16_t *pvid)
{
    const struct rtattr *item = list ? (const void *) (list + 1) : NULL;
    int             left = (int) netsnmp_mirror_attribute_size(list);

    /* RTA_NEXT would cast the const away. */
    for (; item && RTA_OK(item, left); left -= (int) RTA_ALIGN(item->rta_len),
         item = (const void *) ((const char *) item + RTA_ALIGN(item->rta_len))) {
        struct abi_bridge_vlan_info info;

        netsnmp_mirror_attribute_copy((const void *) item, &info, sizeof(info));
        if (item->rta_type != ABI_IFLA_BRIDGE_VLAN_INFO || !info.vid ||
            info.vid > NETSNMP_MIRROR_MAX_VLAN)
            continue;
        if (!range->first || range->first > info.vid)
            range->first = info.vid;
        if (info.flags & ABI_BRIDGE_VLAN_INFO_RANGE_BEGIN)
            continue;
        if (info.flags & ABI_BRIDGE_VLAN_INFO_PVID)
            *pvid = info.vid;
        range->untagged = (info.flags & ABI_BRIDGE_VLAN_INFO_UNTAGGED) != 0;
        netsnmp_mirror_put32(range->last, info.vid);
        if (!netsnmp_btree_put(state->vlan_ranges, range))
            return -ENOMEM;
        range->first = 0;
    }
    return 0;
}

static int
take_vlans(const struct nlmsghdr *message, void *context)
{
    netsnmp_mirror_switch_state *state = context;
    netsnmp_mirror_attributes found;
    const struct ifinfomsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    netsnmp_mirror_vlan_range range = { .first = 0 };
    netsnmp_mirror_bridge_port *port;
    uint32_t        if_index = header ? netsnmp_mirror_job_if_index(header->ifi_index) : 0;
    uint32_t        bridge = if_index ? master_of(&found) : 0;
    uint16_t        bridges_own_pvid;

    if (!bridge || !filters_vlans(state, bridge))
        return 0;
    port = netsnmp_mirror_record_of(state->bridge_ports, if_index);
    /* A NIC's driver may add a message of its own, after the bridge's. */
    if (port && port->vlans_read)
        return 0;
    if (port)
        port->vlans_read = 1;
    netsnmp_mirror_put32(range.bridge, bridge);
    netsnmp_mirror_put32(range.link, if_index);
    return take_vlan_list(state, found.of[IFLA_AF_SPEC], &range,
                          port ? &port->pvid : &bridges_own_pvid);
}

static int
some_bridge_filters(const netsnmp_mirror_switch_state *state)
{
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_bridge *bridge = netsnmp_btree_seek(state->bridges, NULL, &cursor);

    while (bridge && !bridge->filters_vlans)
        bridge = netsnmp_btree_next(&cursor);
    return bridge != NULL;
}

/* The kernel does not say when this dump was disturbed. */
static int
some_port_was_skipped(void *context)
{
    const netsnmp_mirror_switch_state *state = context;
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_bridge_port *port =
        netsnmp_btree_seek(state->bridge_ports, NULL, &cursor);

    while (port && (port->vlans_read || !filters_vlans(state, port->bridge)))
        port = netsnmp_btree_next(&cursor);
    return port != NULL;
}

/* Unites the ranges of each bridge. */
static int
list_vlans(netsnmp_mirror_switch_state *state)
{
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_vlan_range *range =
        netsnmp_btree_seek(state->vlan_ranges, NULL, &cursor);

    while (range) {
        uint8_t         present[NETSNMP_MIRROR_MAX_VLAN + 1] = { 0 };
        netsnmp_mirror_bridge_vlan key;
        uint32_t        vlan;

        memcpy(key.bridge, range->bridge, sizeof(key.bridge));
        for (; range && memcmp(key.bridge, range->bridge, sizeof(key.bridge)) == 0;
             range = netsnmp_btree_next(&cursor))
            for (vlan = netsnmp_mirror_get32(range->last); vlan >= range->first; vlan--)
                present[vlan] = 1;
        for (vlan = 1; vlan <= NETSNMP_MIRROR_MAX_VLAN; vlan++) {
            netsnmp_mirror_put32(key.vlan, vlan);
            if (present[vlan] && !netsnmp_btree_insert(state->vlans, &key, NULL))
                return -ENOMEM;
        }
    }
    return 0;
}

static int
read_vlans(netsnmp_mirror_switch_state *state)
{
    const uint32_t  mask = ABI_RTEXT_FILTER_BRVLAN_COMPRESSED;
    netsnmp_mirror_request request;
    struct ifinfomsg *header =
        netsnmp_mirror_request_begin(&request, RTM_GETLINK, 1, sizeof(*header));
    int             rc;

    header->ifi_family = AF_BRIDGE;
    netsnmp_mirror_request_put(&request, IFLA_EXT_MASK, &mask, sizeof(mask));
    rc = netsnmp_mirror_dump_whole(&request, take_vlans, state, some_port_was_skipped, state);
    return rc == 0 ? list_vlans(state) : rc;
}

/*
 * The reader
 */

static void
free_state(void *contents)
{
    netsnmp_mirror_switch_state *state = contents;

    if (!state)
        return;
    netsnmp_btree_free(state->bridges);
    netsnmp_btree_free(state->bridge_ports);
    netsnmp_btree_free(state->bonds);
    netsnmp_btree_free(state->bond_ports);
    netsnmp_btree_free(state->vlan_ranges);
    netsnmp_btree_free(state->vlans);
    free(state);
}

static int
read_state(const netsnmp_mirror_reader *reader, void **contents)
{
    netsnmp_mirror_switch_state *state = calloc(1, sizeof(*state));
    int             rc;

    (void) reader;
    *contents = state;
    if (!state)
        return -ENOMEM;
    state->read_at = netsnmp_mirror_now();
    state->bridges = netsnmp_btree_create(sizeof(netsnmp_mirror_bridge), 4);
    state->bridge_ports = netsnmp_btree_create(sizeof(netsnmp_mirror_bridge_port), 4);
    state->bonds = netsnmp_btree_create(sizeof(netsnmp_mirror_bond), 4);
    state->bond_ports = netsnmp_btree_create(sizeof(netsnmp_mirror_bond_port), 4);
    state->vlan_ranges = netsnmp_btree_create(sizeof(netsnmp_mirror_vlan_range),
                                              offsetof(netsnmp_mirror_vlan_range, first));
    state->vlans = netsnmp_btree_create(sizeof(netsnmp_mirror_bridge_vlan),
                                        sizeof(netsnmp_mirror_bridge_vlan));
    if (!state->bridges || !state->bridge_ports || !state->bonds || !state->bond_ports ||
        !state->vlan_ranges || !state->vlans)
        return -ENOMEM;

    rc = read_links(state);
    return rc == 0 && some_bridge_filters(state) ? read_vlans(state) : rc;
}

const netsnmp_mirror_reader netsnmp_mirror_switch_reader = {
    .name = "bridges and bonds",
    .read = read_state,
    .free = free_state
};
