/* RFC1213-MIB's ipRouteTable: a row for each IPv4 destination. */
#ifndef NETSNMP_MIRROR_IP_ROUTE_TABLE_H
#define NETSNMP_MIRROR_IP_ROUTE_TABLE_H

config_require(netlink-mirror);
config_require(netlink-mirror/rows/route_rows);

void            netsnmp_mirror_serve_ip_route_table(void);

#endif                          /* NETSNMP_MIRROR_IP_ROUTE_TABLE_H */
