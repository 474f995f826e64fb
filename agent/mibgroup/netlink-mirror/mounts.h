/* The family of mounts: hrStorageTable, hrFSTable and dskTable. */
#ifndef _MIBGROUP_NETLINK_MIRROR_MOUNTS_H
#define _MIBGROUP_NETLINK_MIRROR_MOUNTS_H

#ifdef HAVE_LIBMNL
config_require(netlink-mirror);
config_require(netlink-mirror/host/mountinfo);
config_require(netlink-mirror/host/statfs);
config_require(netlink-mirror/netns/mounts);
config_require(netlink-mirror/netns/prober);
config_require(netlink-mirror/mib/dsk_table);
config_require(netlink-mirror/mib/hr_fs_table);
config_require(netlink-mirror/stock/hr_storage_table);
config_require(netlink-mirror/stock/mounts);
config_require(netlink-mirror/mount_hooks);
config_require(netlink-mirror/statfs_helper);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_MOUNTS_H */
