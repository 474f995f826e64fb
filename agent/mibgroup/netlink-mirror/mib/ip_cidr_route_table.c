/* IP-FORWARD-MIB's ipCidrRouteTable, and under netlinkDetail ipCidrRouteNumber. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"
#include "ip-forward-mib/ipCidrRouteTable/ipCidrRouteTable_constants.h"

#include "../index/route_rows.h"
#include "tables.h"

#define COLUMN_IPCIDRROUTENUMBER 3

static uint8_t
tos(const netsnmp_mirror_route_row *row)
{
    return row->detailed ? row->path->tos : 0;
}

static void
make_index(const netsnmp_mirror_route_row *row, netsnmp_mirror_index *index)
{
    uint8_t         mask[4];

    netsnmp_mirror_mask(mask, NULL, sizeof(mask), row->key.prefix_length);
    netsnmp_mirror_index_add_bytes(index, row->key.destination, 4);
    netsnmp_mirror_index_add_bytes(index, mask, 4);
    netsnmp_mirror_index_add(index, tos(row));
    netsnmp_mirror_index_add_bytes(index, netsnmp_mirror_ipv4_next_hop(row), 4);
}

static const netsnmp_mirror_route_view view = {
    .make_index = make_index,
    .last_family = NETSNMP_MIRROR_IPV4
};

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    netsnmp_mirror_route_key start = { .family = NETSNMP_MIRROR_IPV4 };
    uint8_t         bytes[8];
    uint32_t        mask;

    netsnmp_mirror_index_bytes(from, 0, sizeof(bytes), bytes);
    memcpy(start.destination, bytes, 4);
    for (mask = netsnmp_mirror_get32(bytes + 4); mask & 0x80000000; mask <<= 1)
        start.prefix_length++;
    return netsnmp_mirror_seek_route(query, &view, &start, from, found);
}

static int
get_column(netsnmp_mirror_query *query, const void *data, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_route_row *row = data;
    uint8_t         mask[4];

    (void) query;
    switch (column) {
    case COLUMN_IPCIDRROUTEDEST:
        return netsnmp_mirror_set_ip_address(var, row->key.destination);
    case COLUMN_IPCIDRROUTEMASK:
        netsnmp_mirror_mask(mask, NULL, sizeof(mask), row->key.prefix_length);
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

const netsnmp_mirror_table netsnmp_mirror_ip_cidr_route_table = {
    .name = "ipCidrRouteTable",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 4, 24, 4, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IPCIDRROUTEDEST,
                                      COLUMN_IPCIDRROUTESTATUS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = seek,
    .get_column = get_column,
    .holes = NETSNMP_MIRROR_COLUMN(COLUMN_IPCIDRROUTEAGE)
};

static int
get_number(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    (void) row, (void) column;
    return netsnmp_mirror_get_route_count(query, &view, var);
}

const netsnmp_mirror_table netsnmp_mirror_ip_cidr_route_number = {
    .name = "ipCidrRouteNumber",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 4, 24),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_IPCIDRROUTENUMBER),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_number
};
