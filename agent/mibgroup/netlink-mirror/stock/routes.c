/* SETs of inetCidrRouteTable and ipCidrRouteTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/route.h>

#include <linux/rtnetlink.h>

#include "../base/array.h"
#include "../index/route_rows.h"
#include "modules.h"

/* NULL when out of memory. */
static netsnmp_route_entry *
stock_route(const netsnmp_mirror_loan *loan)
{
    const netsnmp_mirror_route_row *row = loan->row;
    netsnmp_route_entry *route = netsnmp_access_route_entry_create();
    int             family = row->key.family;
    u_char          size = NETSNMP_MIRROR_ADDRESS_SIZE(family);

    if (!route)
        return NULL;
    route->if_index = netsnmp_mirror_kernel_index(loan->query->netns, row->if_index);
    route->rt_dest_type = route->rt_nexthop_type = (u_char) family;
    route->rt_dest_len = route->rt_nexthop_len = size;
    memcpy(route->rt_dest, row->key.destination, size);
    if (row->next_hop_family == family)
        memcpy(route->rt_nexthop, row->next_hop, size);
    route->rt_pfx_len = row->key.prefix_length;
    route->rt_type = (u_char) row->type;
    route->rt_proto = (u_char) row->protocol;
    route->rt_metric1 = (int32_t) row->path->metric;
#ifdef USING_IP_FORWARD_MIB_IPCIDRROUTETABLE_IPCIDRROUTETABLE_MODULE
    if (family == NETSNMP_MIRROR_IPV4)
        netsnmp_mirror_mask((uint8_t *) &route->rt_mask, NULL, size,
                            row->key.prefix_length);
#endif
    return route;
}

#ifdef USING_IP_FORWARD_MIB_INETCIDRROUTETABLE_INETCIDRROUTETABLE_MODULE
#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable.h"

/* The index is copied, as only stock's IPv4 form would survive its encoder. */
static void
lend_inet_cidr(const netsnmp_mirror_loan *loan)
{
    netsnmp_route_entry *route = stock_route(loan);
    inetCidrRouteTable_rowreq_ctx *stock =
        route ? inetCidrRouteTable_allocate_rowreq_ctx(route, NULL) : NULL;

    if (!stock) {
        netsnmp_access_route_entry_free(route);
        return;
    }
    stock->row_status = ROWSTATUS_ACTIVE;
    stock->oid_idx.len = loan->index.length;
    stock->oid_idx.oids = snmp_duplicate_objid(loan->index.id, loan->index.length);
    if (!stock->oid_idx.oids || CONTAINER_INSERT(loan->container, stock) != 0)
        inetCidrRouteTable_release_rowreq_ctx(stock);
}

/* Stock's code knows only the main table, and would change a like route there. */
static int
is_in_other_table(const void *row, oid column)
{
    const netsnmp_mirror_route_key *key = &((const netsnmp_mirror_route_row *) row)->key;

    (void) column;
    return key->family == NETSNMP_MIRROR_IPV4 && key->table != RT_TABLE_MAIN;
}

#ifdef USING_IP_FORWARD_MIB_DATA_ACCESS_ROUTE_NETLINK_MODULE
#include "ip-forward-mib/data_access/route_netlink.h"

typedef struct placed_route {
    netsnmp_kernel_route route;
    const netsnmp_mirror_path *path;
    uint32_t        position;
} placed_route;

static int
in_kernel_order(const void *first, const void *second)
{
    const placed_route *one = first, *other = second;
    int             order = netsnmp_mirror_compare_precedence(one->path, other->path);

    if (order)
        return order;
    return one->position < other->position ? -1 : 1;
}

