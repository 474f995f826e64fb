#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "table.h"

static int      opted_in;

const netsnmp_mirror_feature netsnmp_mirror_queues_feature = {
    .name = "mirror_queues",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkQueues", .opted_in = &opted_in },
        { 0 }
    },
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = &netsnmp_mirror_queue_table, .opted_in = &opted_in },
        { 0 }
    }
};
