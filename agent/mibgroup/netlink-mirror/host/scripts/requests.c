#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "agent_global_vars.h"

#include "agent_queue.h"
#include "requests.h"

#define HANDLER_NAME "netlink_mirror_scripts"

/* How long after a run was first asked for its requests get genErr. */
#define REQUEST_WAIT NETSNMP_MIRROR_SECONDS(300)
/* A SET that also names other objects holds up every request. */
#define MIXED_SET_WAIT NETSNMP_MIRROR_SECONDS(30)
/* The agent's own queries hold up the main loop. */
#define INTERNAL_WAIT NETSNMP_MIRROR_LOAD_WAIT

#define QUEUE_CHECK_MICROSECONDS 2000
#define PR_ERR_FIX 102

/* A run that a request has asked for, kept for its later attempts. */
typedef struct asked_run {
    netsnmp_mirror_run *run;
    netsnmp_cache  *cache;      /* that the present attempt has loaded from it */
    struct asked_run *next;
} asked_run;

/* The attempts for one varbind. */
struct netsnmp_mirror_attempt {
    netsnmp_mib_handler *handler;
    netsnmp_handler_registration *reginfo;
    netsnmp_agent_request_info *reqinfo;
    netsnmp_request_info *request;
    int             mode;
    asked_run      *asked;
    netsnmp_mirror_run *awaited;        /* one of those */
    uint64_t        deadline;
    int             failed;
    netsnmp_mirror_attempt *next;
};

/* Part of the PDU's own data, so it goes with the PDU however that ends. */
typedef struct netsnmp_mirror_script_pdu {
    netsnmp_mirror_scripts *scripts;
    netsnmp_mirror_journal_reader reader;
    netsnmp_mirror_attempt *parked, **end;      /* it is in the list while it has any */
    int             is_set, was_parked, timed_out;
    struct netsnmp_mirror_script_pdu *next;
} script_pdu;

static Netsnmp_Node_Handler handle;
static void     watch_queue(netsnmp_mirror_scripts *scripts);

static int
is_fronted(const netsnmp_handler_registration *reginfo)
{
    const netsnmp_mib_handler *handler = reginfo ? reginfo->handler : NULL;

    while (handler && handler->access_method != handle)
        handler = handler->next;
    return handler != NULL;
}

static int
names_only_scripts(const netsnmp_agent_session *asp)
{
    int             i;

    for (i = 0; i <= asp->treecache_num; i++)
        if (!is_fronted(asp->treecache[i].subtree->reginfo))
            return 0;
    return 1;
}

/*
 * PDUs
 */

static void
forget_runs(netsnmp_mirror_attempt *attempt)
{
    asked_run      *asked;

    while ((asked = attempt->asked) != NULL) {
        attempt->asked = asked->next;
        netsnmp_mirror_run_release(asked->run);
        free(asked);
    }
}

/* Frees the first attempt, and takes the PDU from the list with its last. */
static void
unpark(script_pdu *pdu)
{
    netsnmp_mirror_attempt *attempt = pdu->parked;
    script_pdu    **link = &pdu->scripts->pdus;

    pdu->parked = attempt->next;
    forget_runs(attempt);
    free(attempt);
    if (pdu->parked)
        return;
    pdu->end = &pdu->parked;
    while (*link != pdu)
        link = &(*link)->next;
    *link = pdu->next;
    pdu->scripts->pdu_count--;
}

static void
free_pdu(void *data)
{
    script_pdu     *pdu = data;

    while (pdu->parked)
        unpark(pdu);
    if (netsnmp_mirror_journal_close(&pdu->scripts->journals, &pdu->reader))
        watch_queue(pdu->scripts);
    /* Reads may be waiting for its end. */
    if (pdu->is_set && pdu->scripts->pdus)
        netsnmp_mirror_timer_set(pdu->scripts->parking->loop, &pdu->scripts->timer, 0);
    free(pdu);
}

static script_pdu *
find_pdu(netsnmp_agent_request_info *reqinfo)
{
    return reqinfo->agent_data ? netsnmp_agent_get_list_data(reqinfo, HANDLER_NAME) : NULL;
}

