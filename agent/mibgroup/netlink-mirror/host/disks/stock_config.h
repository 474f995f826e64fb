/* What the configuration says about disks. */
#ifndef NETSNMP_MIRROR_DISK_CONFIG_H
#define NETSNMP_MIRROR_DISK_CONFIG_H

#include "netlink-mirror/request/front.h"
#include "read/disk_io.h"

#pragma GCC visibility push(hidden)

extern struct netsnmp_mirror_disk_config {
    int             all;        /* netlinkDisks */
    /* Only its `count' and `listed' are set.  NULL without a `diskio' line. */
    netsnmp_mirror_disk_io_choice *lines;
} netsnmp_mirror_disk_config;

extern const netsnmp_mirror_stock_module netsnmp_mirror_stock_disk_io, netsnmp_mirror_stock_disks;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_DISK_CONFIG_H */
