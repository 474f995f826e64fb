#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/route.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"
#include "ip-forward-mib/ipCidrRouteTable/ipCidrRouteTable.h"

#include "../handler/codec.h"
#include "../rows/detail.h"
#include "../rows/route_rows.h"
#include "../rows/stock_route.h"
#include "ip_cidr_route_table.h"

static const oid entry[] = { 1, 3, 6, 1, 2, 1, 4, 24, 4, 1 };

static uint8_t
tos(const netsnmp_mirror_route_row *row)
{
    return netsnmp_mirror_full_detail ? row->path->tos : 0;
}

static void
make_index(const netsnmp_mirror_route_row *row, netsnmp_mirror_index *index)
{
    uint8_t         mask[4];

    netsnmp_mirror_mask(mask, NULL, sizeof(mask), row->place.prefix_length);
    netsnmp_mirror_index_add_bytes(index, row->place.destination, 4);
    netsnmp_mirror_index_add_bytes(index, mask, 4);
    netsnmp_mirror_index_add(index, tos(row));
    netsnmp_mirror_index_add_bytes(index, netsnmp_mirror_ipv4_next_hop(row), 4);
}

const netsnmp_mirror_route_view netsnmp_mirror_ip_cidr_view = {
    .make_index = make_index,
    .last_family = NETSNMP_MIRROR_IPV4
};

static const void *
seek(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    netsnmp_mirror_place start = { .family = NETSNMP_MIRROR_IPV4 };
    uint8_t         bytes[8];
    uint32_t        mask;

    netsnmp_mirror_index_bytes(from, 0, sizeof(bytes), bytes);
    memcpy(start.destination, bytes, 4);
    for (mask = netsnmp_mirror_get32(bytes + 4); mask & 0x80000000; mask <<= 1)
        start.prefix_length++;
    return netsnmp_mirror_seek_route(&netsnmp_mirror_ip_cidr_view, &start, from,
                                     found);
}

static int
get_column(const void *data, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_route_row *row = data;
    uint8_t         mask[4];

    switch (column) {
    case COLUMN_IPCIDRROUTEDEST:
        return netsnmp_mirror_set_ip_address(var, row->place.destination);
    case COLUMN_IPCIDRROUTEMASK:
        netsnmp_mirror_mask(mask, NULL, sizeof(mask), row->place.prefix_length);
        return netsnmp_mirror_set_ip_address(var, mask);
    case COLUMN_IPCIDRROUTETOS:
        return netsnmp_mirror_set_integer(var, tos(row));
    case COLUMN_IPCIDRROUTENEXTHOP:
        return netsnmp_mirror_set_ip_address(var, netsnmp_mirror_ipv4_next_hop(row));
    case COLUMN_IPCIDRROUTEIFINDEX:
        return netsnmp_mirror_set_integer(var, (long) row->if_index);
    case COLUMN_IPCIDRROUTETYPE:
        return netsnmp_mirror_set_integer(var,
            row->type == INETCIDRROUTETYPE_BLACKHOLE ?
            INETCIDRROUTETYPE_REJECT : row->type);
    case COLUMN_IPCIDRROUTEPROTO:
        /* This table's list of protocols ends there. */
        return netsnmp_mirror_set_integer(var,
            row->protocol > IANAIPROUTEPROTOCOL_CISCOEIGRP ?
            IANAIPROUTEPROTOCOL_OTHER : row->protocol);
    case COLUMN_IPCIDRROUTEAGE:
        return SNMP_NOSUCHINSTANCE;
    case COLUMN_IPCIDRROUTEINFO:
        return netsnmp_mirror_set_null_oid(var);
    case COLUMN_IPCIDRROUTENEXTHOPAS:
        return netsnmp_mirror_set_integer(var, 0);
    case COLUMN_IPCIDRROUTEMETRIC1:
        return netsnmp_mirror_set_integer(var, (int32_t) row->path->metric);
    case COLUMN_IPCIDRROUTESTATUS:
        return netsnmp_mirror_set_integer(var, ROWSTATUS_ACTIVE);
    default:                   /* the unused metrics */
        return netsnmp_mirror_set_integer(var, -1);
    }
}

static uint64_t
empty_columns(void)
{
    return NETSNMP_MIRROR_COLUMN(COLUMN_IPCIDRROUTEAGE);
}

static void
lend_row(const void *row, netsnmp_container *container)
{
    netsnmp_route_entry *route = netsnmp_mirror_stock_route(row);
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
    if (ipCidrRouteTable_indexes_set(stock, destination, route->rt_mask, tos(row),
                                     next_hop) != MFD_SUCCESS ||
        CONTAINER_INSERT(container, stock) != 0)
        ipCidrRouteTable_release_rowreq_ctx(stock);
}

static const netsnmp_mirror_table table = {
    .name = "ipCidrRouteTable",
    .entry = entry,
    .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IPCIDRROUTEDEST,
                                      COLUMN_IPCIDRROUTESTATUS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = seek,
    .get_column = get_column,
    .empty_columns = empty_columns,
    .lend_row = lend_row
};

void
netsnmp_mirror_serve_ip_cidr_route_table(void)
{
    netsnmp_mirror_serve(&table);
}
