/* A short list that the kernel changes with no event, dumped on demand. */
#ifndef NETSNMP_MIRROR_LISTING_H
#define NETSNMP_MIRROR_LISTING_H

#include "query.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_listing {
    const char     *subject;    /* for the log */
    size_t          record_size, key_size;
    /* Runs on a worker.  Returns 0 or a negative errno value. */
    int             (*fetch)(netsnmp_mirror_socket *sock, unsigned filter,
                             netsnmp_btree *records);
} netsnmp_mirror_listing;

/*
 * The records, valid until the main loop next runs and at most a second old,
 * unless the kernel is slow to answer.  NULL if it has yet to answer at all.
 */
const netsnmp_btree *netsnmp_mirror_list(netsnmp_mirror_query *query,
                                         const netsnmp_mirror_listing *listing,
                                         unsigned filter);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LISTING_H */
