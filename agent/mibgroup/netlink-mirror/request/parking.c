#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../base/hash.h"
#include "parking.h"

#define DATA_NAME "netlink_mirror_parking"
#define DEFAULT_MAX_AGE NETSNMP_MIRROR_SECONDS(3)       /* ifTable's */

#ifdef NETSNMP_TRANSPORT_CALLBACK_DOMAIN
extern netsnmp_session *callback_master_sess;
#endif

typedef struct parked_call {
    netsnmp_mirror_call call;
    int             mode;
    struct parked_call *next;
} parked_call;

/* Part of the PDU's own data, so it goes with the PDU however that ends. */
typedef struct netsnmp_mirror_parked_pdu {
    netsnmp_mirror_parking *parking;
    netsnmp_mirror_deadlines deadlines;
    parked_call    *calls;      /* it is in the list while it has any */
    int             timed_out;
    struct netsnmp_mirror_parked_pdu *next;
} parked_pdu;

static void
begin_attempt(netsnmp_mirror_query *query)
{
    query->now = netsnmp_mirror_now();
    if (!query->deadlines.began)
        query->deadlines.began = query->now;
    query->wait_until = 0;
    query->gave_up = query->failed = query->mid_walk = 0;
}

/* So that a poll sees what the kernel has not announced.  Our own would stall the agent. */
static int
waits_for_audit(netsnmp_mirror_query *query, const netsnmp_mirror_table *table,
                const netsnmp_agent_request_info *reqinfo)
{
    uint64_t        until;

    if (!table->needs || !MODE_IS_GET(reqinfo->mode) || netsnmp_mirror_is_internal(reqinfo->asp))
        return 0;
    until = netsnmp_mirror_await_audits(query->netns, table->needs, query->now);
    return until && netsnmp_mirror_wait_for_sample(query, until);
}

static void
attempt(netsnmp_mirror_query *query, const netsnmp_mirror_call *call)
{
    const netsnmp_mirror_served *served = call->handler->myvoid;
    const netsnmp_mirror_table *table = served->table;
    netsnmp_request_info *request;
    int             ready;

    query->netns = served->netns;
    query->max_age = !served->cache ? DEFAULT_MAX_AGE :
        NETSNMP_MIRROR_SECONDS(SNMP_MAX(served->cache->timeout, 0));
    ready = served->choose ? served->choose(query, call->reqinfo->asp->pdu) : 1;
    if (ready > 0) {
        query->rows = table->rows ? netsnmp_mirror_follow(query->netns, table->rows, NULL) : NULL;
        ready = table->rows && !query->rows ? -1 :
            netsnmp_mirror_need(query->netns, table->needs, query->deadlines.began);
    }
    if (ready > 0) {
        if (!waits_for_audit(query, table, call->reqinfo))
            call->attempt(query, call);
        return;
    }
    if (ready == 0 && netsnmp_mirror_wait_for_load(query))
        return;
    /* An empty table would be a wrong answer. */
    for (request = call->requests; request; request = request->next)
        if (request->delegated)
            netsnmp_request_set_error(request, MODE_IS_GET(call->reqinfo->mode) ?
                                      SNMP_ERR_GENERR : SNMP_ERR_RESOURCEUNAVAILABLE);
}

/* The PDU's deadlines outlast the attempt.  Returns until when it waits, or 0. */
static uint64_t
attempt_for(parked_pdu *pdu, const netsnmp_mirror_call *call)
{
    netsnmp_mirror_query query;

    query.deadlines = pdu->deadlines;
    query.may_wait = !pdu->parking->closed;
    begin_attempt(&query);
    attempt(&query, call);
    pdu->deadlines = query.deadlines;
    if (query.gave_up && !query.wait_until && !pdu->timed_out) {
        pdu->timed_out = 1;
        pdu->parking->timed_out++;
    }
    return query.wait_until;
}

static void
wake_at(netsnmp_mirror_parking *parking, uint64_t time)
{
    uint64_t        now = netsnmp_mirror_now();

    netsnmp_mirror_timer_set(parking->loop, &parking->timer, time > now ? time - now : 0);
}

