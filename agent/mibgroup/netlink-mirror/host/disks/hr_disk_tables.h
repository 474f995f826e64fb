/* Each of these exists only where stock's module for it is built. */
#ifndef NETSNMP_MIRROR_HOST_DISKS_H
#define NETSNMP_MIRROR_HOST_DISKS_H

#include "read/block_devices.h"
#include "netlink-mirror/request/front.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_hr_disk_table, netsnmp_mirror_hr_partition_table;
extern const netsnmp_mirror_stock_module netsnmp_mirror_stock_disks;
/* feature.c has it: netlinkDisks. */
extern int      netsnmp_mirror_all_disks;

/*
 * The first disk from this hrDeviceIndex on.  NULL if there is none, or if the
 * query waits or has failed.
 */
const netsnmp_mirror_disk *netsnmp_mirror_disk_from(netsnmp_mirror_query *query, uint32_t least);
uint32_t        netsnmp_mirror_disk_index(const netsnmp_mirror_disk *disk);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_HOST_DISKS_H */
