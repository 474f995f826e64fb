/* The host's TCP or UDP sockets, in the order of their addresses and ports. */
#ifndef NETSNMP_MIRROR_SOCKET_LIST_H
#define NETSNMP_MIRROR_SOCKET_LIST_H

#include "netlink-mirror/model/records.h"
#include "netlink-mirror/base/array.h"
#include "netlink-mirror/base/reader.h"
#include "socket_owners.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_inet_end {
    uint8_t         address[16];
    uint8_t         port[2];    /* big-endian */
} netsnmp_mirror_inet_end;

typedef struct netsnmp_mirror_inet_socket {
    /* The key. */
    uint8_t         family;     /* NETSNMP_MIRROR_IPV4 or NETSNMP_MIRROR_IPV6 */
    netsnmp_mirror_inet_end local, remote;
    /* For UDP the inode.  For TCP its place in the kernel's list. */
    uint8_t         instance[4];

    uint8_t         state;      /* the kernel's TCP_ value, for UDP too */
    uint32_t        inode;      /* 0 if no process can hold it */
} netsnmp_mirror_inet_socket;

typedef struct netsnmp_mirror_socket_list {
    netsnmp_mirror_array sockets;
    netsnmp_btree  *owners;     /* of all these sockets, or NULL */
} netsnmp_mirror_socket_list;

/* Each gives such a list.  The last two find the owners too, except in a place. */
extern const netsnmp_mirror_reader netsnmp_mirror_tcp_sockets, netsnmp_mirror_udp_sockets,
    netsnmp_mirror_tcp_listeners, netsnmp_mirror_udp_endpoints;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SOCKET_LIST_H */