/* NULL when out of memory. */
static script_pdu *
need_pdu(netsnmp_mirror_scripts *scripts, netsnmp_agent_request_info *reqinfo)
{
    script_pdu     *pdu = find_pdu(reqinfo);
    netsnmp_data_list *data;

    if (pdu)
        return pdu;
    pdu = calloc(1, sizeof(*pdu));
    data = pdu ? netsnmp_create_data_list(HANDLER_NAME, pdu, free_pdu) : NULL;
    if (!data) {
        free(pdu);
        return NULL;
    }
    pdu->scripts = scripts;
    pdu->end = &pdu->parked;
    pdu->is_set = !netsnmp_mirror_is_read(reqinfo->asp);
    if (!netsnmp_mirror_is_internal(reqinfo->asp))
        netsnmp_mirror_journal_open(&scripts->journals, &pdu->reader, reqinfo->asp);
    netsnmp_agent_add_list_data(reqinfo, data);
    return pdu;
}

static void
count_time_out(script_pdu *pdu)
{
    pdu->scripts->parking->timed_out += pdu->was_parked && !pdu->timed_out;
    pdu->timed_out = 1;
}

static netsnmp_agent_session *
session_of(const script_pdu *pdu)
{
    return pdu->parked->reqinfo->asp;
}

/* With genErr.  A SET still has its last phase to go through. */
static void
end_parked(script_pdu *pdu)
{
    if (netsnmp_mirror_is_read(session_of(pdu)))
        session_of(pdu)->flags |= SNMP_AGENT_FLAGS_CANCEL_IN_PROGRESS;
    while (pdu->parked) {
        netsnmp_request_set_error(pdu->parked->request, SNMP_ERR_GENERR);
        unpark(pdu);
    }
}

/*
 * Attempts
 */

static uint64_t
deadline_for(const netsnmp_mirror_attempt *attempt, const netsnmp_mirror_run *run)
{
    const netsnmp_agent_session *asp = attempt->reqinfo->asp;

    if (netsnmp_mirror_is_internal(asp))
        return run->submitted + INTERNAL_WAIT;
    return run->submitted + (netsnmp_mirror_is_read(asp) || names_only_scripts(asp) ?
                             REQUEST_WAIT : MIXED_SET_WAIT);
}

void
netsnmp_mirror_scripts_clear_cache(netsnmp_mirror_scripts *scripts)
{
    netsnmp_mirror_run_release(scripts->last_command);
    scripts->last_command = NULL;
}

/* One that stock would have in a cache, but that has not reached it. */
static netsnmp_mirror_run *
cached_run(netsnmp_mirror_scripts *scripts, const netsnmp_mirror_task *task,
           const netsnmp_cache *cache)
{
    netsnmp_mirror_run *run = scripts->last_command;
    uint64_t        now = netsnmp_mirror_now();

    if (cache) {
        run = netsnmp_mirror_last_run(&scripts->runner, task);
        return run && !run->was_used && run->result >= 0 && cache->timeout > 0 &&
            now < run->ended + NETSNMP_MIRROR_SECONDS(cache->timeout) ? run : NULL;
    }
#ifdef NETSNMP_EXCACHETIME
    if (run && run->ended && run->result >= 0 && !run->killed &&
        netsnmp_mirror_run_does(run, task) &&
        now < run->submitted + NETSNMP_MIRROR_SECONDS(NETSNMP_EXCACHETIME))
        return run;
#endif
    return NULL;
}

/* Returns a run to release, or NULL when out of memory. */
static netsnmp_mirror_run *
obtain_run(script_pdu *pdu, const netsnmp_mirror_task *task, const netsnmp_cache *cache)
{
    netsnmp_mirror_scripts *scripts = pdu->scripts;
    netsnmp_mirror_run *run;

    while ((run = netsnmp_mirror_journal_take(&pdu->reader, task)) != NULL)
        if (pdu->is_set || !netsnmp_mirror_run_is_outdated(&scripts->runner, run))
            return netsnmp_mirror_run_hold(run);
    run = cached_run(scripts, task, cache);
    if (run && (task->is_set || !netsnmp_mirror_run_is_outdated(&scripts->runner, run)))
        netsnmp_mirror_run_hold(run);
    else
        run = netsnmp_mirror_run_task(&scripts->runner, task);
    if (!run)
        return NULL;
    netsnmp_mirror_journal_add(&pdu->reader, run);
    if (!cache && task->type->style != NETSNMP_MIRROR_HELPER) {
        netsnmp_mirror_scripts_clear_cache(scripts);
        scripts->last_command = netsnmp_mirror_run_hold(run);
    }
    return run;
}

