/* IP-MIB ipv6ScopeZoneIndexTable: each link with a link-local address. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../handler/codec.h"
#include "../rows/addressed_links.h"
#include "scope_zones.h"

enum { COLUMN_LINKLOCAL = 2, COLUMN_SCOPE_D = 13 };

static const void *
seek(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    return netsnmp_mirror_seek_addressed(NETSNMP_MIRROR_LINK_LOCAL_IPV6, from,
                                         found);
}

/* Linux has zones for the link-local scope alone. */
static int
get_column(const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;

    return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED,
                                       column == COLUMN_LINKLOCAL ?
                                       link->if_index : 0);
}

void
netsnmp_mirror_serve_scope_zone_table(void)
{
    static const oid entry[] = { SNMP_OID_MIB2, 4, 36, 1 };
    static const netsnmp_mirror_table table = {
        .name = "ipv6ScopeZoneIndexTable",
        .entry = entry,
        .entry_length = OID_LENGTH(entry),
        .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_LINKLOCAL, COLUMN_SCOPE_D),
        .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
        .seek = seek,
        .get_column = get_column
    };

    netsnmp_mirror_track_addressed(NETSNMP_MIRROR_LINK_LOCAL_IPV6, NULL);
    netsnmp_mirror_serve(&table);
}
