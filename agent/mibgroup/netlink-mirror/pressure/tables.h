/* NET-SNMP-NETLINK-PRESSURE-MIB. */
#ifndef NETSNMP_MIRROR_PRESSURE_TABLES_H
#define NETSNMP_MIRROR_PRESSURE_TABLES_H

#include "netlink-mirror/request/table.h"

#if defined(USING_NETLINK_MIRROR_HOST_DISKS_FEATURE_MODULE) && defined(USING_UCD_SNMP_DISKIO_MODULE)
#define NETSNMP_MIRROR_HAS_DISK_TIMES 1
#include "netlink-mirror/host/disks/disk_io_table.h"
#endif

#pragma GCC visibility push(hidden)

/* Up to one without a name. */
extern const netsnmp_mirror_table netsnmp_mirror_pressure_tables[];
extern const netsnmp_mirror_table netsnmp_mirror_disk_time_table;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PRESSURE_TABLES_H */
