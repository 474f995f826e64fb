/*
 * Which process holds a socket.  The kernel tells only through /proc/PID/fd, at
 * several times the cost of listing the sockets.
 */
#ifndef NETSNMP_MIRROR_SOCKET_OWNERS_H
#define NETSNMP_MIRROR_SOCKET_OWNERS_H

#include <stdint.h>

#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_owner {
    uint8_t         inode[4];   /* the key */
    uint32_t        pid;        /* of a process that holds it, or 0 */
} netsnmp_mirror_owner;

/* A tree of these.  The two functions return NULL when out of memory. */
netsnmp_btree  *netsnmp_mirror_owners_new(void);
netsnmp_mirror_owner *netsnmp_mirror_owner_add(netsnmp_btree *owners, uint32_t inode);
/* Finds the owners of the sockets added.  Returns a negative errno value on failure. */
int             netsnmp_mirror_owners_find(netsnmp_btree *owners);
/* 0 if there is none. */
uint32_t        netsnmp_mirror_owner_of(const netsnmp_btree *owners, uint32_t inode);

/* Gives such a tree, of every socket that a process holds. */
extern const netsnmp_mirror_reader netsnmp_mirror_all_owners;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SOCKET_OWNERS_H */
