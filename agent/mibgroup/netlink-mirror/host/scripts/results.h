/* Which run of a script serves a request: one that is cached, under way or new. */
#ifndef NETSNMP_MIRROR_SCRIPT_RESULTS_H
#define NETSNMP_MIRROR_SCRIPT_RESULTS_H

#include "runner.h"

#pragma GCC visibility push(hidden)

/* What lasts from one attempt for a varbind to the next.  Start with it zeroed. */
typedef struct netsnmp_mirror_attempt {
    struct netsnmp_mirror_asked_run *asked;
    netsnmp_mirror_run *awaited;        /* one of those; the attempt is then void */
    int             is_set;     /* a script that is run now changes something */
    int             failed;     /* the request is to get genErr */
} netsnmp_mirror_attempt;

typedef struct netsnmp_mirror_results {
    netsnmp_mirror_runner runner;
    netsnmp_mirror_attempt *attempt;    /* while stock's code runs for one */
    /* Stock's pass and procfix share a cache, which holds the last command alone. */
    netsnmp_mirror_run *last_command;
} netsnmp_mirror_results;

/*
 * Within an attempt: the ended run of the task, or NULL if the attempt is now void.
 * The cache is that of the extend which asks, or NULL.
 */
const netsnmp_mirror_run *netsnmp_mirror_result_of(netsnmp_mirror_results *results,
                                                   netsnmp_mirror_task *task,
                                                   netsnmp_cache *cache);
/* After one: a cache's time runs from the end of the script, and not from when it was loaded. */
void            netsnmp_mirror_backdate_caches(const netsnmp_mirror_attempt *attempt);
/* After the last. */
void            netsnmp_mirror_forget_runs(netsnmp_mirror_attempt *attempt);

void            netsnmp_mirror_clear_last_command(netsnmp_mirror_results *results);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SCRIPT_RESULTS_H */
