/* The agent's end of the opener.  Its functions block, so they are for workers. */
#ifndef NETSNMP_MIRROR_OPENER_H
#define NETSNMP_MIRROR_OPENER_H

#include <pthread.h>

#include "netlink-mirror/base/place.h"
#include "../opener/protocol.h"
#include "netlink-mirror/base/array.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_opener {
    int             fd;
    pthread_mutex_t lock;       /* from a request until its answer */
} netsnmp_mirror_opener;

/* Returns a descriptor, or 0 where none is due, or a negative errno value. */
int             netsnmp_mirror_opener_ask(netsnmp_mirror_opener *opener,
                                          const netsnmp_mirror_opener_request *request);

/* Fills an array of netsnmp_mirror_namespace.  Returns 0 or a negative errno value. */
int             netsnmp_mirror_opener_list(netsnmp_mirror_opener *opener, unsigned flags,
                                           netsnmp_mirror_array *namespaces);

typedef struct netsnmp_mirror_namespace_place {
    netsnmp_mirror_place place;
    netsnmp_mirror_opener *opener;
    netsnmp_mirror_namespace where;
} netsnmp_mirror_namespace_place;

/* Sets the place's functions; the rest is the caller's to fill in. */
void            netsnmp_mirror_namespace_place_open(netsnmp_mirror_namespace_place *self);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OPENER_H */
