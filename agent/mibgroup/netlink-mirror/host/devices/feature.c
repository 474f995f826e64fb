#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "tables.h"

/* Without stock's module for them, hrDeviceTable has no network devices. */
static void
configure(int is_start)
{
    (void) is_start;
    if (!netsnmp_mirror_is_registered(&netsnmp_mirror_hr_network_table))
        return;
    netsnmp_mirror_serve(&netsnmp_mirror_hr_device_table, &netsnmp_mirror_stock_devices);
    netsnmp_mirror_serve(&netsnmp_mirror_hr_network_table, NULL);
}

const netsnmp_mirror_feature netsnmp_mirror_devices_feature = { .configure = configure };
