/* The netlink mirror's core.  Each table brings itself in. */
#ifndef _MIBGROUP_NETLINK_MIRROR_H
#define _MIBGROUP_NETLINK_MIRROR_H

config_require(netlink-mirror/descriptors);
config_require(netlink-mirror/directives);

#ifdef HAVE_LIBMNL
config_require(if-mib/data_access/interface);
config_require(netlink-mirror/index/layer);
config_require(netlink-mirror/module);
config_require(netlink-mirror/stock/links);
#else
config_require(netlink-mirror/unavailable);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_H */
