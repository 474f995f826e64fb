/* HOST-RESOURCES-MIB hrDeviceTable and hrNetworkTable. */
#ifndef NETSNMP_MIRROR_DEVICE_TABLES_H
#define NETSNMP_MIRROR_DEVICE_TABLES_H

#include "netlink-mirror/request/front.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_hr_device_table, netsnmp_mirror_hr_network_table;
extern const netsnmp_mirror_stock_module netsnmp_mirror_stock_devices;
/* Without stock's module for them, hrDeviceTable has none. */
extern int      netsnmp_mirror_has_network_devices;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_DEVICE_TABLES_H */
