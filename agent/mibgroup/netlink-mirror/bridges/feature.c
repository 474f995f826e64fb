#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "tables.h"

static int      opted_in;

#ifdef HAVE_LIBMNL
static void
configure(int is_start)
{
    (void) is_start;
    if (!opted_in && netsnmp_mirror_instance())
        netsnmp_mirror_forget_fdb(netsnmp_mirror_instance());
}
#endif

const netsnmp_mirror_feature netsnmp_mirror_bridges_feature = {
    .name = "mirror_bridges",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkBridges", .opted_in = &opted_in },
        { 0 }
    },
#ifdef HAVE_LIBMNL
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = netsnmp_mirror_bridge_tables, .is_array = 1, .opted_in = &opted_in },
        { .table = netsnmp_mirror_fdb_tables, .is_array = 1, .opted_in = &opted_in },
        { .table = netsnmp_mirror_vlan_tables, .is_array = 1, .opted_in = &opted_in },
        { .table = netsnmp_mirror_lag_tables, .is_array = 1, .opted_in = &opted_in },
        { 0 }
    },
    .configure = configure
#endif
};
