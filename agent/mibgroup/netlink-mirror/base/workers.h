/*
 * A pool of threads for whatever can block.  Most kernel queries wait for the
 * RTNL lock, which anyone may hold for seconds.
 *
 * Only the main thread calls the functions of the pool.
 */
#ifndef NETSNMP_MIRROR_WORKERS_H
#define NETSNMP_MIRROR_WORKERS_H

#include <pthread.h>
#include <stdint.h>

#include "place.h"
#include "stable.h"

#pragma GCC visibility push(hidden)

/* A thread that takes no signal, with a name for `ps' or NULL.  Returns 0 or -errno. */
int             netsnmp_mirror_start_thread(pthread_t *thread, const char *name,
                                            void *(*function)(void *), void *argument);

/* While it is pending, only run may touch what it works on. */
typedef struct netsnmp_mirror_job {
    /* On a worker: it may not call Net-SNMP, or use the standard streams. */
    void            (*run)(void *context);
    /* On the main thread, afterwards.  It may free the job, or submit it again. */
    void            (*done)(void *context);
    void           *context;
    const netsnmp_mirror_place *place;  /* or NULL */
    netsnmp_mirror_stable *stable;      /* or NULL */
    unsigned       *count;      /* lowered just before done, unless NULL */
    /* Then it gets a thread beside the pool's, and its owner bounds the number of such jobs. */
    int             may_hang;
    int             pending;
    uint64_t        began;
    struct netsnmp_mirror_workers *beside;      /* while it has that thread */
    struct netsnmp_mirror_job *next;
} netsnmp_mirror_job;
#define NETSNMP_MIRROR_JOB(on_worker, afterwards, argument) \
    ((netsnmp_mirror_job) { .run = (on_worker), .done = (afterwards), \
                            .context = (argument) })

/* Those of the job which the calling thread is running, or NULL. */
const netsnmp_mirror_place *netsnmp_mirror_job_place(void);
netsnmp_mirror_stable *netsnmp_mirror_job_stable(void);
/* For a reader: the ifIndex of the link that the kernel names, or 0 if it has none yet. */
#define netsnmp_mirror_job_if_index(kernel_index) \
    netsnmp_mirror_if_index(netsnmp_mirror_job_stable(), (uint32_t) (kernel_index))

typedef struct netsnmp_mirror_workers netsnmp_mirror_workers;

/* NULL, with errno set, on failure. */
netsnmp_mirror_workers *netsnmp_mirror_workers_new(void);
/*
 * For a pool that many instances share: it has fewer threads, and leaves it to its
 * owner to give memory back, which costs as much for each of them as for all.
 */
void            netsnmp_mirror_workers_share(netsnmp_mirror_workers *workers);
/* Until this is called no thread starts: the daemon has yet to fork. */
void            netsnmp_mirror_workers_allow(netsnmp_mirror_workers *workers);

/*
 * Ends the threads, and frees the pool.  Returns 0 if a job is still running,
 * in which case the pool and all that jobs use must stay allocated.
 */
int             netsnmp_mirror_workers_free(netsnmp_mirror_workers *workers);

/*
 * Where there can be no thread the job runs here and now; if a thread was
 * allowed but refused, that returns a negative errno value.
 */
int             netsnmp_mirror_workers_submit(netsnmp_mirror_workers *workers,
                                              netsnmp_mirror_job *job);

/* Readable when there are jobs to collect, which calls their done. */
int             netsnmp_mirror_workers_fd(const netsnmp_mirror_workers *workers);
void            netsnmp_mirror_workers_collect(netsnmp_mirror_workers *workers);

/*
 * Has a worker call release, unless that is NULL, and then give free memory
 * back to the system.  Both take milliseconds on a large heap.
 */
void            netsnmp_mirror_workers_discard(netsnmp_mirror_workers *workers,
                                               void (*release)(void *),
                                               void *garbage);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_WORKERS_H */
