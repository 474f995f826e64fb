/*
 * A short list that the kernel changes with no event.  It is dumped on demand,
 * by a worker, since a dump may have to wait for the RTNL lock.
 */
#ifndef NETSNMP_MIRROR_LISTING_H
#define NETSNMP_MIRROR_LISTING_H

#include <net-snmp/library/btree.h>

#include "../kernel/socket.h"
#include "../kernel/worker.h"

typedef struct netsnmp_mirror_listing {
    const char     *subject;    /* for the log */
    size_t          record_size, key_size;
    /* Runs on the worker.  Returns 0 or a negative errno value. */
    int             (*fetch)(netsnmp_mirror_socket *sock, unsigned filter,
                             netsnmp_btree *records);

    /* The rest is private, and starts as zero. */
    netsnmp_mirror_worker *worker;
    netsnmp_btree  *held, *coming;
    uint64_t        asked_at;
    unsigned        filter;
    int             pending, error;
} netsnmp_mirror_listing;

/*
 * The records, valid until the next call and at most a second old, unless the
 * kernel is slow to answer.  NULL if it has yet to answer at all.
 */
const netsnmp_btree *netsnmp_mirror_list(netsnmp_mirror_listing *listing,
                                         unsigned filter);

#endif                          /* NETSNMP_MIRROR_LISTING_H */
