/* What the modules of stock behind the tables need. */
#ifndef NETSNMP_MIRROR_STOCK_MODULES_H
#define NETSNMP_MIRROR_STOCK_MODULES_H

#include "../request/front.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_stock_module
    netsnmp_mirror_stock_ipv4_interfaces, netsnmp_mirror_stock_ipv6_interfaces,
    netsnmp_mirror_stock_ip_if_stats, netsnmp_mirror_stock_addresses,
    netsnmp_mirror_stock_neighbours, netsnmp_mirror_stock_inet_cidr_routes,
    netsnmp_mirror_stock_ip_cidr_routes;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_STOCK_MODULES_H */
