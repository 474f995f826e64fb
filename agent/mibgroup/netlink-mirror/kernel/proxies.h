/* IPv4 proxy neighbours, which the kernel adds with no event. */
#ifndef NETSNMP_MIRROR_PROXIES_H
#define NETSNMP_MIRROR_PROXIES_H

#include "../base/reader.h"
#include "socket.h"

#pragma GCC visibility push(hidden)

/* Gives a tree of netsnmp_mirror_neighbour. */
extern const netsnmp_mirror_reader netsnmp_mirror_proxies;

/* A netsnmp_mirror_message_fn, for a context of that tree. */
int             netsnmp_mirror_take_proxy(const struct nlmsghdr *message,
                                          void *proxies);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROXIES_H */
