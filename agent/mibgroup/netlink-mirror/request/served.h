/* The handler of a table.  It finds the instance, and waits until that has the table's stores. */
#ifndef NETSNMP_MIRROR_SERVED_H
#define NETSNMP_MIRROR_SERVED_H

#include "parking.h"
#include "table.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_MAX_WALKS 32

/* A table as one instance serves it: what a handler's myvoid points to. */
typedef struct netsnmp_mirror_served {
    const netsnmp_mirror_table *table;
    netsnmp_mirror_netns *netns;
    netsnmp_mirror_parking *parking;
    /* Stock's, or NULL.  Its time-out, which can be SET, bounds a sample's age. */
    netsnmp_cache  *cache;
    /*
     * NULL, or puts the instance of the PDU's context in query->netns.  Returns 1 then,
     * 0 while that must be awaited, and -1 if there is none.
     */
    int             (*choose)(netsnmp_mirror_query *query, const netsnmp_pdu *pdu);
    /* Hashes of where the latest walks have got to.  Each column is a walk. */
    uint64_t        walks[NETSNMP_MIRROR_MAX_WALKS];
    unsigned        walks_begun;
} netsnmp_mirror_served;

/* The call's attempts are made once the table's stores have loaded. */
void            netsnmp_mirror_serve_call(const netsnmp_mirror_call *call);

/* The handler of GET and GETNEXT. */
Netsnmp_Node_Handler netsnmp_mirror_read;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SERVED_H */
