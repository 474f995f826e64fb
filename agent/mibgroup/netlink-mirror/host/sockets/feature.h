/* The family of TCP's and UDP's tables. */
#ifndef _MIBGROUP_NETLINK_MIRROR_SOCKETS_H
#define _MIBGROUP_NETLINK_MIRROR_SOCKETS_H

#ifdef HAVE_LIBMNL
config_require(netlink-mirror);
config_require(netlink-mirror/host/sockets/read/socket_list);
config_require(netlink-mirror/host/sockets/read/socket_owners);
config_require(netlink-mirror/host/sockets/tables);
config_require(netlink-mirror/host/sockets/feature);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_SOCKETS_H */
