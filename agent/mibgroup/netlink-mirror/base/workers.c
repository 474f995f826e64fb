#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/eventfd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "clock.h"
#include "workers.h"

/* More than can be stuck at once: each store and sampler has one or two jobs. */
#define MAX_THREADS 32
#define MAX_SHARED_THREADS 8
#define STACK_SIZE ((size_t) 256 * 1024)
#define EXIT_WAIT NETSNMP_MIRROR_MS(400)

typedef struct job_list {
    netsnmp_mirror_job *first, *last;
} job_list;

struct netsnmp_mirror_workers {
    int             fd, allowed, shared;
    unsigned        thread_count;
    pthread_t       threads[MAX_THREADS];

    pthread_mutex_t lock;       /* of the rest */
    pthread_cond_t  work, all_done;
    job_list        queued, finished;
    unsigned        unfinished, running_beside;
    int             stopping;
};

/* So that no reader of the kernel has to hand it down. */
static __thread const netsnmp_mirror_job *running_job;

const netsnmp_mirror_place *
netsnmp_mirror_job_place(void)
{
    return running_job ? running_job->place : NULL;
}

netsnmp_mirror_stable *
netsnmp_mirror_job_stable(void)
{
    return running_job ? running_job->stable : NULL;
}

static void
append(job_list *list, netsnmp_mirror_job *job)
{
    job->next = NULL;
    if (list->first)
        list->last->next = job;
    else
        list->first = job;
    list->last = job;
}

static void
run(netsnmp_mirror_workers *workers, netsnmp_mirror_job *job)
{
    running_job = job;
    job->run(job->context);
    running_job = NULL;
    pthread_mutex_lock(&workers->lock);
    append(&workers->finished, job);
    workers->running_beside -= job->beside != NULL;
    if (--workers->unfinished == 0)
        pthread_cond_signal(&workers->all_done);
    /* Under the lock, since nobody joins a thread beside the pool before freeing that. */
    eventfd_write(workers->fd, 1);
    pthread_mutex_unlock(&workers->lock);
}

static void    *
work_beside(void *job)
{
    run(((netsnmp_mirror_job *) job)->beside, job);
    return NULL;
}

static void    *
work(void *argument)
{
    netsnmp_mirror_workers *workers = argument;
    netsnmp_mirror_job *job;

    for (;;) {
        pthread_mutex_lock(&workers->lock);
        while (!workers->queued.first && !workers->stopping)
            pthread_cond_wait(&workers->work, &workers->lock);
        job = workers->queued.first;
        if (job)
            workers->queued.first = job->next;
        pthread_mutex_unlock(&workers->lock);
        if (!job)
            return NULL;
        run(workers, job);
    }
}

int
netsnmp_mirror_start_thread(pthread_t *thread, const char *name, void *(*function)(void *),
                            void *argument)
{
    pthread_attr_t  attributes;
    sigset_t        all, usual;
    int             error = pthread_attr_init(&attributes);

    if (error)
        return -error;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    /* Signals must interrupt the main loop's select(). */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    error = pthread_create(thread, &attributes, function, argument);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    pthread_attr_destroy(&attributes);
    if (!error && name)
        pthread_setname_np(*thread, name);
    return -error;
}

netsnmp_mirror_workers *
netsnmp_mirror_workers_new(void)
{
    netsnmp_mirror_workers *workers = calloc(1, sizeof(*workers));
    pthread_condattr_t clock;

    if (!workers)
        return NULL;
    workers->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (workers->fd < 0) {
        free(workers);
        return NULL;
    }
    pthread_mutex_init(&workers->lock, NULL);
    pthread_condattr_init(&clock);
    pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
    pthread_cond_init(&workers->work, &clock);
    pthread_cond_init(&workers->all_done, &clock);
    pthread_condattr_destroy(&clock);
    return workers;
}

void
netsnmp_mirror_workers_share(netsnmp_mirror_workers *workers)
{
    workers->shared = 1;
}

void
netsnmp_mirror_workers_allow(netsnmp_mirror_workers *workers)
{
    workers->allowed = 1;
}

