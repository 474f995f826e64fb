#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "tables.h"

static int      opted_in;

#ifdef NETSNMP_MIRROR_HAS_DISK_TIMES
/* The rows are diskIOTable's, which -I can leave out. */
static int
wants_disks(void)
{
    return opted_in && netsnmp_mirror_is_registered(&netsnmp_mirror_disk_io_table);
}
#endif

const netsnmp_mirror_feature netsnmp_mirror_pressure_feature = {
    .name = "mirror_pressure",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkPressure", .opted_in = &opted_in },
        { 0 }
    },
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = netsnmp_mirror_pressure_tables, .is_array = 1, .opted_in = &opted_in },
#ifdef NETSNMP_MIRROR_HAS_DISK_TIMES
        { .table = &netsnmp_mirror_disk_time_table, .is_wanted = wants_disks },
#endif
        { 0 }
    }
};
