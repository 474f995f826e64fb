#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "results.h"

/* A run that a request has asked for, kept for its later attempts. */
typedef struct netsnmp_mirror_asked_run {
    netsnmp_mirror_run *run;
    netsnmp_cache  *cache;      /* that the present attempt has loaded from it */
    struct netsnmp_mirror_asked_run *next;
} asked_run;

void
netsnmp_mirror_clear_last_command(netsnmp_mirror_results *results)
{
    netsnmp_mirror_run_release(results->last_command);
    results->last_command = NULL;
}

/* One that stock would have in a cache, but that has not reached it. */
static netsnmp_mirror_run *
cached_run(netsnmp_mirror_results *results, const netsnmp_mirror_task *task,
           const netsnmp_cache *cache)
{
    netsnmp_mirror_run *run = results->last_command;
    uint64_t        now = netsnmp_mirror_now();

    if (cache) {
        run = netsnmp_mirror_last_run(&results->runner, task);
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
obtain_run(netsnmp_mirror_results *results, const netsnmp_mirror_task *task,
           const netsnmp_cache *cache)
{
    netsnmp_mirror_run *run = cached_run(results, task, cache);

    if (run && (task->is_set || !netsnmp_mirror_run_is_outdated(&results->runner, run)))
        netsnmp_mirror_run_hold(run);
    else
        run = netsnmp_mirror_run_task(&results->runner, task);
    if (run && !cache && task->type->style != NETSNMP_MIRROR_HELPER) {
        netsnmp_mirror_clear_last_command(results);
        results->last_command = netsnmp_mirror_run_hold(run);
    }
    return run;
}

static asked_run *
ask(netsnmp_mirror_results *results, const netsnmp_mirror_task *task, const netsnmp_cache *cache)
{
    netsnmp_mirror_attempt *attempt = results->attempt;
    asked_run      *asked;

    for (asked = attempt->asked; asked; asked = asked->next)
        if (netsnmp_mirror_run_does(asked->run, task))
            return asked;
    asked = calloc(1, sizeof(*asked));
    if (!asked || (asked->run = obtain_run(results, task, cache)) == NULL) {
        free(asked);
        return NULL;
    }
    asked->next = attempt->asked;
    attempt->asked = asked;
    return asked;
}

const netsnmp_mirror_run *
netsnmp_mirror_result_of(netsnmp_mirror_results *results, netsnmp_mirror_task *task,
                         netsnmp_cache *cache)
{
    netsnmp_mirror_attempt *attempt = results->attempt;
    netsnmp_mirror_run *run;
    asked_run      *asked;

    if (attempt->awaited || attempt->failed)
        return NULL;
    task->is_set = attempt->is_set;
    asked = ask(results, task, cache);
    run = asked ? asked->run : NULL;
    if (run && !run->ended) {
        attempt->awaited = run;
        return NULL;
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
netsnmp_mirror_backdate_caches(const netsnmp_mirror_attempt *attempt)
{
    asked_run      *asked;

    for (asked = attempt->asked; asked; asked = asked->next) {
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

void
netsnmp_mirror_forget_runs(netsnmp_mirror_attempt *attempt)
{
    asked_run      *asked;

    while ((asked = attempt->asked) != NULL) {
        attempt->asked = asked->next;
        netsnmp_mirror_run_release(asked->run);
        free(asked);
    }
    attempt->awaited = NULL;
}