static void
leave_list(parked_pdu *pdu)
{
    netsnmp_mirror_parking *parking = pdu->parking;
    parked_pdu    **at = &parking->pdus;

    while (*at != pdu)
        at = &(*at)->next;
    *at = pdu->next;
    if (--parking->pdu_count == 0) {
        parking->loop->on_progress = NULL;
        netsnmp_mirror_timer_cancel(parking->loop, &parking->timer);
    }
}

/* The agent's main loop takes a PDU on from there, once nothing is delegated. */
static void
resume_pdu(parked_pdu *pdu)
{
    parked_call   **at = &pdu->calls, *parked;

    while ((parked = *at) != NULL) {
        netsnmp_agent_request_info *reqinfo = parked->call.reqinfo;
        int             mode = reqinfo->mode;
        uint64_t        until;

        reqinfo->mode = parked->mode;
        until = attempt_for(pdu, &parked->call);
        reqinfo->mode = mode;
        /* What the helper in front of us does after a call. */
        if (mode == MODE_GETBULK)
            netsnmp_bulk_to_next_fix_requests(parked->call.requests);
        if (until) {
            wake_at(pdu->parking, until);
            at = &parked->next;
        } else {
            *at = parked->next;
            free(parked);
        }
    }
    if (!pdu->calls)
        leave_list(pdu);
}

static void
resume(void *context)
{
    parked_pdu     *pdu, *next;

    for (pdu = ((netsnmp_mirror_parking *) context)->pdus; pdu; pdu = next) {
        next = pdu->next;
        resume_pdu(pdu);
    }
}

static void
free_pdu(void *data)
{
    parked_pdu     *pdu = data;
    parked_call    *parked;

    if (pdu->calls)
        leave_list(pdu);
    while ((parked = pdu->calls) != NULL) {
        pdu->calls = parked->next;
        free(parked);
    }
    free(pdu);
}

static parked_pdu *
new_pdu(netsnmp_mirror_parking *parking, netsnmp_agent_request_info *reqinfo,
        const netsnmp_mirror_deadlines *deadlines)
{
    parked_pdu     *pdu = calloc(1, sizeof(*pdu));
    netsnmp_data_list *data = pdu ? netsnmp_create_data_list(DATA_NAME, pdu, free_pdu) : NULL;

    if (!data) {
        free(pdu);
        return NULL;
    }
    pdu->parking = parking;
    pdu->deadlines = *deadlines;
    netsnmp_agent_add_list_data(reqinfo, data);
    parking->parked++;
    return pdu;
}

/* Returns 0 if there is no room. */
static int
park(parked_pdu *pdu, const netsnmp_mirror_call *call, uint64_t until)
{
    netsnmp_mirror_parking *parking = pdu->parking;
    parked_call    *parked = pdu->calls || parking->pdu_count < NETSNMP_MIRROR_MAX_PARKED ?
        malloc(sizeof(*parked)) : NULL;
    parked_pdu    **end = &parking->pdus;

    if (!parked)
        return 0;
    if (!pdu->calls) {
        while (*end)
            end = &(*end)->next;
        *end = pdu;
        pdu->next = NULL;
        parking->pdu_count++;
        parking->loop->on_progress = &parking->timer;
    }
    parked->call = *call;
    parked->mode = call->reqinfo->mode;
    parked->next = pdu->calls;
    pdu->calls = parked;
    wake_at(parking, until);
    return 1;
}

int
netsnmp_mirror_is_internal(const netsnmp_agent_session *asp)
{
#ifdef NETSNMP_TRANSPORT_CALLBACK_DOMAIN
    if (asp && asp->session == callback_master_sess)
        return asp->pdu->version <= SNMP_VERSION_3;
#endif
    return !asp || !asp->session;
}

int
netsnmp_mirror_try_again(netsnmp_mirror_query *query)
{
    if (query->deadlines.began && !query->wait_until)
        return 0;
    if (query->wait_until)
        netsnmp_mirror_loop_run(query->netns->loop, query->wait_until);
    query->may_wait = 1;
    begin_attempt(query);
    return 1;
}