static asked_run *
ask(netsnmp_mirror_scripts *scripts, const netsnmp_mirror_task *task,
    const netsnmp_cache *cache)
{
    netsnmp_mirror_attempt *attempt = scripts->attempt;
    asked_run      *asked;
    script_pdu     *pdu;

    for (asked = attempt->asked; asked; asked = asked->next)
        if (netsnmp_mirror_run_does(asked->run, task))
            return asked;
    pdu = scripts->closed ? NULL : need_pdu(scripts, attempt->reqinfo);
    asked = pdu ? calloc(1, sizeof(*asked)) : NULL;
    if (!asked || (asked->run = obtain_run(pdu, task, cache)) == NULL) {
        free(asked);
        return NULL;
    }
    asked->next = attempt->asked;
    attempt->asked = asked;
    return asked;
}

/* The run is overdue.  Returns one to make do with, or NULL. */
static netsnmp_mirror_run *
give_up(netsnmp_mirror_scripts *scripts, const netsnmp_mirror_run *run, int is_extend)
{
    netsnmp_agent_request_info *reqinfo = scripts->attempt->reqinfo;

    count_time_out(find_pdu(reqinfo));
    /* So that `monitor' still sees the results of a slow script, a period late. */
    if (is_extend && netsnmp_mirror_is_internal(reqinfo->asp))
        return netsnmp_mirror_last_run(&scripts->runner, &run->task);
    /* Nothing may keep a SET queued once it has been refused. */
    if (run == scripts->last_command)
        netsnmp_mirror_scripts_clear_cache(scripts);
    return NULL;
}

const netsnmp_mirror_run *
netsnmp_mirror_result_of(netsnmp_mirror_scripts *scripts, netsnmp_mirror_task *task,
                         netsnmp_cache *cache)
{
    netsnmp_mirror_attempt *attempt = scripts->attempt;
    netsnmp_mirror_run *run;
    asked_run      *asked;

    if (attempt->awaited || attempt->failed)
        return NULL;
#ifndef NETSNMP_NO_WRITE_SUPPORT
    task->is_set = attempt->mode == MODE_SET_ACTION || attempt->mode == MODE_SET_COMMIT;
#endif
    asked = ask(scripts, task, cache);
    run = asked ? asked->run : NULL;
    if (run && !run->ended) {
        attempt->deadline = deadline_for(attempt, run);
        if (netsnmp_mirror_now() < attempt->deadline) {
            attempt->awaited = run;
            return NULL;
        }
        run = give_up(scripts, run, cache != NULL);
        if (run) {
            netsnmp_mirror_run_release(asked->run);
            asked->run = netsnmp_mirror_run_hold(run);
        }
    }
    /* Stock would take the silence of a script that could not finish for a SET's success. */
    if (!run || run->killed || (run->result < 0 && !cache)) {
        attempt->failed = 1;
        return NULL;
    }
    run->was_used = 1;
    asked->cache = cache;
    return run;
}

void
netsnmp_mirror_fail_attempt(netsnmp_mirror_scripts *scripts)
{
    scripts->attempt->failed = 1;
}

/* A cache's time runs from the end of the script, and not from when it was loaded. */
static void
backdate_caches(asked_run *asked)
{
    for (; asked; asked = asked->next) {
        if (asked->cache && asked->cache->valid && asked->cache->timestampM) {
            struct timeval *loaded = asked->cache->timestampM;
            struct timespec age =
                netsnmp_mirror_timespec(netsnmp_mirror_now() - asked->run->ended);
            struct timeval  by = { age.tv_sec, age.tv_nsec / 1000 };

            NETSNMP_TIMERSUB(loaded, &by, loaded);
        }
        asked->cache = NULL;
    }
}

static int
call_stock(netsnmp_mirror_scripts *scripts, netsnmp_mirror_attempt *attempt)
{
    netsnmp_request_info *request = attempt->request, *next = request->next;
    int             mode = attempt->reqinfo->mode, rc;

    request->delegated = 0;
    request->next = NULL;
    attempt->reqinfo->mode = attempt->mode;
    attempt->awaited = NULL;
    scripts->attempt = attempt;
    rc = netsnmp_call_next_handler(attempt->handler, attempt->reginfo, attempt->reqinfo,
                                   request);
    scripts->attempt = NULL;
    attempt->reqinfo->mode = mode;
    request->next = next;
    backdate_caches(attempt->asked);
    return rc;
}

