#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../base/hash.h"
#include "served.h"

#define DEFAULT_MAX_AGE NETSNMP_MIRROR_SECONDS(3)       /* ifTable's */

/* So that a poll sees what the kernel has not announced. */
static int
waits_for_audit(netsnmp_mirror_query *query, const netsnmp_mirror_table *table,
                const netsnmp_agent_request_info *reqinfo)
{
    uint64_t        until;

    if (!table->needs || !MODE_IS_GET(reqinfo->mode))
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

void
netsnmp_mirror_serve_call(const netsnmp_mirror_call *call)
{
    const netsnmp_mirror_served *served = call->handler->myvoid;

    netsnmp_mirror_attempt_call(served->parking, call, attempt);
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