void
netsnmp_mirror_serve_call(const netsnmp_mirror_call *call)
{
    netsnmp_mirror_parking *parking =
        ((const netsnmp_mirror_served *) call->handler->myvoid)->parking;
    parked_pdu     *pdu = call->reqinfo->agent_data ?
        netsnmp_agent_get_list_data(call->reqinfo, DATA_NAME) : NULL;
    netsnmp_request_info *request;
    netsnmp_mirror_query query;

    for (request = call->requests; request; request = request->next)
        request->delegated = !request->processed;
    memset(&query.deadlines, 0, sizeof(query.deadlines));
    if (pdu) {
        query.wait_until = attempt_for(pdu, call);
    } else {
        query.may_wait = !parking->closed;
        begin_attempt(&query);
        attempt(&query, call);
    }
    if (!query.wait_until)
        return;

    if (!pdu && netsnmp_mirror_is_internal(call->reqinfo->asp)) {
        while (netsnmp_mirror_try_again(&query))
            attempt(&query, call);
        return;
    }
    if (!pdu && parking->pdu_count < NETSNMP_MIRROR_MAX_PARKED)
        pdu = new_pdu(parking, call->reqinfo, &query.deadlines);
    if (!pdu || !park(pdu, call, query.wait_until)) {
        query.may_wait = 0;
        begin_attempt(&query);
        attempt(&query, call);
    }
}

/* The instance counts too, since contexts share their registrations. */
static uint64_t
hash_of_place(const netsnmp_mirror_query *query, const netsnmp_mirror_table *table,
              const netsnmp_variable_list *var)
{
    uint64_t        hash = netsnmp_mirror_hash_in(0, (uintptr_t) query->netns);
    size_t          i;

    for (i = table->entry_length; i < var->name_length; i++)
        hash = netsnmp_mirror_hash_in(hash, var->name[i]);
    return hash;
}

/*
 * A request continues a walk only if it starts where an answer has ended, and only once.
 * A manager that asks the same thing over and over therefore gets fresh answers.
 */
static void
answer_next(netsnmp_mirror_query *query, netsnmp_mirror_served *served,
            const netsnmp_mirror_call *call, netsnmp_request_info *request)
{
    const netsnmp_mirror_table *table = served->table;
    const netsnmp_variable_list *var = request->requestvb;
    uint64_t        start = hash_of_place(query, table, var);
    unsigned        walk = 0;

    while (walk < NETSNMP_MIRROR_MAX_WALKS && served->walks[walk] != start)
        walk++;
    query->mid_walk = walk < NETSNMP_MIRROR_MAX_WALKS;
    netsnmp_mirror_answer(query, table, call->reginfo, call->reqinfo, request);
    if (query->wait_until)
        return;
    if (walk == NETSNMP_MIRROR_MAX_WALKS)
        walk = served->walks_begun++ % NETSNMP_MIRROR_MAX_WALKS;
    var = request->requestvb;
    served->walks[walk] = var->type == ASN_NULL ? 0 : hash_of_place(query, table, var);
}

static void
attempt_read(netsnmp_mirror_query *query, const netsnmp_mirror_call *call)
{
    netsnmp_mirror_served *served = call->handler->myvoid;
    netsnmp_request_info *request;
    uint64_t        soonest = 0;

    for (request = call->requests; request; request = request->next) {
        if (!request->delegated)
            continue;
        query->wait_until = 0;
        if (call->reqinfo->mode == MODE_GET)
            netsnmp_mirror_answer(query, served->table, call->reginfo, call->reqinfo, request);
        else
            answer_next(query, served, call, request);
        request->delegated = query->wait_until != 0;
        if (query->wait_until && (!soonest || query->wait_until < soonest))
            soonest = query->wait_until;
    }
    query->wait_until = soonest;
}

int
netsnmp_mirror_read(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
                    netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    const netsnmp_mirror_call call = { handler, reginfo, reqinfo, requests, attempt_read };

    netsnmp_mirror_serve_call(&call);
    return SNMP_ERR_NOERROR;
}

void
netsnmp_mirror_parking_open(netsnmp_mirror_parking *parking, netsnmp_mirror_loop *loop)
{
    memset(parking, 0, sizeof(*parking));
    parking->loop = loop;
    parking->timer = NETSNMP_MIRROR_TIMER(resume, parking);
}

void
netsnmp_mirror_parking_clear(netsnmp_mirror_parking *parking)
{
    if (!parking->pdus)
        return;
    parking->closed = 1;
    resume(parking);
    netsnmp_check_outstanding_agent_requests();
    parking->closed = 0;
}
