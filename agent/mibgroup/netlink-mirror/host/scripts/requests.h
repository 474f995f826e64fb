/*
 * Requests that need a script.  Stock's modules still choose the command and parse
 * its output.  A handler in front of them makes an attempt for one varbind at a time.
 * If stock asks for a run that has not ended, it is told that the run failed, the
 * attempt is void, and the request is parked.  The next attempt finds the result.
 *
 * They are parked apart from the tables' requests: they wait for minutes, so they
 * must use up none of those places, and must make way for SETs.
 */
#ifndef NETSNMP_MIRROR_SCRIPT_REQUESTS_H
#define NETSNMP_MIRROR_SCRIPT_REQUESTS_H

#include "netlink-mirror/request/parking.h"
#include "journal.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_attempt netsnmp_mirror_attempt;

typedef struct netsnmp_mirror_scripts {
    netsnmp_mirror_parking *parking;    /* for its loop and its counts */
    netsnmp_mirror_runner runner;
    netsnmp_mirror_attempt *attempt;    /* while stock's code runs for one */
    /* Stock's pass and procfix share a cache, which holds the last command alone. */
    netsnmp_mirror_run *last_command;

    struct netsnmp_mirror_script_pdu *pdus;     /* the parked ones, oldest first */
    unsigned        pdu_count;
    netsnmp_mirror_journal *journals;
    netsnmp_mirror_timer timer;
    unsigned        queue_alarm;
    int             closed;
} netsnmp_mirror_scripts;

void            netsnmp_mirror_scripts_open(netsnmp_mirror_scripts *scripts,
                                            netsnmp_mirror_parking *parking);
/* Each time that the configuration has been read. */
void            netsnmp_mirror_scripts_front(netsnmp_mirror_scripts *scripts);
/* Before it is read again, or the agent ends.  If it goes on, reads are served anew. */
void            netsnmp_mirror_scripts_close(netsnmp_mirror_scripts *scripts, int goes_on);

void            netsnmp_mirror_scripts_clear_cache(netsnmp_mirror_scripts *scripts);

/* What netsnmp_may_overtake_set answers. */
int             netsnmp_mirror_scripts_admit(netsnmp_mirror_scripts *scripts,
                                             const netsnmp_agent_session *asp);

/*
 * Within an attempt: the ended run of the task, or NULL if the attempt is now void.
 * The cache is that of the extend which asks, or NULL.
 */
const netsnmp_mirror_run *netsnmp_mirror_result_of(netsnmp_mirror_scripts *scripts,
                                                   netsnmp_mirror_task *task,
                                                   netsnmp_cache *cache);
/* Within an attempt: the request is to get genErr. */
void            netsnmp_mirror_fail_attempt(netsnmp_mirror_scripts *scripts);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SCRIPT_REQUESTS_H */
