/* The tables of the stores.  Each has a file here, which the patch of its stock module brings. */
#ifndef NETSNMP_MIRROR_TABLES_H
#define NETSNMP_MIRROR_TABLES_H

#include "../request/table.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table
    /* IF-MIB */
    netsnmp_mirror_if_table, netsnmp_mirror_if_x_table,
    /* IP-MIB and RFC1213-MIB */
    netsnmp_mirror_ip_addr_table, netsnmp_mirror_ip_address_table,
    netsnmp_mirror_ip_address_prefix_table, netsnmp_mirror_scope_zone_table,
    netsnmp_mirror_ipv4_interface_table, netsnmp_mirror_ipv6_interface_table,
    netsnmp_mirror_ip_if_stats_table, netsnmp_mirror_default_router_table,
    netsnmp_mirror_at_table, netsnmp_mirror_net_to_media_table,
    netsnmp_mirror_net_to_physical_table, netsnmp_mirror_ip_route_table,
    /* IP-FORWARD-MIB */
    netsnmp_mirror_inet_cidr_route_table, netsnmp_mirror_inet_cidr_route_number,
    netsnmp_mirror_ip_cidr_route_table, netsnmp_mirror_ip_cidr_route_number,
    /* IPV6-MIB */
    netsnmp_mirror_ipv6_if_number, netsnmp_mirror_ipv6_if_table,
    netsnmp_mirror_ipv6_if_stats_table,
    /* EtherLike-MIB: until Net-SNMP 5.9.4, and from 5.9.5 */
    netsnmp_mirror_dot3_from_ethtool, netsnmp_mirror_dot3_from_netlink;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_TABLES_H */
