#include <net-snmp/net-snmp-config.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "records.h"
#include "worker.h"

#define STACK_SIZE ((size_t) 256 * 1024)
#define STOP_PATIENCE NETSNMP_MIRROR_MS(400)

struct netsnmp_mirror_worker {
    netsnmp_mirror_worker *next;
    pthread_t       thread;
    pthread_mutex_t lock;
    pthread_cond_t  changed;
    void            (*job)(void *);     /* NULL while idle */
    void           *context;
    int             stopping;
};

static netsnmp_mirror_worker *workers;
static int      allowed;

static void    *
work(void *argument)
{
    netsnmp_mirror_worker *worker = argument;

    pthread_mutex_lock(&worker->lock);
    while (worker->job || !worker->stopping) {
        if (!worker->job) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        pthread_mutex_unlock(&worker->lock);
        worker->job(worker->context);
        pthread_mutex_lock(&worker->lock);
        worker->job = NULL;
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static int
start_thread(netsnmp_mirror_worker *worker)
{
    pthread_attr_t  attributes;
    sigset_t        all, usual;
    int             rc;

    if (pthread_attr_init(&attributes) != 0)
        return -1;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    /* Signals must interrupt the main loop's select(). */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    rc = pthread_create(&worker->thread, &attributes, work, worker);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    pthread_attr_destroy(&attributes);
    return rc;
}

static netsnmp_mirror_worker *
make_worker(void)
{
    netsnmp_mirror_worker *worker = calloc(1, sizeof(*worker));
    pthread_condattr_t clock;

    if (!worker)
        return NULL;
    pthread_mutex_init(&worker->lock, NULL);
    pthread_condattr_init(&clock);
    pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
    pthread_cond_init(&worker->changed, &clock);
    pthread_condattr_destroy(&clock);
    if (start_thread(worker) != 0) {
        free(worker);
        return NULL;
    }
    worker->next = workers;
    workers = worker;
    return worker;
}

void
netsnmp_mirror_workers_allow(void)
{
    allowed = 1;
}

int
netsnmp_mirror_worker_run(netsnmp_mirror_worker **worker, void (*job)(void *),
                          void *context)
{
    if (allowed && !*worker)
        *worker = make_worker();
    if (!allowed || !*worker)
        return -1;
    pthread_mutex_lock(&(*worker)->lock);
    (*worker)->job = job;
    (*worker)->context = context;
    pthread_mutex_unlock(&(*worker)->lock);
    pthread_cond_broadcast(&(*worker)->changed);
    return 0;
}

int
netsnmp_mirror_worker_idle(netsnmp_mirror_worker *worker, uint64_t deadline)
{
    struct timespec until;
    int             idle;

    if (!worker)
        return 1;
    until.tv_sec = (time_t) (deadline / 1000000000);
    until.tv_nsec = (long) (deadline % 1000000000);
    pthread_mutex_lock(&worker->lock);
    while (worker->job && deadline && netsnmp_mirror_now() < deadline)
        pthread_cond_timedwait(&worker->changed, &worker->lock, &until);
    idle = !worker->job;
    pthread_mutex_unlock(&worker->lock);
    return idle;
}

int
netsnmp_mirror_workers_stop(void)
{
    uint64_t        deadline = netsnmp_mirror_now() + STOP_PATIENCE;
    netsnmp_mirror_worker *worker;
    int             all_ended = 1;

    if (!allowed)
        return 1;
    allowed = 0;
    for (worker = workers; worker; worker = worker->next) {
        pthread_mutex_lock(&worker->lock);
        worker->stopping = 1;
        pthread_cond_broadcast(&worker->changed);
        pthread_mutex_unlock(&worker->lock);
        if (netsnmp_mirror_worker_idle(worker, deadline)) {
            pthread_join(worker->thread, NULL);
        } else {
            pthread_detach(worker->thread);
            all_ended = 0;
        }
    }
    return all_ended;
}
