#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/descriptors.h"
#include "tables.h"

int             netsnmp_mirror_has_network_devices;

static const netsnmp_mirror_fronted fronted[] = {
    { &netsnmp_mirror_hr_device_table, &netsnmp_mirror_stock_devices },
    { &netsnmp_mirror_hr_network_table, NULL },
    { NULL, NULL }
};

const netsnmp_mirror_feature netsnmp_mirror_devices_feature = { .fronted = fronted };
