/*
 * When IPv6 default routes expire.  Each router advertisement extends their
 * life with no event.
 */
#ifndef NETSNMP_MIRROR_LIFETIMES_H
#define NETSNMP_MIRROR_LIFETIMES_H

#include "../base/reader.h"
#include "socket.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_lifetime {
    uint8_t         gateway[16];        /* the key runs from here... */
    uint8_t         link_key[4];
    uint8_t         table_key[4];
    uint8_t         metric_key[4];      /* ...to here */
    uint8_t         expires;    /* 0 if it never does */
    uint8_t         multipath;
    uint64_t        deadline;   /* netsnmp_mirror_now() */
} netsnmp_mirror_lifetime;

/*
 * Reads a tree of these, for the gateways of the routes.  A variant that is their
 * RTPROT_ value, not 0, spares the kernel from sending a full routing table.
 */
int             netsnmp_mirror_read_lifetimes(const netsnmp_mirror_reader *reader,
                                              void **lifetimes);

/* A netsnmp_mirror_message_fn, for a context of that tree. */
int             netsnmp_mirror_take_lifetime(const struct nlmsghdr *message,
                                             void *lifetimes);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LIFETIMES_H */