/*
 * Other reads may pass a SET that waits for a script.  One of a script may not, since
 * any two scripts can share state.  The agent's own would hold up the SET for ever.
 */
static int
must_wait_for_set(netsnmp_mirror_scripts *scripts, netsnmp_mirror_attempt *attempt)
{
    const netsnmp_agent_session *asp = attempt->reqinfo->asp;

    if (!netsnmp_processing_set || netsnmp_processing_set == asp ||
        !find_pdu(netsnmp_processing_set->reqinfo) || netsnmp_mirror_is_internal(asp) ||
        !need_pdu(scripts, attempt->reqinfo))
        return 0;
    attempt->deadline = netsnmp_mirror_now() + REQUEST_WAIT;
    return 1;
}

/* Returns 1 if the request must wait, and is as it was before. */
static int
must_wait(netsnmp_mirror_scripts *scripts, netsnmp_mirror_attempt *attempt)
{
    netsnmp_request_info *request = attempt->request;
    netsnmp_variable_list *var = request->requestvb;
    oid             name[MAX_OID_LEN];
    size_t          length = SNMP_MIN(var->name_length, MAX_OID_LEN);
    int             had_data = request->parent_data != NULL, rc;

    if (must_wait_for_set(scripts, attempt))
        return 1;
    memcpy(name, var->name, length * sizeof(oid));
    rc = call_stock(scripts, attempt);
    if (!attempt->awaited && !attempt->failed) {
        if (rc != SNMP_ERR_NOERROR && request->status == SNMP_ERR_NOERROR)
            netsnmp_request_set_error(request, rc);
        return 0;
    }
    snmp_set_var_objid(var, name, length);
    if (MODE_IS_GET(attempt->mode))
        snmp_set_var_typed_value(var, ASN_NULL, NULL, 0);
    if (!had_data)
        netsnmp_free_request_data_sets(request);
    request->processed = 0;
    request->status = SNMP_ERR_NOERROR;
    if (attempt->failed)
        netsnmp_request_set_error(request, SNMP_ERR_GENERR);
    request->delegated = !attempt->failed;
    return !attempt->failed;
}

/*
 * Parking
 */

static void
wake_at(netsnmp_mirror_scripts *scripts, uint64_t time)
{
    uint64_t        now = netsnmp_mirror_now();

    netsnmp_mirror_timer_set(scripts->parking->loop, &scripts->timer,
                             time > now ? time - now : 0);
}

/* Returns 0 if it waits on. */
static int
resume_attempt(netsnmp_mirror_scripts *scripts, netsnmp_mirror_attempt *attempt)
{
    netsnmp_request_info *request = attempt->request, *next = request->next;
    netsnmp_agent_request_info *reqinfo = attempt->reqinfo;

    if (attempt->awaited && !attempt->awaited->ended && netsnmp_mirror_now() < attempt->deadline)
        return 0;
    /* The agent has taken a parked GET's lack of a value for noSuchInstance. */
    if (attempt->mode == MODE_GET)
        request->requestvb->type = ASN_NULL;
    if (must_wait(scripts, attempt))
        return 0;
    if (reqinfo->asp->pdu->command == SNMP_MSG_GET && request->requestvb->type == ASN_NULL)
        request->requestvb->type = SNMP_NOSUCHINSTANCE;
    /* What the helper in front of us does after a call. */
    if (reqinfo->mode == MODE_GETBULK) {
        request->next = NULL;
        netsnmp_bulk_to_next_fix_requests(request);
        request->next = next;
    }
    return 1;
}

/* A PDU's varbinds take their turns, as in stock, since one script may rely on another. */
static void
resume_pdu(script_pdu *pdu)
{
    netsnmp_mirror_attempt *attempt;

    while ((attempt = pdu->parked) != NULL) {
        if (!resume_attempt(pdu->scripts, attempt)) {
            wake_at(pdu->scripts, attempt->deadline);
            return;
        }
        if (attempt->failed)
            end_parked(pdu);
        else
            unpark(pdu);
    }
}

