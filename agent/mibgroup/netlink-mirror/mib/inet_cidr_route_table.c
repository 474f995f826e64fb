/* IP-FORWARD-MIB's inetCidrRouteTable and inetCidrRouteNumber. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"

#include "../index/route_rows.h"
#include "tables.h"

#define COLUMN_INETCIDRROUTENUMBER 6

/*
 * Stock's IPv4 policy is 0.0, or 0.0.ifIndex without a gateway.  Its IPv6 one
 * is the row's number in a load, which any change renumbers; ours is
 * 0.0.ifIndex.table.metric, and then the source of a source-specific route.
 */
static size_t
linked_policy_length(int family, int detailed)
{
    return family == NETSNMP_MIRROR_IPV4 && !detailed ? 3 : 5;
}

static void
add_policy(netsnmp_mirror_index *index, const netsnmp_mirror_route_row *row)
{
    const netsnmp_mirror_path *path = row->path;
    size_t          length = linked_policy_length(row->key.family, row->detailed);
    oid            *policy = index->id + index->length + 1;

    if (length == 3 && netsnmp_mirror_get32(row->next_hop))
        length = 2;
    policy[0] = policy[1] = 0;
    policy[2] = row->if_index;
    policy[3] = path->table;
    policy[4] = path->metric;
    index->length += 1 + length;
    if (path->source_length) {
        netsnmp_mirror_index_add(index, path->source_length);
        netsnmp_mirror_index_add_bytes(index, path->source, 16);
    }
    policy[-1] = (oid) (index->id + index->length - policy);
}

static void
make_index(const netsnmp_mirror_route_row *row, netsnmp_mirror_index *index)
{
    netsnmp_mirror_index_add_inet(index, row->key.family, row->key.destination);
    netsnmp_mirror_index_add(index, row->key.prefix_length);
    add_policy(index, row);
    netsnmp_mirror_index_add_inet(index, row->next_hop_family, row->next_hop);
}

static const netsnmp_mirror_route_view view = {
    .make_index = make_index,
    .by_link = 1,
    .last_family = NETSNMP_MIRROR_IPV6,
    .has_tables = 1
};

/* Where to start in a family; returns 0 if from is past all of it. */
static int
find_start(const netsnmp_mirror_index *from, int detailed, netsnmp_mirror_route_key *start)
{
    size_t          size = NETSNMP_MIRROR_ADDRESS_SIZE(start->family);
    const oid       head[2] = { start->family, size };
    const oid      *policy = from->id + size + 3;
    uint8_t         prefix[17];
    int             order = snmp_oid_compare(from->id, SNMP_MIN(from->length, 2),
                                             head, 2);

    if (order != 0)
        return order < 0;
    if (netsnmp_mirror_index_bytes(from, 2, size + 1, prefix) &&
        from->length > size + 6 && policy[1] == 0 && policy[2] == 0 &&
        policy[0] == linked_policy_length(start->family, detailed)) {
        start->link = (uint32_t) policy[3];
        if (policy[0] == 5 && from->length > size + 7)
            start->table = (uint32_t) policy[4];
    }
    memcpy(start->destination, prefix, size);
    start->prefix_length = prefix[size];
    return 1;
}

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    const netsnmp_mirror_route_row *row = NULL;
    uint8_t         family;

    for (family = NETSNMP_MIRROR_IPV4; family <= view.last_family && !row; family++) {
        netsnmp_mirror_route_key start = { .family = family };

        if (find_start(from, NETSNMP_MIRROR_SHOWS(query->netns->settings, ROUTES), &start))
            row = netsnmp_mirror_seek_route(query, &view, &start, from, found);
    }
    return row;
}

static int
get_column(netsnmp_mirror_query *query, const void *data, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_route_row *row = data;

    (void) query;
    switch (column) {
    case COLUMN_INETCIDRROUTEIFINDEX:
        return netsnmp_mirror_set_integer(var, (long) row->if_index);
    case COLUMN_INETCIDRROUTETYPE:
        return netsnmp_mirror_set_integer(var, row->type);
    case COLUMN_INETCIDRROUTEPROTO:
        return netsnmp_mirror_set_integer(var, row->protocol);
    case COLUMN_INETCIDRROUTEAGE:
    case COLUMN_INETCIDRROUTENEXTHOPAS:
        return netsnmp_mirror_set_gauge(var, 0);
    case COLUMN_INETCIDRROUTEMETRIC1:
        return netsnmp_mirror_set_integer(var, (int32_t) row->path->metric);
    case COLUMN_INETCIDRROUTESTATUS:
        return netsnmp_mirror_set_integer(var, ROWSTATUS_ACTIVE);
    default:                   /* the unused metrics */
        return netsnmp_mirror_set_integer(var, -1);
    }
}

const netsnmp_mirror_table netsnmp_mirror_inet_cidr_route_table = {
    .name = "inetCidrRouteTable",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 4, 24, 7, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INETCIDRROUTEIFINDEX,
                                      COLUMN_INETCIDRROUTESTATUS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = seek,
    .get_column = get_column
};

static int
get_number(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    (void) row, (void) column;
    return netsnmp_mirror_get_route_count(query, &view, var);
}

const netsnmp_mirror_table netsnmp_mirror_inet_cidr_route_number = {
    .name = "route number",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 4, 24),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_INETCIDRROUTENUMBER),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_number
};
