#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "scalars.h"

static int      opted_in;

const netsnmp_mirror_feature netsnmp_mirror_conntrack_feature = {
    .name = "mirror_conntrack",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkConntrack", .opted_in = &opted_in },
        { 0 }
    },
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = &netsnmp_mirror_conntrack_scalars, .opted_in = &opted_in },
        { 0 }
    }
};
