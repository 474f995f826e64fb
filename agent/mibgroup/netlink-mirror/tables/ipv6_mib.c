/*
 * IPV6-MIB ipv6IfTable and ipv6Interfaces: each link with an IPv6 address.
 * ipv6IfStatsTable is empty on Linux, but stock reads every address to say so.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>

#include "../handler/codec.h"
#include "../rows/addressed_links.h"
#include "ipv6_mib.h"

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

static const void *
seek(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    return netsnmp_mirror_seek_addressed(NETSNMP_MIRROR_ANY_IPV6, from, found);
}

static uint64_t
empty_columns(void)
{
    return NETSNMP_MIRROR_COLUMNS(COLUMN_REASMMAXSIZE, COLUMN_IDENTIFIERLENGTH) |
        NETSNMP_MIRROR_COLUMN(COLUMN_LASTCHANGE);
}

static int
get_column(const void *row, oid column, netsnmp_variable_list *var)
{
    static const uint8_t none[6];
    const netsnmp_mirror_link *link = row;

    switch (column) {
    case COLUMN_DESCR:
        return netsnmp_mirror_set_string(var, link->name, strlen(link->name));
    case COLUMN_LOWERLAYER:
        return netsnmp_mirror_set_null_oid(var);
    case COLUMN_EFFECTIVEMTU:
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, link->mtu);
    case COLUMN_PHYSICALADDRESS:
        return netsnmp_mirror_set_string(var, link->hardware_address,
                                         memcmp(link->hardware_address, none,
                                                sizeof(none)) ? sizeof(none) : 0);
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
get_count(const void *row, oid column, netsnmp_variable_list *var)
{
    size_t          count = netsnmp_mirror_count_addressed(NETSNMP_MIRROR_ANY_IPV6);

    (void) row;
    (void) column;
    if (count == 0)
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, count);
}

static const void *
seek_nothing(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    (void) from;
    (void) found;
    return NULL;
}

void
netsnmp_mirror_serve_ipv6_mib(void)
{
    static const oid group[] = { SNMP_OID_MIB2, 55, 1 };
    static const oid if_entry[] = { SNMP_OID_MIB2, 55, 1, 5, 1 };
    static const oid stats_entry[] = { SNMP_OID_MIB2, 55, 1, 6, 1 };
    static const netsnmp_mirror_table count = {
        .name = "mibII/ipv6",
        .entry = group,
        .entry_length = OID_LENGTH(group),
        .columns = NETSNMP_MIRROR_COLUMN(SCALAR_INTERFACES),
        .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
        .seek = netsnmp_mirror_seek_scalar,
        .get_column = get_count
    };
    static const netsnmp_mirror_table if_table = {
        .name = "mibII/ipv6",
        .entry = if_entry,
        .entry_length = OID_LENGTH(if_entry),
        .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_DESCR, COLUMN_LASTCHANGE),
        .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
        .seek = seek,
        .get_column = get_column,
        .empty_columns = empty_columns
    };
    static const netsnmp_mirror_table stats_table = {
        .name = "mibII/ipv6",
        .entry = stats_entry,
        .entry_length = OID_LENGTH(stats_entry),
        .columns = STATS_COLUMNS,
        .seek = seek_nothing
    };

    netsnmp_mirror_track_addressed(NETSNMP_MIRROR_ANY_IPV6, NULL);
    netsnmp_mirror_serve(&count);
    netsnmp_mirror_serve(&if_table);
    netsnmp_mirror_serve(&stats_table);
}