static void
resume(void *scripts)
{
    script_pdu     *pdu, *next;

    for (pdu = ((netsnmp_mirror_scripts *) scripts)->pdus; pdu; pdu = next) {
        next = pdu->next;
        resume_pdu(pdu);
    }
}

/* The oldest read is the one most likely to have been given up by its manager. */
static void
make_room(netsnmp_mirror_scripts *scripts)
{
    script_pdu     *pdu = scripts->pdus;

    if (scripts->pdu_count < NETSNMP_MIRROR_MAX_PARKED)
        return;
    while (pdu && !netsnmp_mirror_is_read(session_of(pdu)))
        pdu = pdu->next;
    if (pdu) {
        count_time_out(pdu);
        end_parked(pdu);
    }
}

/* Takes over the attempt's runs.  Returns 0 when out of memory. */
static int
park(script_pdu *pdu, const netsnmp_mirror_attempt *attempt)
{
    netsnmp_mirror_scripts *scripts = pdu->scripts;
    netsnmp_mirror_attempt *parked = netsnmp_memdup(attempt, sizeof(*attempt));
    script_pdu    **end = &scripts->pdus;

    if (!parked)
        return 0;
    if (!pdu->parked) {
        make_room(scripts);
        while (*end)
            end = &(*end)->next;
        *end = pdu;
        pdu->next = NULL;
        scripts->pdu_count++;
    }
    scripts->parking->parked += !pdu->was_parked;
    pdu->was_parked = 1;
    *pdu->end = parked;
    pdu->end = &parked->next;
    parked->request->delegated = 1;
    if (parked->deadline)
        wake_at(scripts, parked->deadline);
    if (!netsnmp_mirror_queue_is_empty())
        watch_queue(scripts);
    return 1;
}

static void
serve(netsnmp_mirror_scripts *scripts, netsnmp_mirror_attempt *attempt)
{
    const script_pdu *pdu = find_pdu(attempt->reqinfo);
    int             waits = (pdu && pdu->parked) || must_wait(scripts, attempt);

    while (waits && netsnmp_running && netsnmp_mirror_is_internal(attempt->reqinfo->asp)) {
        netsnmp_mirror_loop_run(scripts->parking->loop, attempt->deadline);
        waits = must_wait(scripts, attempt);
    }
    if (waits && netsnmp_running && park(find_pdu(attempt->reqinfo), attempt))
        return;
    if (waits)
        netsnmp_request_set_error(attempt->request, SNMP_ERR_GENERR);
    forget_runs(attempt);
}

/*
 * SETs and the agent's queue
 */

static void
requeue_reads(netsnmp_mirror_scripts *scripts)
{
    script_pdu     *pdu, *next;

    for (pdu = scripts->pdus; pdu; pdu = next) {
        next = pdu->next;
        if (netsnmp_mirror_is_read(session_of(pdu))) {
            netsnmp_mirror_requeue(session_of(pdu));
            end_parked(pdu);
        }
    }
}

/* For the agent's own SET, whose nested loop fires no alarm. */
static void
make_way_now(netsnmp_mirror_scripts *scripts)
{
    const netsnmp_agent_session *asp;
    unsigned        delegated = 0;

    for (asp = agent_delegated_list; asp; asp = asp->next)
        delegated++;
    /* If it is held back all the same, it must be the first in the queue. */
    if (netsnmp_processing_set || delegated != scripts->pdu_count)
        return;
    requeue_reads(scripts);
    netsnmp_check_delegated_requests();
}

/* Such a SET holds no row or cache that a read could disturb. */
static int
set_waits_for_script(const netsnmp_mirror_scripts *scripts)
{
    const script_pdu *pdu = scripts->pdus;

    while (pdu && session_of(pdu) != netsnmp_processing_set)
        pdu = pdu->next;
    return pdu && names_only_scripts(netsnmp_processing_set);
}

/* An alarm, since the mirror's loop can also run in the middle of a request. */
static void
check_queue(unsigned alarm, void *context)
{
    netsnmp_mirror_scripts *scripts = context;

    (void) alarm;
    scripts->queue_alarm = 0;
    if (netsnmp_mirror_set_is_held_back())
        requeue_reads(scripts);
    else if (set_waits_for_script(scripts))
        netsnmp_mirror_let_overtake();
    if (netsnmp_mirror_journals_sweep(&scripts->journals) ||
        (scripts->pdus && !netsnmp_mirror_queue_is_empty()))
        watch_queue(scripts);
}

