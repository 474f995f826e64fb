/* diskIOTable, hrDiskStorageTable, hrPartitionTable, and the disks in hrDeviceTable. */
config_require(netlink-mirror);
config_require(netlink-mirror/host/disks/read/block_devices);
config_require(netlink-mirror/host/disks/read/disk_io);
config_require(netlink-mirror/host/disks/read/numbering);
config_require(netlink-mirror/host/disks/disk_io_table);
config_require(netlink-mirror/host/disks/hr_disk_tables);
