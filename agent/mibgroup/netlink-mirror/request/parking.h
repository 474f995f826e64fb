/*
 * A request that needs something slow is parked, and everyone else is served
 * meanwhile.  Net-SNMP calls it delegation.  query.h has the deadlines.
 */
#ifndef NETSNMP_MIRROR_PARKING_H
#define NETSNMP_MIRROR_PARKING_H

#include "table.h"

#pragma GCC visibility push(hidden)

/* The agent searches its delegated requests from their start. */
#define NETSNMP_MIRROR_MAX_PARKED 256
#define NETSNMP_MIRROR_MAX_WALKS 32

typedef struct netsnmp_mirror_parking {
    netsnmp_mirror_loop *loop;
    netsnmp_mirror_timer timer;
    struct netsnmp_mirror_parked_pdu *pdus;     /* oldest first */
    unsigned        pdu_count;
    int             closed;
    uint32_t        parked, timed_out;  /* PDUs, for the health MIB */
} netsnmp_mirror_parking;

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

/* One call of a handler. */
typedef struct netsnmp_mirror_call {
    netsnmp_mib_handler *handler;
    netsnmp_handler_registration *reginfo;
    netsnmp_agent_request_info *reqinfo;
    netsnmp_request_info *requests;
    /*
     * Runs once the table's stores have loaded.  It deals with the requests that
     * are marked as delegated, and unmarks those for which it need not wait.
     */
    void            (*attempt)(netsnmp_mirror_query *query,
                               const struct netsnmp_mirror_call *call);
} netsnmp_mirror_call;

void            netsnmp_mirror_parking_open(netsnmp_mirror_parking *parking,
                                            netsnmp_mirror_loop *loop);
/* Ends every parked request now, as if its deadline had come. */
void            netsnmp_mirror_parking_clear(netsnmp_mirror_parking *parking);

/*
 * The agent's own queries, such as those of `monitor', wait in a nested loop that
 * knows nothing of ours.  A subagent's requests come the same way, but do not.
 */
int             netsnmp_mirror_is_internal(const netsnmp_agent_session *asp);

/* Makes attempts, now and from the main loop, until one need not wait. */
void            netsnmp_mirror_serve_call(const netsnmp_mirror_call *call);

/* The handler of GET and GETNEXT. */
Netsnmp_Node_Handler netsnmp_mirror_read;

/*
 * For code that cannot be parked: while this returns 1 the query has waited, in
 * the mirror's loop, and is ready for another attempt.  Start with only its
 * netns and max_age set.
 */
int             netsnmp_mirror_try_again(netsnmp_mirror_query *query);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PARKING_H */