static void
watch_queue(netsnmp_mirror_scripts *scripts)
{
    const struct timeval delay = { 0, QUEUE_CHECK_MICROSECONDS };

    if (!scripts->queue_alarm && netsnmp_running)
        scripts->queue_alarm = snmp_alarm_register_hr(delay, 0, check_queue, scripts);
}

int
netsnmp_mirror_scripts_admit(netsnmp_mirror_scripts *scripts, const netsnmp_agent_session *asp)
{
    if (!netsnmp_mirror_is_read(asp)) {
        if (scripts->pdus && netsnmp_mirror_is_internal(asp))
            make_way_now(scripts);
        if (scripts->pdus)
            watch_queue(scripts);
        return 0;
    }
    if (!netsnmp_processing_set)
        return 0;
    /* Queued, it would keep the main loop from whatever the SET waits for. */
    if (netsnmp_mirror_is_internal(asp))
        return netsnmp_mirror_set_is_held_back() || set_waits_for_script(scripts);
    return set_waits_for_script(scripts) && !netsnmp_mirror_follows_own_set(asp);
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
    unsigned        occasions = occasions_of(reginfo);

#ifndef NETSNMP_NO_WRITE_SUPPORT
    /* pass has nothing to free, and would turn our genErr into notWritable. */
    if (reqinfo->mode == MODE_SET_FREE && occasions & ON_SET)
        return SNMP_ERR_NOERROR;
#endif
    if (!(occasions & occasion(reqinfo->mode)))
        return netsnmp_call_next_handler(handler, reginfo, reqinfo, requests);
    for (; requests; requests = requests->next) {
        netsnmp_mirror_attempt attempt = {
            .handler = handler, .reginfo = reginfo, .reqinfo = reqinfo,
            .request = requests, .mode = reqinfo->mode
        };

        serve(handler->myvoid, &attempt);
    }
    return SNMP_ERR_NOERROR;
}

/* Ours comes behind GETBULK's helper and a table's front, and before all of stock's. */
static void
insert_handler(netsnmp_mirror_scripts *scripts, netsnmp_handler_registration *reginfo)
{
    netsnmp_mib_handler *next = reginfo->handler, *ours;

    while (next && next->access_method != netsnmp_old_api_helper &&
           next->access_method != table_helper_handler)
        next = next->next;
    ours = next ? netsnmp_create_handler(HANDLER_NAME, handle) : NULL;
    if (!ours)
        return;
    ours->myvoid = scripts;
    netsnmp_inject_handler_before(reginfo, ours, next->handler_name);
}

void
netsnmp_mirror_scripts_front(netsnmp_mirror_scripts *scripts)
{
    netsnmp_subtree *range, *subtree;

    scripts->closed = 0;
    for (range = netsnmp_subtree_find_first(""); range; range = range->next)
        for (subtree = range; subtree; subtree = subtree->children)
            if (occasions_of(subtree->reginfo) && !is_fronted(subtree->reginfo))
                insert_handler(scripts, subtree->reginfo);
}

void
netsnmp_mirror_scripts_open(netsnmp_mirror_scripts *scripts, netsnmp_mirror_parking *parking)
{
    memset(scripts, 0, sizeof(*scripts));
    scripts->parking = parking;
    scripts->timer = NETSNMP_MIRROR_TIMER(resume, scripts);
    netsnmp_mirror_runner_open(&scripts->runner, parking->loop, &scripts->timer);
}

void
netsnmp_mirror_scripts_close(netsnmp_mirror_scripts *scripts, int goes_on)
{
    int             were_parked = scripts->pdus != NULL;

    scripts->closed = 1;
    if (goes_on)
        requeue_reads(scripts);
    while (scripts->pdus)
        end_parked(scripts->pdus);
    if (were_parked)
        netsnmp_check_delegated_requests();
    netsnmp_mirror_journals_empty(scripts->journals);
    netsnmp_mirror_runner_reset(&scripts->runner);
    if (!goes_on)
        netsnmp_mirror_runner_stop(&scripts->runner);
}
