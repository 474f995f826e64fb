/* hrStorageTable, hrFSTable and dskTable. */
config_require(netlink-mirror);
config_require(netlink-mirror/host/mounts/read/mountinfo);
config_require(netlink-mirror/host/mounts/read/statfs);
config_require(netlink-mirror/host/mounts/list);
config_require(netlink-mirror/host/mounts/probe);
config_require(netlink-mirror/host/mounts/prober);
config_require(netlink-mirror/host/mounts/dsk_table);
config_require(netlink-mirror/host/mounts/hr_fs_table);
config_require(netlink-mirror/host/mounts/hr_storage_table);
config_require(netlink-mirror/host/mounts/space);
config_require(netlink-mirror/host/mounts/ignored);
config_require(netlink-mirror/host/mounts/statfs_helper);
