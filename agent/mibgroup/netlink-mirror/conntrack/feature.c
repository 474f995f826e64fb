/* nsMirrorConntrack.  A figure that the kernel does not give has no instance. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "read/conntrack.h"
#include "netlink-mirror/health/mib.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/netns/snapshot.h"

#define MAX_AGE NETSNMP_MIRROR_SECONDS(1)

static int
get_scalar(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_conntrack *conntrack;

    (void) row;
    /* Or a GETNEXT that is repeated would get one reading for as long as a walk may last. */
    query->mid_walk = 0;
    conntrack = netsnmp_mirror_snapshot(query, &netsnmp_mirror_conntrack_reader, MAX_AGE);
    if (!conntrack)
        return SNMP_ERR_GENERR;
    if (!conntrack->known[column])
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_unsigned(var, column <= NETSNMP_MIRROR_CT_MAXIMUM ?
                                       ASN_GAUGE : ASN_COUNTER, conntrack->of[column]);
}

static const netsnmp_mirror_table table = {
    .name = "nsMirrorConntrack",
    NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_MIB_OID, 10),
    .columns = NETSNMP_MIRROR_COLUMNS(NETSNMP_MIRROR_CT_ENTRIES, NETSNMP_MIRROR_CT_EARLY_DROPS),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_scalar
};

static int      opted_in;

const netsnmp_mirror_feature netsnmp_mirror_conntrack_feature = {
    .name = "mirror_conntrack",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkConntrack", .opted_in = &opted_in },
        { 0 }
    },
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = &table, .opted_in = &opted_in },
        { 0 }
    }
};
