#ifndef NETSNMP_MIRROR_DISK_IO_TABLE_H
#define NETSNMP_MIRROR_DISK_IO_TABLE_H

#include "read/disk_io.h"
#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_disk_io_table;
/* For other tables with the same rows. */
extern const netsnmp_mirror_follower_type netsnmp_mirror_disk_io_rows;
netsnmp_mirror_seek netsnmp_mirror_seek_disk_io;

/* Gives the table's rows an allocated choice, and reads what the loads start from. */
void            netsnmp_mirror_disk_io_start(void *rows, netsnmp_mirror_disk_io_choice *choice);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_DISK_IO_TABLE_H */
