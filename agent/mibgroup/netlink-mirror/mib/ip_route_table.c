/* RFC1213-MIB's ipRouteTable: a row for each IPv4 destination. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"

#include "../index/route_rows.h"
#include "tables.h"

enum {
    COLUMN_IPROUTEDEST = 1,
    COLUMN_IPROUTEIFINDEX,
    COLUMN_IPROUTEMETRIC1,
    COLUMN_IPROUTEMETRIC2,
    COLUMN_IPROUTEMETRIC3,
    COLUMN_IPROUTEMETRIC4,
    COLUMN_IPROUTENEXTHOP,
    COLUMN_IPROUTETYPE,
    COLUMN_IPROUTEPROTO,
    COLUMN_IPROUTEAGE,
    COLUMN_IPROUTEMASK,
    COLUMN_IPROUTEMETRIC5,
    COLUMN_IPROUTEINFO
};

static void
make_index(const netsnmp_mirror_route_row *row, netsnmp_mirror_index *index)
{
    netsnmp_mirror_index_add_bytes(index, row->key.destination, 4);
}

static const netsnmp_mirror_route_view view = {
    .make_index = make_index,
    .by_destination_alone = 1,
    .last_family = NETSNMP_MIRROR_IPV4
};

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    netsnmp_mirror_route_key start = { .family = NETSNMP_MIRROR_IPV4 };

    if (netsnmp_mirror_index_bytes(from, 0, 4, start.destination) &&
        from->length > 4)
        start.prefix_length = UINT8_MAX;
    return netsnmp_mirror_seek_route(query, &view, &start, from, found);
}

static int
get_column(netsnmp_mirror_query *query, const void *data, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_route_row *row = data;
    int             forwards = row->type == INETCIDRROUTETYPE_LOCAL ||
        row->type == INETCIDRROUTETYPE_REMOTE;
    uint8_t         mask[4];

    (void) query;
    switch (column) {
    case COLUMN_IPROUTEDEST:
        return netsnmp_mirror_set_ip_address(var, row->key.destination);
    case COLUMN_IPROUTEIFINDEX:
        return netsnmp_mirror_set_integer(var, (long) row->if_index);
    case COLUMN_IPROUTEMETRIC1:
        return netsnmp_mirror_set_integer(var, row->type == INETCIDRROUTETYPE_REMOTE);
    case COLUMN_IPROUTENEXTHOP:
        return netsnmp_mirror_set_ip_address(var, netsnmp_mirror_ipv4_next_hop(row));
    case COLUMN_IPROUTETYPE:
        /* direct(3) and indirect(4) are numbered as local and remote are. */
        return netsnmp_mirror_set_integer(var,
            forwards ? row->type : INETCIDRROUTETYPE_OTHER);
    case COLUMN_IPROUTEPROTO:
        return netsnmp_mirror_set_integer(var,
            row->protocol > IANAIPROUTEPROTOCOL_BGP ?
            IANAIPROUTEPROTOCOL_OTHER : row->protocol);
    case COLUMN_IPROUTEAGE:
        return netsnmp_mirror_set_integer(var, 0);
    case COLUMN_IPROUTEMASK:
        netsnmp_mirror_mask(mask, NULL, sizeof(mask),
                            netsnmp_mirror_get32(row->key.destination) ?
                            row->key.prefix_length : 0);
        return netsnmp_mirror_set_ip_address(var, mask);
    case COLUMN_IPROUTEINFO:
        return netsnmp_mirror_set_null_oid(var);
    default:                   /* the unused metrics */
        return netsnmp_mirror_set_integer(var, -1);
    }
}

const netsnmp_mirror_table netsnmp_mirror_ip_route_table = {
    .name = "mibII/iproute",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 4, 21, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IPROUTEDEST, COLUMN_IPROUTEINFO),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = seek,
    .get_column = get_column,
#ifdef NETSNMP_NO_DUMMY_VALUES
    .holes = NETSNMP_MIRROR_COLUMNS(COLUMN_IPROUTEMETRIC2, COLUMN_IPROUTEMETRIC4) |
        NETSNMP_MIRROR_COLUMN(COLUMN_IPROUTEAGE) | NETSNMP_MIRROR_COLUMN(COLUMN_IPROUTEMETRIC5)
#endif
};
