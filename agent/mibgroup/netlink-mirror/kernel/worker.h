/*
 * A thread that runs one job at a time for the main thread.  Most kernel
 * queries wait for the RTNL lock, which anyone may hold for seconds.
 *
 * A job may not call Net-SNMP or stdio.  Only the main thread calls the
 * functions below.
 */
#ifndef NETSNMP_MIRROR_WORKER_H
#define NETSNMP_MIRROR_WORKER_H

#include <stdint.h>

typedef struct netsnmp_mirror_worker netsnmp_mirror_worker;

/* Until this is called no thread starts: the daemon has yet to fork. */
void            netsnmp_mirror_workers_allow(void);

/*
 * Ends the threads.  Returns 0 if one is stuck in the kernel and was left
 * behind, in which case what the jobs use must stay allocated.
 */
int             netsnmp_mirror_workers_stop(void);

/*
 * Hands a job to an idle worker, which is made if *worker is NULL.  Returns
 * -1, with the job not run, when there can be no thread.
 */
int             netsnmp_mirror_worker_run(netsnmp_mirror_worker **worker,
                                          void (*job)(void *), void *context);

/* Whether the worker is idle, or becomes so by a netsnmp_mirror_now() time. */
int             netsnmp_mirror_worker_idle(netsnmp_mirror_worker *worker,
                                           uint64_t deadline);

#endif                          /* NETSNMP_MIRROR_WORKER_H */
