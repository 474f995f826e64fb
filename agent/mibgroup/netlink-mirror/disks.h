/* diskIOTable, hrDiskStorageTable, hrPartitionTable, and the disks in hrDeviceTable. */
#ifndef _MIBGROUP_NETLINK_MIRROR_DISKS_H
#define _MIBGROUP_NETLINK_MIRROR_DISKS_H

#ifdef HAVE_LIBMNL
config_require(netlink-mirror);
config_require(netlink-mirror/diskio_hooks);
config_require(netlink-mirror/host/block_devices);
config_require(netlink-mirror/host/disk_io);
config_require(netlink-mirror/host/numbering);
config_require(netlink-mirror/host/survey);
config_require(netlink-mirror/mib/disk_io_table);
config_require(netlink-mirror/stock/disk_config);
config_require(netlink-mirror/stock/host_disks);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_DISKS_H */
