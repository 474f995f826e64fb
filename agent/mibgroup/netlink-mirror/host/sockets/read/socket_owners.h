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
    uint32_t        inode;      /* the key */
    uint32_t        pid;        /* of a process that holds it, or 0 */
} netsnmp_mirror_owner;

/* A tree of these, or NULL. */
#define netsnmp_mirror_owners_new() \
    netsnmp_btree_create(sizeof(netsnmp_mirror_owner), sizeof(uint32_t))
/* Finds the owners of the sockets in it.  Returns a negative errno value on failure. */
int             netsnmp_mirror_owners_find(netsnmp_btree *owners);

/* Gives such a tree, of every socket that a process holds. */
extern const netsnmp_mirror_reader netsnmp_mirror_all_owners;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SOCKET_OWNERS_H */
