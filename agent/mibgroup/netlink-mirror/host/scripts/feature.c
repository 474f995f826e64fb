/*
 * Requests that need a script.  Stock's modules still choose the command and parse
 * its output.  A handler in front of them makes an attempt for one varbind at a time.
 * If stock asks for a run that has not ended, it is told that the run failed, the
 * attempt is void, and the request is parked.  The next attempt finds the result.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "hooks.h"
#include "results.h"

#define HANDLER_NAME "netlink_mirror_scripts"
#define PR_ERR_FIX 102

/* A PDU's varbinds take their turns, as in stock, since one script may rely on another. */
static const netsnmp_mirror_policy policy = {
    .name = "parked for scripts",
    .longest = NETSNMP_MIRROR_SECONDS(300),
    .evicts_oldest = 1,
    .in_turn = 1
};

static netsnmp_mirror_results results;
static netsnmp_mirror_parking parking;  /* it has no loop until it is open */

netsnmp_mirror_results *
netsnmp_mirror_attempting(void)
{
    return results.attempt ? &results : NULL;
}

void
netsnmp_mirror_forget_last_command(void)
{
    netsnmp_mirror_clear_last_command(&results);
}

/*
 * Attempts
 */

/* If the attempt is void or has failed, the request is as it was before. */
static void
call_stock(netsnmp_mirror_attempt *attempt, const netsnmp_mirror_call *call,
           netsnmp_request_info *request)
{
    netsnmp_request_info *next = request->next;
    netsnmp_variable_list *var = request->requestvb;
    oid             name[MAX_OID_LEN];
    size_t          length = SNMP_MIN(var->name_length, MAX_OID_LEN);
    int             had_data = request->parent_data != NULL, mode = call->reqinfo->mode, rc;

    memcpy(name, var->name, length * sizeof(oid));
    /* The agent takes a parked GET's lack of a value for noSuchInstance, and only once. */
    if (mode == MODE_GET)
        var->type = ASN_NULL;
    request->delegated = 0;
    request->next = NULL;
    attempt->awaited = NULL;
#ifndef NETSNMP_NO_WRITE_SUPPORT
    attempt->is_set = mode == MODE_SET_ACTION || mode == MODE_SET_COMMIT;
#endif
    results.attempt = attempt;
    rc = netsnmp_call_next_handler(call->handler, call->reginfo, call->reqinfo, request);
    results.attempt = NULL;
    request->next = next;
    netsnmp_mirror_backdate_caches(attempt);

    if (!attempt->awaited && !attempt->failed) {
        if (rc != SNMP_ERR_NOERROR && request->status == SNMP_ERR_NOERROR)
            netsnmp_request_set_error(request, rc);
        else if (call->reqinfo->asp->pdu->command == SNMP_MSG_GET && var->type == ASN_NULL)
            var->type = SNMP_NOSUCHINSTANCE;
        return;
    }
    snmp_set_var_objid(var, name, length);
    if (MODE_IS_GET(mode))
        snmp_set_var_typed_value(var, ASN_NULL, NULL, 0);
    if (!had_data)
        netsnmp_free_request_data_sets(request);
    request->processed = 0;
    request->status = SNMP_ERR_NOERROR;
    request->delegated = 1;
}

/* Returns 0 if the request waits. */
static int
attempt_request(netsnmp_mirror_query *query, netsnmp_mirror_attempt *attempt,
                const netsnmp_mirror_call *call, netsnmp_request_info *request)
{
    netsnmp_agent_session *asp = call->reqinfo->asp;

    /* A read that a SET has voided still waits for its run, lest a hung one gain a claim. */
    if (!attempt->failed && (!attempt->awaited || attempt->awaited->ended)) {
        if (asp->flags & SNMP_AGENT_FLAGS_AGAIN) {
            request->delegated = 0;
            return 1;
        }
        call_stock(attempt, call, request);
    }
    if (!request->delegated)
        return 1;
    if (!attempt->failed && netsnmp_mirror_wait_for_load(query))
        return 0;
    /* Nothing may keep a SET's run queued once the SET has been refused. */
    if (attempt->awaited == results.last_command)
        netsnmp_mirror_clear_last_command(&results);
    attempt->failed = 1;
    netsnmp_request_set_error(request, SNMP_ERR_GENERR);
    /* Or a walk would go on.  A SET still has its last phase to go through. */
    if (MODE_IS_GET(call->reqinfo->mode))
        asp->flags |= SNMP_AGENT_FLAGS_CANCEL_IN_PROGRESS;
    return 1;
}

static void
free_attempt(void *attempt)
{
    netsnmp_mirror_forget_runs(attempt);
    free(attempt);
}

/* As part of the PDU's own data.  Returns 0 when out of memory. */
static int
keep(const netsnmp_mirror_attempt *attempt, netsnmp_agent_request_info *reqinfo)
{
    void           *kept = netsnmp_memdup(attempt, sizeof(*attempt));
    netsnmp_data_list *data =
        kept ? netsnmp_create_data_list(HANDLER_NAME, kept, free_attempt) : NULL;

    if (data)
        netsnmp_agent_add_list_data(reqinfo, data);
    else
        free(kept);
    return data != NULL;
}

