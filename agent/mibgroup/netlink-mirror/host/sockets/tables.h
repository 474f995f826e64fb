/* TCP-MIB's and UDP-MIB's tables of sockets. */
#ifndef NETSNMP_MIRROR_SOCKET_TABLES_H
#define NETSNMP_MIRROR_SOCKET_TABLES_H

#include "netlink-mirror/request/front.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table
    netsnmp_mirror_tcp_conn_table, netsnmp_mirror_tcp_connection_table,
    netsnmp_mirror_tcp_listener_table, netsnmp_mirror_udp_table,
    netsnmp_mirror_udp_endpoint_table;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SOCKET_TABLES_H */
