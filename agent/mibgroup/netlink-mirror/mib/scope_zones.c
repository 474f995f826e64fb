/* IP-MIB ipv6ScopeZoneIndexTable: each link with a link-local address. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../index/addressed_links.h"
#include "tables.h"

enum { COLUMN_LINKLOCAL = 2, COLUMN_SCOPE_D = 13 };

/* Linux has zones for the link-local scope alone. */
static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;

    (void) query;
    return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED,
                                       column == COLUMN_LINKLOCAL ?
                                       link->if_index : 0);
}

const netsnmp_mirror_table netsnmp_mirror_scope_zone_table = {
    .name = "ipv6ScopeZoneIndexTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 4, 36, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_LINKLOCAL, COLUMN_SCOPE_D),
    .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
    .rows = &netsnmp_mirror_link_local_links,
    .seek_number = netsnmp_mirror_seek_addressed,
    .get_column = get_column
};