/* Returns 0 when out of memory. */
static int
add_route(netsnmp_mirror_array *routes, const netsnmp_mirror_netns *netns,
          const netsnmp_mirror_route_cursor *at)
{
    const netsnmp_mirror_path *path = at->path;
    int             type;
    const netsnmp_mirror_hop *hop = netsnmp_mirror_routes_hop(netns->routes, path, 0, &type);
    placed_route   *placed = hop ? netsnmp_mirror_array_add(routes, sizeof(*placed)) : NULL;

    if (!placed)
        return !hop;
    placed->path = path;
    placed->position = at->key.position;
    placed->route = (netsnmp_kernel_route) {
        .metric = path->metric, .source = path->preferred_source, .nexthop_id = path->nexthop_id,
        .if_index = netsnmp_mirror_kernel_index(netns, hop->if_index),
        .tos = path->tos, .scope = path->scope, .type = path->type, .protocol = path->protocol,
        .outgrows_row = hop->gateway_family == NETSNMP_MIRROR_IPV6 ||
            netsnmp_mirror_routes_hop(netns->routes, path, 1, &type)
    };
    if (hop->gateway_family == NETSNMP_MIRROR_IPV4)
        memcpy(&placed->route.gateway, hop->gateway, 4);
    return 1;
}

/* A deletion must not rest on a store that has lost events. */
static int
list_routes(void *instance, const netsnmp_route_entry *entry, netsnmp_route_visitor *visit,
            void *context)
{
    netsnmp_mirror_netns *netns = instance;
    netsnmp_mirror_route_key key = { .prefix_length = entry->rt_pfx_len,
                                     .family = NETSNMP_MIRROR_IPV4, .table = RT_TABLE_MAIN };
    netsnmp_mirror_array routes = { 0 };
    netsnmp_mirror_route_cursor at;
    netsnmp_mirror_status status;
    size_t          i;
    int             more;

    netsnmp_mirror_catch_up(netns);
    netsnmp_mirror_get_status(netns, NETSNMP_MIRROR_ROUTES, &status);
    if (!status.in_sync)
        return 0;
    memcpy(key.destination, entry->rt_dest, 4);
    more = netsnmp_mirror_first_with_prefix(netns->routes, &key, 0, &at);
    while (more && add_route(&routes, netns, &at))
        more = netsnmp_mirror_next_with_prefix(&at);
    netsnmp_mirror_array_sort(&routes, sizeof(placed_route), in_kernel_order);
    for (i = 0; !more && i < routes.count; i++)
        if (visit(&((placed_route *) routes.records)[i].route, context))
            break;
    free(routes.records);
    return !more;
}

static void
stand_in_for_dumps(netsnmp_mirror_netns *netns, void *rows)
{
    (void) rows;
    netsnmp_netlink_route_source = (netsnmp_route_source) { list_routes, netns };
}
#else
#define stand_in_for_dumps NULL
#endif

const netsnmp_mirror_stock_module netsnmp_mirror_stock_inet_cidr_routes = {
    .start = stand_in_for_dumps,
    .lend = lend_inet_cidr,
    .refuses = is_in_other_table,
    .if_index_column = COLUMN_INETCIDRROUTEIFINDEX
};
#endif

#ifdef USING_IP_FORWARD_MIB_IPCIDRROUTETABLE_IPCIDRROUTETABLE_MODULE
#include "ip-forward-mib/ipCidrRouteTable/ipCidrRouteTable.h"

static void
lend_ip_cidr(const netsnmp_mirror_loan *loan)
{
    netsnmp_route_entry *route = stock_route(loan);
    ipCidrRouteTable_rowreq_ctx *stock =
        route ? ipCidrRouteTable_allocate_rowreq_ctx(route, NULL) : NULL;
    in_addr_t       destination, next_hop;

    if (!stock) {
        netsnmp_access_route_entry_free(route);
        return;
    }
    memcpy(&destination, route->rt_dest, sizeof(destination));
    memcpy(&next_hop, route->rt_nexthop, sizeof(next_hop));
    stock->ipCidrRouteStatus = ROWSTATUS_ACTIVE;
    if (ipCidrRouteTable_indexes_set(stock, destination, route->rt_mask,
                                     netsnmp_mirror_loan_value(loan, COLUMN_IPCIDRROUTETOS),
                                     next_hop) != MFD_SUCCESS ||
        CONTAINER_INSERT(loan->container, stock) != 0)
        ipCidrRouteTable_release_rowreq_ctx(stock);
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_ip_cidr_routes = {
    .lend = lend_ip_cidr
};
#endif
