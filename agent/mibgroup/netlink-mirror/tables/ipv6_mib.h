/* IPV6-MIB's interfaces, from the mirror. */
#ifndef NETSNMP_MIRROR_IPV6_MIB_H
#define NETSNMP_MIRROR_IPV6_MIB_H

config_require(netlink-mirror);
config_require(netlink-mirror/store/link_set);
config_require(netlink-mirror/rows/addressed_links);

void            netsnmp_mirror_serve_ipv6_mib(void);

#endif                          /* NETSNMP_MIRROR_IPV6_MIB_H */