/* Once one of a PDU's scripts has failed, no later one is run. */
static void
attempt_call(netsnmp_mirror_query *query, const netsnmp_mirror_call *call)
{
    netsnmp_mirror_attempt *kept = netsnmp_agent_get_list_data(call->reqinfo, HANDLER_NAME);
    netsnmp_mirror_attempt first = { 0 }, *attempt = kept ? kept : &first;
    netsnmp_request_info *request;

    for (request = call->requests; request; request = request->next) {
        if (!request->delegated)
            continue;
        while (!attempt_request(query, attempt, call, request)) {
            if (kept || keep(attempt, call->reqinfo))
                return;
            query->wait_until = 0;
            query->may_wait = 0;
        }
        netsnmp_mirror_forget_runs(attempt);
    }
}

/*
 * Registrations
 */

enum { ON_READ = 1, ON_SET = 2, ON_COMMIT = 4 };

/* When stock's code for it can run a script. */
static unsigned
occasions_of(const netsnmp_handler_registration *reginfo)
{
    static const struct {
        const char     *name;
        unsigned        occasions;
    } modules[] = {
        {"nsExtendConfigTable", ON_COMMIT},
        {"nsExtendOut1Table", ON_READ},
        {"nsExtendOut2Table", ON_READ},
        {"ucd-extensible", ON_READ | ON_COMMIT},
        {"pass", ON_READ | ON_SET},
        {"pass_persist", ON_READ | ON_SET}
    };
    size_t          i;

    if (!reginfo || !reginfo->handlerName)
        return 0;
    for (i = 0; i < sizeof(modules) / sizeof(modules[0]); i++)
        if (strcmp(reginfo->handlerName, modules[i].name) == 0)
            return modules[i].occasions;
    return strcmp(reginfo->handlerName, "ucd-snmp/proc") == 0 &&
        reginfo->rootoid[reginfo->rootoid_len - 1] == PR_ERR_FIX ? ON_COMMIT : 0;
}

static unsigned
occasion(int mode)
{
#ifndef NETSNMP_NO_WRITE_SUPPORT
    if (mode == MODE_SET_RESERVE1 || mode == MODE_SET_ACTION)
        return ON_SET;
    if (mode == MODE_SET_COMMIT)
        return ON_COMMIT;
#endif
    return MODE_IS_GET(mode) ? ON_READ : 0;
}

static int
handle(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
       netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    const netsnmp_mirror_call call = { handler, reginfo, reqinfo, requests, attempt_call };
    unsigned        occasions = occasions_of(reginfo);

#ifndef NETSNMP_NO_WRITE_SUPPORT
    /* pass has nothing to free, and would turn our genErr into notWritable. */
    if (reqinfo->mode == MODE_SET_FREE && occasions & ON_SET)
        return SNMP_ERR_NOERROR;
#endif
    if (!(occasions & occasion(reqinfo->mode)))
        return netsnmp_call_next_handler(handler, reginfo, reqinfo, requests);
    netsnmp_mirror_attempt_call(&parking, &call, attempt_call);
    return SNMP_ERR_NOERROR;
}

/* Ours comes behind GETBULK's helper and a table's front, and before all of stock's. */
static void
insert_handler(netsnmp_handler_registration *reginfo)
{
    netsnmp_mib_handler *next = reginfo->handler, *ours;

    while (next && next->access_method != handle && next->access_method != netsnmp_old_api_helper &&
           next->access_method != table_helper_handler)
        next = next->next;
    ours = next && next->access_method != handle ?
        netsnmp_create_handler(HANDLER_NAME, handle) : NULL;
    if (!ours)
        return;
    /* Any two scripts may share state, so a SET through one is ordered against them all. */
    ours->flags |= MIB_HANDLER_OWN_STATE;
    ours->myvoid = &results;
    netsnmp_inject_handler_before(reginfo, ours, next->handler_name);
}

static void
retry(void *all)
{
    netsnmp_mirror_parking_retry(all);
}

static void
serve(int is_start)
{
    static netsnmp_mirror_timer run_has_ended = { .expired = retry, .context = &parking };
    netsnmp_subtree *range, *subtree;

    (void) is_start;
    if (!parking.loop && netsnmp_mirror_host_loop()) {
        netsnmp_mirror_parking_open(&parking, netsnmp_mirror_host_loop(), &policy);
        netsnmp_mirror_runner_open(&results.runner, parking.loop, &run_has_ended);
    }
    for (range = netsnmp_subtree_find_first(""); parking.loop && range; range = range->next)
        for (subtree = range; subtree; subtree = subtree->children)
            if (occasions_of(subtree->reginfo))
                insert_handler(subtree->reginfo);
}

static void
before_reload(void)
{
    if (!parking.loop)
        return;
    netsnmp_mirror_parking_clear(&parking);
    netsnmp_mirror_runner_reset(&results.runner);
}

static void
stop(void)
{
    before_reload();
    netsnmp_mirror_end_children(results.runner.children);
}

const netsnmp_mirror_feature netsnmp_mirror_scripts_feature = {
    .serve = serve,
    .before_reload = before_reload,
    .stop = stop
};
