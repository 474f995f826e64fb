/* Events packed end to end. */
#ifndef NETSNMP_MIRROR_BATCH_H
#define NETSNMP_MIRROR_BATCH_H

#include "records.h"

#pragma GCC visibility push(hidden)

/* All zero is an empty batch. */
typedef struct netsnmp_mirror_batch {
    char           *bytes;
    size_t          taken, used, capacity;
} netsnmp_mirror_batch;

/* Returns -1, with the batch unchanged, when out of memory. */
int             netsnmp_mirror_batch_add(netsnmp_mirror_batch *batch,
                                         const netsnmp_mirror_event *event);

/* The oldest event not yet taken, or NULL. */
const netsnmp_mirror_event *netsnmp_mirror_batch_take(netsnmp_mirror_batch *batch);

void            netsnmp_mirror_batch_free(netsnmp_mirror_batch *batch);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_BATCH_H */
