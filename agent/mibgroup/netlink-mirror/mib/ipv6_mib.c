/*
 * IPV6-MIB ipv6IfTable and ipv6Interfaces: each link with an IPv6 address.
 * ipv6IfStatsTable is empty on Linux, but stock reads every address to say so.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>

#include "../index/addressed_links.h"
#include "tables.h"

enum {
    COLUMN_DESCR = 2,
    COLUMN_LOWERLAYER,
    COLUMN_EFFECTIVEMTU,
    COLUMN_REASMMAXSIZE,
    COLUMN_IDENTIFIER,
    COLUMN_IDENTIFIERLENGTH,
    COLUMN_PHYSICALADDRESS,
    COLUMN_ADMINSTATUS,
    COLUMN_OPERSTATUS,
    COLUMN_LASTCHANGE
};
enum { STATUS_UP = 1, STATUS_DOWN };

#define SCALAR_INTERFACES 3
#define STATS_COLUMNS NETSNMP_MIRROR_COLUMNS(1, 20)

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;

    (void) query;
    switch (column) {
    case COLUMN_DESCR:
        return netsnmp_mirror_set_text(var, link->name);
    case COLUMN_LOWERLAYER:
        return netsnmp_mirror_set_null_oid(var);
    case COLUMN_EFFECTIVEMTU:
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, link->mtu);
    case COLUMN_PHYSICALADDRESS:
        return netsnmp_mirror_set_mac(var, link->hardware_address);
    /* Stock has these two flags the wrong way round. */
    case COLUMN_ADMINSTATUS:
        return netsnmp_mirror_set_integer(var, link->flags & IFF_RUNNING ?
                                          STATUS_UP : STATUS_DOWN);
    case COLUMN_OPERSTATUS:
        return netsnmp_mirror_set_integer(var, link->flags & IFF_UP ?
                                          STATUS_UP : STATUS_DOWN);
    }
    return SNMP_NOSUCHINSTANCE;
}

/* Stock has no instance where it would be 0. */
static int
get_count(netsnmp_mirror_query *query, const void *row, oid column,
          netsnmp_variable_list *var)
{
    const netsnmp_mirror_addressed_links *rows = query->rows;
    size_t          count = netsnmp_btree_size(rows->links);

    (void) row;
    (void) column;
    if (count == 0)
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_gauge(var, count);
}

static const void *
seek_nothing(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
             netsnmp_mirror_index *found)
{
    (void) query, (void) from, (void) found;
    return NULL;
}

const netsnmp_mirror_table netsnmp_mirror_ipv6_if_number = {
    .name = "mibII/ipv6",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 55, 1),
    .columns = NETSNMP_MIRROR_COLUMN(SCALAR_INTERFACES),
    .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
    .rows = &netsnmp_mirror_ipv6_links,
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_count
};

const netsnmp_mirror_table netsnmp_mirror_ipv6_if_table = {
    .name = "mibII/ipv6",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 55, 1, 5, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_DESCR, COLUMN_LASTCHANGE),
    .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
    .rows = &netsnmp_mirror_ipv6_links,
    .seek_number = netsnmp_mirror_seek_addressed,
    .get_column = get_column,
    .holes = NETSNMP_MIRROR_COLUMNS(COLUMN_REASMMAXSIZE, COLUMN_IDENTIFIERLENGTH) |
        NETSNMP_MIRROR_COLUMN(COLUMN_LASTCHANGE)
};

const netsnmp_mirror_table netsnmp_mirror_ipv6_if_stats_table = {
    .name = "mibII/ipv6",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 55, 1, 6, 1),
    .columns = STATS_COLUMNS,
    .seek = seek_nothing
};