int
netsnmp_mirror_workers_fd(const netsnmp_mirror_workers *workers)
{
    return workers->fd;
}

int
netsnmp_mirror_workers_submit(netsnmp_mirror_workers *workers,
                              netsnmp_mirror_job *job)
{
    pthread_t       thread;
    unsigned        needed;
    int             rc = 0;

    job->pending = 1;
    job->began = netsnmp_mirror_now();
    pthread_mutex_lock(&workers->lock);
    needed = ++workers->unfinished - workers->running_beside;
    job->beside = job->may_hang && workers->allowed ? workers : NULL;
    if (job->beside && netsnmp_mirror_start_thread(&thread, NULL, work_beside, job) == 0) {
        workers->running_beside++;
        pthread_mutex_unlock(&workers->lock);
        pthread_detach(thread);
        return 0;
    }
    job->beside = NULL;
    pthread_mutex_unlock(&workers->lock);
    if (workers->allowed && needed > workers->thread_count &&
        workers->thread_count < (workers->shared ? MAX_SHARED_THREADS : MAX_THREADS)) {
        rc = netsnmp_mirror_start_thread(&workers->threads[workers->thread_count], NULL, work,
                                         workers);
        workers->thread_count += rc == 0;
    }
    if (!workers->thread_count) {
        run(workers, job);
        return rc;
    }
    pthread_mutex_lock(&workers->lock);
    append(&workers->queued, job);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->work);
    return 0;
}

void
netsnmp_mirror_workers_collect(netsnmp_mirror_workers *workers)
{
    netsnmp_mirror_job *job, *next;
    eventfd_t       count;

    eventfd_read(workers->fd, &count);
    pthread_mutex_lock(&workers->lock);
    job = workers->finished.first;
    workers->finished.first = NULL;
    pthread_mutex_unlock(&workers->lock);
    for (; job; job = next) {
        next = job->next;
        job->pending = 0;
        if (job->count)
            --*job->count;
        job->done(job->context);
    }
}

struct disposal {
    netsnmp_mirror_job job;
    void            (*release)(void *);
    void           *garbage;
    int             trims;
};

static void
dispose(void *context)
{
    const struct disposal *disposal = context;

    if (disposal->release)
        disposal->release(disposal->garbage);
#ifdef __GLIBC__
    /* What was freed lies between live blocks, where free() leaves it. */
    if (disposal->trims)
        malloc_trim(0);
#endif
}

void
netsnmp_mirror_workers_discard(netsnmp_mirror_workers *workers,
                               void (*release)(void *), void *garbage)
{
    struct disposal *disposal = calloc(1, sizeof(*disposal));

    if (!disposal) {
        if (release)
            release(garbage);
        return;
    }
    disposal->job = NETSNMP_MIRROR_JOB(dispose, free, disposal);
    disposal->release = release;
    disposal->garbage = garbage;
    disposal->trims = !workers->shared;
    netsnmp_mirror_workers_submit(workers, &disposal->job);
}

int
netsnmp_mirror_workers_free(netsnmp_mirror_workers *workers)
{
    struct timespec until =
        netsnmp_mirror_timespec(netsnmp_mirror_now() + EXIT_WAIT);
    netsnmp_mirror_job *job;
    unsigned        i, stuck;

    pthread_mutex_lock(&workers->lock);
    workers->stopping = 1;
    pthread_cond_broadcast(&workers->work);
    while (workers->unfinished &&
           pthread_cond_timedwait(&workers->all_done, &workers->lock, &until) == 0)
        continue;
    stuck = workers->unfinished;
    pthread_mutex_unlock(&workers->lock);

    for (i = 0; i < workers->thread_count; i++) {
        if (stuck)
            pthread_detach(workers->threads[i]);
        else
            pthread_join(workers->threads[i], NULL);
    }
    if (stuck)
        return 0;
    while ((job = workers->finished.first) != NULL) {
        workers->finished.first = job->next;
        if (job->run == dispose)
            free(job->context);
    }
    close(workers->fd);
    free(workers);
    return 1;
}
