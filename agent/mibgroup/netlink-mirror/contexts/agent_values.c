#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/index/if_rows.h"
#include "agent_values.h"

/* Of four groups.  No two have the same number, so one function serves them. */
enum {
    IF_NUMBER = 1,
    IF_STATS_TABLE_LAST_CHANGE = 2,
    IF_TABLE_LAST_CHANGE = 5,
    IPV4_INTERFACE_TABLE_LAST_CHANGE = 27,
    IPV6_INTERFACE_TABLE_LAST_CHANGE = 29,
    ADDRESS_SPIN_LOCK = 33
};

static const oid interfaces[] = { SNMP_OID_MIB2, 2 };
static const oid if_mib_objects[] = { SNMP_OID_MIB2, 31, 1 };
static const oid ip[] = { SNMP_OID_MIB2, 4 };
static const oid traffic_stats[] = { SNMP_OID_MIB2, 4, 31 };

typedef struct agent_values {
    netsnmp_mirror_follower follower;
    int32_t         spin_lock;
    /* When a link last came or went, and got its first or lost its last address. */
    uint32_t        links_changed, addressed_changed[NETSNMP_MIRROR_IPV6 + 1];
} agent_values;

static int
open_values(void *follower)
{
    ((agent_values *) follower)->spin_lock = (int32_t) (netsnmp_random() & INT32_MAX);
    return 0;
}

static void
link_changed(void *follower, const void *before, void *after)
{
    agent_values   *self = follower;

    if (!before || !after)
        self->links_changed = netsnmp_mirror_stamp(self->follower.netns, NETSNMP_MIRROR_LINKS);
}

static void
address_changed(void *follower, const void *before, void *after)
{
    agent_values   *self = follower;
    netsnmp_mirror_netns *netns = self->follower.netns;
    const netsnmp_mirror_address *address = before ? before : after, *other;
    netsnmp_mirror_address key;
    netsnmp_btree_cursor cursor;

    if (before && after)
        return;
    memset(&key, 0, sizeof(key));
    netsnmp_mirror_put32(key.link_key, address->if_index);
    key.family = address->family;
    other = netsnmp_mirror_first(&netns->addresses, &key, &cursor);
    if (other == address)
        other = netsnmp_mirror_next(&netns->addresses, &cursor);
    if (!other || other->if_index != address->if_index || other->family != address->family)
        self->addressed_changed[address->family] =
            netsnmp_mirror_stamp(netns, NETSNMP_MIRROR_ADDRESSES);
}

const netsnmp_mirror_follower_type netsnmp_mirror_agent_values = {
    .size = sizeof(agent_values),
    .open = open_values,
    .link_changed = link_changed,
    .address_changed = address_changed
};

static int
get_value(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const agent_values *values = query->rows;

    (void) row;
    switch (column) {
    case IF_NUMBER:
        return netsnmp_mirror_set_integer(var, (long) netsnmp_btree_size(
            netsnmp_mirror_interfaces_of(query->netns)->rows));
    case ADDRESS_SPIN_LOCK:
        return netsnmp_mirror_set_integer(var, values->spin_lock);
    case IF_TABLE_LAST_CHANGE:
    case IF_STATS_TABLE_LAST_CHANGE:
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, values->links_changed);
    }
    return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, values->addressed_changed[
        column == IPV4_INTERFACE_TABLE_LAST_CHANGE ? NETSNMP_MIRROR_IPV4 : NETSNMP_MIRROR_IPV6]);
}

#define SCALAR(scalar_name, group, column, store) &(const netsnmp_mirror_table) { \
    .name = (scalar_name), \
    .entry = (group), \
    .entry_length = OID_LENGTH(group), \
    .columns = NETSNMP_MIRROR_COLUMN(column), \
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_##store), \
    .rows = &netsnmp_mirror_agent_values, \
    .seek = netsnmp_mirror_seek_scalar, \
    .get_column = get_value \
}

const netsnmp_mirror_table *const netsnmp_mirror_if_agent_values[] = {
    SCALAR("ifNumber", interfaces, IF_NUMBER, LINKS),
    SCALAR("ifTableLastChange", if_mib_objects, IF_TABLE_LAST_CHANGE, LINKS),
    NULL
};

const netsnmp_mirror_table *const netsnmp_mirror_ip_agent_values[] = {
#ifdef USING_IP_MIB_IPV4INTERFACETABLE_IPV4INTERFACETABLE_MODULE
    SCALAR("ipv4TableLastChanged", ip, IPV4_INTERFACE_TABLE_LAST_CHANGE, ADDRESSES),
#endif
#ifdef USING_IP_MIB_IPV6INTERFACETABLE_IPV6INTERFACETABLE_MODULE
    SCALAR("ipv6TableLastChanged", ip, IPV6_INTERFACE_TABLE_LAST_CHANGE, ADDRESSES),
#endif
    SCALAR("ipIfStatsTableLastChanged", traffic_stats, IF_STATS_TABLE_LAST_CHANGE, LINKS),
    SCALAR("ipAddressSpinLock", ip, ADDRESS_SPIN_LOCK, LINKS),
    NULL
};
