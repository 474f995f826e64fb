/* IP-FORWARD-MIB's ipCidrRouteTable. */
#ifndef NETSNMP_MIRROR_IP_CIDR_ROUTE_TABLE_H
#define NETSNMP_MIRROR_IP_CIDR_ROUTE_TABLE_H

config_require(netlink-mirror);
config_require(netlink-mirror/rows/route_counts);
config_require(netlink-mirror/rows/route_rows);
config_require(netlink-mirror/rows/stock_route);

void            netsnmp_mirror_serve_ip_cidr_route_table(void);

extern const struct netsnmp_mirror_route_view netsnmp_mirror_ip_cidr_view;

#endif                          /* NETSNMP_MIRROR_IP_CIDR_ROUTE_TABLE_H */
