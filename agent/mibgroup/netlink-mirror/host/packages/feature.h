/* hrSWInstalledTable, where dpkg keeps the packages. */
#ifndef _MIBGROUP_NETLINK_MIRROR_PACKAGES_H
#define _MIBGROUP_NETLINK_MIRROR_PACKAGES_H

#if defined(HAVE_LIBMNL) && defined(HAVE_DPKG_QUERY)
config_require(netlink-mirror);
config_require(netlink-mirror/host/packages/read/dpkg);
config_require(netlink-mirror/host/packages/feature);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_PACKAGES_H */
