/* IPv4 proxy neighbours, which the kernel adds with no event. */
#ifndef NETSNMP_MIRROR_PROXIES_H
#define NETSNMP_MIRROR_PROXIES_H

#include <net-snmp/library/btree.h>

#include "socket.h"

#pragma GCC visibility push(hidden)

/* Fills a tree of netsnmp_mirror_neighbour.  There is no filter. */
int             netsnmp_mirror_fetch_proxies(netsnmp_mirror_socket *sock,
                                             unsigned filter,
                                             netsnmp_btree *proxies);

/* A netsnmp_mirror_message_fn, for a context of that tree. */
int             netsnmp_mirror_take_proxy(const struct nlmsghdr *message,
                                          void *proxies);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROXIES_H */
