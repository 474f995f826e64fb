/* ipDefaultRouterTable, from the mirror. */
#ifndef NETSNMP_MIRROR_DEFAULT_ROUTERS_H
#define NETSNMP_MIRROR_DEFAULT_ROUTERS_H

config_require(netlink-mirror);
config_require(netlink-mirror/kernel/lifetimes);
config_require(netlink-mirror/store/listing);

void            netsnmp_mirror_serve_default_router_table(void);

#endif                          /* NETSNMP_MIRROR_DEFAULT_ROUTERS_H */
