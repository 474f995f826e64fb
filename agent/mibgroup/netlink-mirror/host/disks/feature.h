/* diskIOTable, hrDiskStorageTable, hrPartitionTable, and the disks in hrDeviceTable. */
#ifndef _MIBGROUP_NETLINK_MIRROR_DISKS_H
#define _MIBGROUP_NETLINK_MIRROR_DISKS_H

#ifdef HAVE_LIBMNL
config_require(netlink-mirror);
config_require(netlink-mirror/host/disks/diskio_hooks);
config_require(netlink-mirror/host/disks/read/block_devices);
config_require(netlink-mirror/host/disks/read/disk_io);
config_require(netlink-mirror/host/disks/read/numbering);
config_require(netlink-mirror/base/survey);
config_require(netlink-mirror/host/disks/disk_io_table);
config_require(netlink-mirror/host/disks/feature);
config_require(netlink-mirror/host/disks/hr_disk_tables);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_DISKS_H */
