#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/route.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable.h"

#include "../handler/codec.h"
#include "../rows/detail.h"
#include "../rows/route_counts.h"
#include "../rows/stock_route.h"
#include "inet_cidr_route_table.h"

#define COLUMN_INETCIDRROUTENUMBER 6

static const oid entry[] = { 1, 3, 6, 1, 2, 1, 4, 24, 7, 1 };
static const oid ip_forward[] = { 1, 3, 6, 1, 2, 1, 4, 24 };

/*
 * Stock's IPv4 policy is 0.0, or 0.0.ifIndex without a gateway.  Its IPv6 one
 * is the row's number in a load, which any change renumbers; ours is
 * 0.0.ifIndex.table.metric, and then the source of a source-specific route.
 */
static size_t
linked_policy_length(int family)
{
    return family == NETSNMP_MIRROR_IPV4 && !netsnmp_mirror_full_detail ? 3 : 5;
}

static void
add_policy(netsnmp_mirror_index *index, const netsnmp_mirror_route_row *row)
{
    const netsnmp_mirror_path *path = row->path;
    size_t          length = linked_policy_length(row->place.family);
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
    netsnmp_mirror_index_add_inet(index, row->place.family, row->place.destination);
    netsnmp_mirror_index_add(index, row->place.prefix_length);
    add_policy(index, row);
    netsnmp_mirror_index_add_inet(index, row->next_hop_family, row->next_hop);
}

static const netsnmp_mirror_route_view view = {
    .make_index = make_index,
    .lanes_in_order = 1,
    .last_family = NETSNMP_MIRROR_IPV6
};

/* Where to start in a family; returns 0 if from is past all of it. */
static int
find_start(const netsnmp_mirror_index *from, netsnmp_mirror_place *start)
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
        policy[0] == linked_policy_length(start->family))
        start->lane = (uint32_t) policy[3];
    memcpy(start->destination, prefix, size);
    start->prefix_length = prefix[size];
    return 1;
}

static const void *
seek(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    const netsnmp_mirror_route_row *row = NULL;
    uint8_t         family;

    for (family = NETSNMP_MIRROR_IPV4; family <= view.last_family && !row; family++) {
        netsnmp_mirror_place start = { .family = family };

        if (find_start(from, &start))
            row = netsnmp_mirror_seek_route(&view, &start, from, found);
    }
    return row;
}

static int
get_column(const void *data, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_route_row *row = data;

    switch (column) {
    case COLUMN_INETCIDRROUTEIFINDEX:
        return netsnmp_mirror_set_integer(var, (long) row->if_index);
    case COLUMN_INETCIDRROUTETYPE:
        return netsnmp_mirror_set_integer(var, row->type);
    case COLUMN_INETCIDRROUTEPROTO:
        return netsnmp_mirror_set_integer(var, row->protocol);
    case COLUMN_INETCIDRROUTEAGE:
    case COLUMN_INETCIDRROUTENEXTHOPAS:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, 0);
    case COLUMN_INETCIDRROUTEMETRIC1:
        return netsnmp_mirror_set_integer(var, (int32_t) row->path->metric);
    case COLUMN_INETCIDRROUTESTATUS:
        return netsnmp_mirror_set_integer(var, ROWSTATUS_ACTIVE);
    default:                   /* the unused metrics */
        return netsnmp_mirror_set_integer(var, -1);
    }
}

/* The index is copied, as only stock's IPv4 form would survive its encoder. */
static void
lend_row(const void *data, netsnmp_container *container)
{
    netsnmp_route_entry *route = netsnmp_mirror_stock_route(data);
    inetCidrRouteTable_rowreq_ctx *stock =
        route ? inetCidrRouteTable_allocate_rowreq_ctx(route, NULL) : NULL;
    netsnmp_mirror_index index;

    if (!stock) {
        netsnmp_access_route_entry_free(route);
        return;
    }
    index.length = 0;
    make_index(data, &index);
    stock->row_status = ROWSTATUS_ACTIVE;
    stock->oid_idx.len = index.length;
    stock->oid_idx.oids = snmp_duplicate_objid(index.id, index.length);
    if (!stock->oid_idx.oids || CONTAINER_INSERT(container, stock) != 0)
        inetCidrRouteTable_release_rowreq_ctx(stock);
}

static const netsnmp_mirror_table table = {
    .name = "inetCidrRouteTable",
    .entry = entry,
    .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INETCIDRROUTEIFINDEX,
                                      COLUMN_INETCIDRROUTESTATUS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = seek,
    .get_column = get_column,
    .lend_row = lend_row
};

static int
get_number(const void *row, oid column, netsnmp_variable_list *var)
{
    static netsnmp_mirror_route_count count = { .view = &view };

    (void) row, (void) column;
    return netsnmp_mirror_get_route_count(&count, var);
}

static const netsnmp_mirror_table number = {
    .name = "route number",
    .entry = ip_forward,
    .entry_length = OID_LENGTH(ip_forward),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_INETCIDRROUTENUMBER),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_number
};

void
netsnmp_mirror_serve_inet_cidr_route_table(void)
{
    netsnmp_mirror_serve(&table);
    netsnmp_mirror_serve(&number);
}
