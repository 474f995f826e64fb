/* A row as the entry that stock's SET code works on. */
#ifndef NETSNMP_MIRROR_STOCK_ROUTE_H
#define NETSNMP_MIRROR_STOCK_ROUTE_H

config_require(ip-forward-mib/data_access/route);

struct netsnmp_mirror_route_row;

/* NULL when out of memory. */
struct netsnmp_route_s *netsnmp_mirror_stock_route(const struct netsnmp_mirror_route_row *row);

#endif                          /* NETSNMP_MIRROR_STOCK_ROUTE_H */
