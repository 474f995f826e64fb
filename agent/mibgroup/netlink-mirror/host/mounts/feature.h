/* The family of mounts: hrStorageTable, hrFSTable and dskTable. */
#ifndef _MIBGROUP_NETLINK_MIRROR_MOUNTS_H
#define _MIBGROUP_NETLINK_MIRROR_MOUNTS_H

#ifdef HAVE_LIBMNL
config_require(netlink-mirror);
config_require(netlink-mirror/host/mounts/read/mountinfo);
config_require(netlink-mirror/host/mounts/read/statfs);
config_require(netlink-mirror/host/mounts/list);
config_require(netlink-mirror/host/mounts/prober);
config_require(netlink-mirror/host/mounts/dsk_table);
config_require(netlink-mirror/host/mounts/hr_fs_table);
config_require(netlink-mirror/host/mounts/hr_storage_table);
config_require(netlink-mirror/host/mounts/devices);
config_require(netlink-mirror/host/mounts/hooks);
config_require(netlink-mirror/host/mounts/statfs_helper);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_MOUNTS_H */
