/* What full detail changes in the route tables (RFC 4292). */
#ifndef NETSNMP_MIRROR_ROUTE_DETAIL_H
#define NETSNMP_MIRROR_ROUTE_DETAIL_H

#include "../rows/route_rows.h"

int             netsnmp_mirror_describe_route(netsnmp_mirror_route_row *row);

extern const netsnmp_mirror_table netsnmp_mirror_ip_cidr_route_number;

#endif                          /* NETSNMP_MIRROR_ROUTE_DETAIL_H */
