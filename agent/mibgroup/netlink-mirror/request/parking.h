/*
 * A request that needs something slow is parked, and everyone else is served
 * meanwhile.  Net-SNMP calls it delegation, and orders it against SETs.  The host's
 * tables, the scripts and the contexts each have a parking, so that none of them can
 * use up the room of another.
 */
#ifndef NETSNMP_MIRROR_PARKING_H
#define NETSNMP_MIRROR_PARKING_H

#include "../netns/query.h"

#pragma GCC visibility push(hidden)

/* PDUs of one context. */
#define NETSNMP_MIRROR_MAX_PARKED 256

typedef struct netsnmp_mirror_policy {
    const char     *name;       /* no other has it */
    /* From a request's arrival, for something without which there is no answer. */
    uint64_t        longest;
    /* When there is no room the oldest read stops waiting, and not the newcomer. */
    int             evicts_oldest;
    /* A PDU's calls are attempted one after another. */
    int             in_turn;
} netsnmp_mirror_policy;

typedef struct netsnmp_mirror_parking {
    netsnmp_mirror_loop *loop;
    const netsnmp_mirror_policy *policy;
    struct netsnmp_mirror_parked_pdu *oldest, *newest;
    unsigned        pdu_count;
    netsnmp_btree  *shares;     /* how many of them each context has; NULL without any */
    int             closed;
} netsnmp_mirror_parking;

typedef struct netsnmp_mirror_call netsnmp_mirror_call;

/*
 * Deals with the call's requests that are marked as delegated, and unmarks those for
 * which it need not wait.  If it leaves any, the query says what they wait for.
 */
typedef void    netsnmp_mirror_attempter(netsnmp_mirror_query *query,
                                         const netsnmp_mirror_call *call);

/* One call of a handler. */
struct netsnmp_mirror_call {
    netsnmp_mib_handler *handler;
    netsnmp_handler_registration *reginfo;
    netsnmp_agent_request_info *reqinfo;
    netsnmp_request_info *requests;
    netsnmp_mirror_attempter *attempt;
};

void            netsnmp_mirror_parking_open(netsnmp_mirror_parking *parking,
                                            netsnmp_mirror_loop *loop,
                                            const netsnmp_mirror_policy *policy);

/*
 * Makes attempts, now and from the main loop, until one need not wait.  The attempter
 * is the call's own, or one that prepares for it.
 */
void            netsnmp_mirror_attempt_call(netsnmp_mirror_parking *parking,
                                            const netsnmp_mirror_call *call,
                                            netsnmp_mirror_attempter *attempter);
/* Makes another attempt for each PDU, now. */
void            netsnmp_mirror_parking_retry(netsnmp_mirror_parking *parking);
/*
 * Before a reload or the agent's end.  A read is served anew after the reload, and
 * anything else ends as if its deadline had come.
 */
void            netsnmp_mirror_parking_clear(netsnmp_mirror_parking *parking);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PARKING_H */
