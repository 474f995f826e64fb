/* SETs of inetCidrRouteTable and ipCidrRouteTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/route.h>

#include <linux/rtnetlink.h>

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

const netsnmp_mirror_stock_module netsnmp_mirror_stock_inet_cidr_routes = {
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
