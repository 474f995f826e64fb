/*
 * IP-MIB ipNetToPhysicalTable, which Net-SNMP calls inetNetToMediaTable: one
 * row for each neighbour, indexed by ifIndex and address.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/neighbour.h>

#include "ip-mib/inetNetToMediaTable/inetNetToMediaTable_constants.h"

#include "../index/if_kept.h"
#include "tables.h"

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    const netsnmp_mirror_neighbour *row;
    netsnmp_mirror_neighbour key;
    netsnmp_btree_cursor cursor;

    netsnmp_mirror_put32(key.link_key, from->length ? from->id[0] : 0);
    netsnmp_mirror_inet_key(from, 1, &key.family, key.address);
    for (row = netsnmp_mirror_first(&query->netns->neighbours, &key, &cursor); row;
         row = netsnmp_mirror_next(&query->netns->neighbours, &cursor)) {
        while (row && netsnmp_mirror_excludes(query->netns, row->if_index))
            row = netsnmp_mirror_skip_excluded(query->netns, row->if_index, &key) ?
                netsnmp_mirror_first(&query->netns->neighbours, &key, &cursor) : NULL;
        if (!row)
            break;
        /* The store keeps a NOARP entry only if it was learned externally. */
        if (row->state == NUD_NOARP && !NETSNMP_MIRROR_SHOWS(query->netns->settings, NEIGHBOURS))
            continue;
        found->length = 0;
        netsnmp_mirror_index_add(found, row->if_index);
        netsnmp_mirror_index_add_inet(found, row->family, row->address);
        if (netsnmp_mirror_index_compare(found, from) >= 0)
            break;
    }
    return row;
}

static int
type_of(const netsnmp_mirror_neighbour *neighbour)
{
    switch (neighbour->state) {
    case NUD_NONE:
    case NUD_INCOMPLETE:
        return INETNETTOMEDIATYPE_INVALID;
    case NUD_PERMANENT:
        return INETNETTOMEDIATYPE_STATIC;
    }
    return INETNETTOMEDIATYPE_DYNAMIC;
}

static int
state_of(const netsnmp_mirror_neighbour *neighbour)
{
    switch (neighbour->state) {
    case NUD_INCOMPLETE:
        return INETNETTOMEDIASTATE_INCOMPLETE;
    case NUD_REACHABLE:
    case NUD_PERMANENT:
        return INETNETTOMEDIASTATE_REACHABLE;
    case NUD_STALE:
        return INETNETTOMEDIASTATE_STALE;
    case NUD_DELAY:
        return INETNETTOMEDIASTATE_DELAY;
    case NUD_PROBE:
        return INETNETTOMEDIASTATE_PROBE;
    }
    /* RFC 4293's value where unreachability detection is not in use. */
    return INETNETTOMEDIASTATE_UNKNOWN;
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_neighbour *neighbour = row;

    (void) query;
    switch (column) {
    case COLUMN_INETNETTOMEDIAPHYSADDRESS:
        return netsnmp_mirror_set_string(var, neighbour->hardware_address,
                                         neighbour->hardware_length);
    case COLUMN_INETNETTOMEDIALASTUPDATED:
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS,
                                           neighbour->stamps.changed);
    case COLUMN_INETNETTOMEDIATYPE:
        return netsnmp_mirror_set_integer(var, type_of(neighbour));
    case COLUMN_INETNETTOMEDIASTATE:
        return netsnmp_mirror_set_integer(var, state_of(neighbour));
    case COLUMN_INETNETTOMEDIAROWSTATUS:
        return netsnmp_mirror_set_integer(var, RS_ACTIVE);
    }
    return SNMP_NOSUCHINSTANCE;
}

const netsnmp_mirror_table netsnmp_mirror_net_to_physical_table = {
    .name = "inetNetToMediaTable",
    NETSNMP_MIRROR_ENTRY(INETNETTOMEDIATABLE_OID, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(INETNETTOMEDIATABLE_MIN_COL, INETNETTOMEDIATABLE_MAX_COL),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_NEIGHBOURS),
    .seek = seek,
    .get_column = get_column
};
