#ifndef NETSNMP_MIRROR_DISK_IO_TABLE_H
#define NETSNMP_MIRROR_DISK_IO_TABLE_H

#include "read/disk_io.h"
#include "netlink-mirror/request/front.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_disk_io_table;
extern const netsnmp_mirror_stock_module netsnmp_mirror_stock_disk_io;
/* For other tables with the same rows. */
extern const netsnmp_mirror_follower_type netsnmp_mirror_disk_io_rows;
netsnmp_mirror_seek_number netsnmp_mirror_seek_disk_io;

/* feature.c has it: a netsnmp_mirror_listed_disk for each `diskio' line. */
extern netsnmp_mirror_array netsnmp_mirror_diskio_lines;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_DISK_IO_TABLE_H */
