#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "agent_global_vars.h"

#include "../base/hash.h"
#include "parking.h"

/* Of all contexts together.  The second half is kept for those that have only a few. */
#define ROOM 32768
#define A_FEW 8

typedef struct parked_call {
    netsnmp_mirror_call call;
    netsnmp_mirror_attempter *attempter;
    int             mode;
    netsnmp_mirror_waiter waiter;
    struct netsnmp_mirror_parked_pdu *pdu;
    struct parked_call *next;
} parked_call;

/*
 * Part of the PDU's own data, so it goes with the PDU however that ends.  In a subagent
 * that data outlives the agent's session, of which each phase of a SET has a new one.
 */
typedef struct netsnmp_mirror_parked_pdu {
    netsnmp_mirror_parking *parking;
    uint64_t        context;    /* a hash of its name */
    netsnmp_mirror_deadlines deadlines;
    int             is_evicted;
    parked_call    *calls;      /* it is in the parking while it has any */
    struct netsnmp_mirror_parked_pdu *older, *newer;
} parked_pdu;

typedef struct share {
    uint64_t        context;
    unsigned        pdus;
} share;

/* The query comes with its deadlines. */
static void
attempt(netsnmp_mirror_query *query, const netsnmp_mirror_call *call,
        netsnmp_mirror_attempter *attempter, int may_wait)
{
    query->netns = NULL;
    netsnmp_mirror_begin_attempt(query, may_wait);
    attempter(query, call);
    if (query->gave_up && !query->wait_until && call->reqinfo->asp->flags & SNMP_AGENT_FLAGS_WAITED)
        netsnmp_request_timed_out(call->reqinfo->asp);
}

/*
 * Room
 */

static void
leave(parked_pdu *pdu)
{
    netsnmp_mirror_parking *parking = pdu->parking;
    share          *its = netsnmp_btree_find(parking->shares, &pdu->context);

    *(pdu->older ? &pdu->older->newer : &parking->oldest) = pdu->newer;
    *(pdu->newer ? &pdu->newer->older : &parking->newest) = pdu->older;
    if (--its->pdus == 0)
        netsnmp_btree_remove(parking->shares, &pdu->context);
    if (--parking->pdu_count == 0) {
        netsnmp_btree_free(parking->shares);
        parking->shares = NULL;
    }
}

/* Returns 0 if there is no room. */
static int
enter(parked_pdu *pdu)
{
    netsnmp_mirror_parking *parking = pdu->parking;
    netsnmp_btree  *shares =
        parking->shares ? parking->shares : netsnmp_btree_create(sizeof(share), sizeof(uint64_t));
    share          *its = shares ? netsnmp_btree_find(shares, &pdu->context) : NULL;
    unsigned        had = its ? its->pdus : 0;

    if (had >= NETSNMP_MIRROR_MAX_PARKED || parking->pdu_count >= (had < A_FEW ? ROOM : ROOM / 2))
        return 0;
    if (!its && (!shares || (its = netsnmp_btree_insert(shares, &pdu->context, NULL)) == NULL)) {
        if (!parking->shares)
            netsnmp_btree_free(shares);
        return 0;
    }
    its->pdus = had + 1;
    parking->shares = shares;
    parking->pdu_count++;
    pdu->newer = NULL;
    pdu->older = parking->newest;
    *(pdu->older ? &pdu->older->newer : &parking->oldest) = pdu;
    parking->newest = pdu;
    return 1;
}

/*
 * Parked calls
 */

static void
unpark(parked_call *parked)
{
    parked_pdu     *pdu = parked->pdu;
    parked_call   **at = &pdu->calls;

    while (*at != parked)
        at = &(*at)->next;
    *at = parked->next;
    netsnmp_mirror_waiter_cancel(&parked->waiter);
    free(parked);
    if (!pdu->calls)
        leave(pdu);
}

/* Without a query the call only waits for its turn. */
static void
suspend(parked_call *parked, const netsnmp_mirror_query *query)
{
    netsnmp_request_info *request;

    for (request = parked->call.requests; request; request = request->next)
        if (request->delegated)
            request->delegated = REQUEST_IS_SUSPENDED;
    if (query)
        netsnmp_mirror_await(&parked->waiter, query->awaits ? query->awaits :
                             query->netns ? &query->netns->waiters : NULL, query->wait_until);
}

/* The agent's main loop takes a PDU on from there, once nothing is delegated. */
static void
resume(void *context)
{
    parked_call    *parked = context;
    parked_pdu     *pdu = parked->pdu;
    netsnmp_agent_request_info *reqinfo = parked->call.reqinfo;
    int             mode = reqinfo->mode;
    netsnmp_mirror_query query;

    query.deadlines = pdu->deadlines;
    while (parked) {
        reqinfo->mode = parked->mode;
        attempt(&query, &parked->call, parked->attempter,
                !pdu->is_evicted && !pdu->parking->closed);
        reqinfo->mode = mode;
        /* What the helper in front of us does after a call. */
        if (mode == MODE_GETBULK)
            netsnmp_bulk_to_next_fix_requests(parked->call.requests);
        if (query.wait_until) {
            suspend(parked, &query);
            break;
        }
        unpark(parked);
        netsnmp_resume_request(reqinfo->asp);
        parked = pdu->parking->policy->in_turn ? pdu->calls : NULL;
    }
    pdu->deadlines = query.deadlines;
}

