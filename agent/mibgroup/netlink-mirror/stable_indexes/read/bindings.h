/*
 * The ifIndex for each index of the kernel's.  Routes and neighbours are heard of on other
 * sockets and threads than their links, so any thread may call these, and a binding
 * outlasts its link for a while.
 *
 * A binding notes the stores that have used it, or that asked for it too early.  If it
 * then changes, what they hold is under the wrong ifIndex or missing, and they resync.
 */
#ifndef NETSNMP_MIRROR_BINDINGS_H
#define NETSNMP_MIRROR_BINDINGS_H

#include <pthread.h>

#include <net-snmp/library/btree.h>

#include "netlink-mirror/base/stable.h"
#include "netlink-mirror/model/records.h"

#pragma GCC visibility push(hidden)

/* As many deletions as the route socket and its queue can lag behind. */
#define NETSNMP_MIRROR_MOST_ENDED 32768

typedef struct netsnmp_mirror_bindings {
    pthread_mutex_t lock;       /* of the rest */
    netsnmp_btree  *tree;
    uint32_t       *ended;      /* a ring of the kernel's indexes that no link has now */
    uint32_t        next_ended;
} netsnmp_mirror_bindings;

/* Returns -1 when out of memory; close it all the same. */
int             netsnmp_mirror_bindings_open(netsnmp_mirror_bindings *self);
void            netsnmp_mirror_bindings_close(netsnmp_mirror_bindings *self);

/* Returns the set of stores that must resync, or -1 when out of memory. */
int             netsnmp_mirror_bind(netsnmp_mirror_bindings *self, uint32_t kernel_index,
                                    uint32_t if_index);
/* The link has gone. */
void            netsnmp_mirror_unbind(netsnmp_mirror_bindings *self, uint32_t kernel_index);

/* The ifIndex of the link that has this index, or of the first from it on, which it sets; or 0. */
uint32_t        netsnmp_mirror_present_at(netsnmp_mirror_bindings *self, uint32_t kernel_index);
uint32_t        netsnmp_mirror_present_from(netsnmp_mirror_bindings *self,
                                            uint32_t *kernel_index);

/* As in netsnmp_mirror_stable. */
int             netsnmp_mirror_renumber_event(netsnmp_mirror_bindings *self,
                                              netsnmp_mirror_event *event,
                                              enum netsnmp_mirror_if_unknown if_unknown);
/* A master or parent that is unknown becomes 0. */
void            netsnmp_mirror_renumber_link(netsnmp_mirror_bindings *self,
                                             netsnmp_mirror_link *link, uint32_t if_index,
                                             unsigned stores);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_BINDINGS_H */
