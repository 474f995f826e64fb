/* IP-FORWARD-MIB's inetCidrRouteTable and inetCidrRouteNumber. */
#ifndef NETSNMP_MIRROR_INET_CIDR_ROUTE_TABLE_H
#define NETSNMP_MIRROR_INET_CIDR_ROUTE_TABLE_H

config_require(netlink-mirror);
config_require(netlink-mirror/rows/route_counts);
config_require(netlink-mirror/rows/route_rows);
config_require(netlink-mirror/rows/stock_route);

void            netsnmp_mirror_serve_inet_cidr_route_table(void);

#endif                          /* NETSNMP_MIRROR_INET_CIDR_ROUTE_TABLE_H */