static void
evict(parked_pdu *pdu)
{
    pdu->is_evicted = 1;
    while (pdu->calls)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a call that is freed has left the list */
        resume(pdu->calls);
}

/* The oldest read is the one most likely to have been given up by its manager. */
static int
evict_oldest_read(netsnmp_mirror_parking *parking)
{
    parked_pdu     *pdu = parking->oldest;

    while (pdu && !MODE_IS_GET(pdu->calls->mode))
        pdu = pdu->newer;
    if (pdu)
        evict(pdu);
    return pdu != NULL;
}

static void
free_pdu(void *data)
{
    parked_pdu     *pdu = data;

    while (pdu->calls)
        unpark(pdu->calls);
    free(pdu);
}

/* NULL when out of memory. */
static parked_pdu *
new_pdu(netsnmp_mirror_parking *parking, netsnmp_agent_request_info *reqinfo)
{
    const netsnmp_pdu *header = reqinfo->asp->pdu;
    parked_pdu     *pdu = calloc(1, sizeof(*pdu));
    netsnmp_data_list *data =
        pdu ? netsnmp_create_data_list(parking->policy->name, pdu, free_pdu) : NULL;

    if (!data) {
        free(pdu);
        return NULL;
    }
    pdu->parking = parking;
    pdu->context = netsnmp_mirror_hash(0, header->contextName, header->contextNameLen);
    netsnmp_agent_add_list_data(reqinfo, data);
    return pdu;
}

/* NULL if there is no room. */
static parked_call *
park(parked_pdu *pdu, const netsnmp_mirror_call *call, netsnmp_mirror_attempter *attempter)
{
    netsnmp_mirror_parking *parking = pdu->parking;
    parked_call    *parked = calloc(1, sizeof(*parked)), **end = &pdu->calls;

    if (!parked ||
        !(pdu->calls || enter(pdu) ||
          (parking->policy->evicts_oldest && evict_oldest_read(parking) && enter(pdu)))) {
        free(parked);
        return NULL;
    }
    parked->call = *call;
    parked->attempter = attempter;
    parked->mode = call->reqinfo->mode;
    parked->waiter.loop = parking->loop;
    parked->waiter.timer = NETSNMP_MIRROR_TIMER(resume, parked);
    parked->pdu = pdu;
    while (*end)
        end = &(*end)->next;
    return *end = parked;
}

void
netsnmp_mirror_attempt_call(netsnmp_mirror_parking *parking, const netsnmp_mirror_call *call,
                            netsnmp_mirror_attempter *attempter)
{
    netsnmp_agent_session *asp = call->reqinfo->asp;
    parked_pdu     *pdu = call->reqinfo->agent_data ?
        netsnmp_agent_get_list_data(call->reqinfo, parking->policy->name) : NULL;
    int             is_behind = pdu && pdu->calls && parking->policy->in_turn;
    netsnmp_request_info *request;
    netsnmp_mirror_query query;
    parked_call    *parked;

    for (request = call->requests; request; request = request->next)
        request->delegated = !request->processed;
    query.deadlines = pdu ? pdu->deadlines : (netsnmp_mirror_deadlines) {
        .longest = parking->policy->longest,
        .spent = asp->flags & SNMP_AGENT_FLAGS_WAITED ?
            NETSNMP_MIRROR_MS(netsnmp_request_age(asp)) : 0
    };
    if (!is_behind) {
        attempt(&query, call, attempter, !parking->closed && !(pdu && pdu->is_evicted));
        if (query.wait_until && !pdu)
            pdu = new_pdu(parking, call->reqinfo);
        if (pdu)
            pdu->deadlines = query.deadlines;
        if (!query.wait_until)
            return;
    }
    parked = pdu ? park(pdu, call, attempter) : NULL;
    if (parked) {
        suspend(parked, is_behind ? NULL : &query);
        return;
    }
    netsnmp_request_timed_out(asp);
    attempt(&query, call, attempter, 0);
}

void
netsnmp_mirror_parking_retry(netsnmp_mirror_parking *parking)
{
    parked_pdu     *pdu, *newer;

    for (pdu = parking->oldest; pdu; pdu = newer) {
        newer = pdu->newer;
        resume(pdu->calls);
    }
}

void
netsnmp_mirror_parking_open(netsnmp_mirror_parking *parking, netsnmp_mirror_loop *loop,
                            const netsnmp_mirror_policy *policy)
{
    *parking = (netsnmp_mirror_parking) { .loop = loop, .policy = policy };
}

void
netsnmp_mirror_parking_clear(netsnmp_mirror_parking *parking)
{
    parking->closed = 1;
    while (parking->oldest)
        if (!netsnmp_running ||
            !netsnmp_restart_request(parking->oldest->calls->call.reqinfo->asp))
            evict(parking->oldest);
    netsnmp_check_delegated_requests();
    parking->closed = 0;
}
