/*
 * The mirror's share of the agent's main loop: descriptors, timers and
 * finished jobs behind one descriptor, since the agent has room for few.
 */
#ifndef NETSNMP_MIRROR_LOOP_H
#define NETSNMP_MIRROR_LOOP_H

#include "clock.h"
#include "workers.h"

#pragma GCC visibility push(hidden)

/*
 * One-shot.  Unlike an snmp_alarm, setting one cannot fail, which recovery from
 * a lack of memory depends on.
 */
typedef struct netsnmp_mirror_timer {
    void            (*expired)(void *context);
    void           *context;
    uint64_t        due;        /* 0 while not set */
    uint64_t        turn;       /* among those that are due together */
    /* A pairing heap.  What is before a first child is its parent. */
    struct netsnmp_mirror_timer *child, *next, *before;
} netsnmp_mirror_timer;
#define NETSNMP_MIRROR_TIMER(function, argument) \
    ((netsnmp_mirror_timer) { .expired = (function), .context = (argument) })

typedef struct netsnmp_mirror_watch {
    void            (*readable)(void *context);
    void           *context;
    int             fd;
    int             on;
    int             edge_triggered;
} netsnmp_mirror_watch;

typedef struct netsnmp_mirror_loop {
    int             fd;         /* readable when there is something to run */
    netsnmp_mirror_workers *workers;

    netsnmp_mirror_watch finished_jobs, expired_timers;
    netsnmp_mirror_timer *timers;       /* the soonest */
    uint64_t        armed_for, turns;
    int             running;
} netsnmp_mirror_loop;

/* A timer that also expires when its list is woken.  Start with its loop and timer set. */
typedef struct netsnmp_mirror_waiter {
    netsnmp_mirror_loop *loop;
    netsnmp_mirror_timer timer;
    struct netsnmp_mirror_waiters *list;
    struct netsnmp_mirror_waiter *before, *next;
} netsnmp_mirror_waiter;

/* Start with it zeroed, and wake it before it is freed. */
typedef struct netsnmp_mirror_waiters {
    netsnmp_mirror_waiter *first, *last;
} netsnmp_mirror_waiters;

/* Returns a negative errno value on failure; close it all the same. */
int             netsnmp_mirror_loop_open(netsnmp_mirror_loop *loop);
/* As netsnmp_mirror_workers_free(), returns 0 if a job is still running. */
int             netsnmp_mirror_loop_close(netsnmp_mirror_loop *loop);

/* Runs what is ready, after waiting for something until that time; 0 is now. */
void            netsnmp_mirror_loop_run(netsnmp_mirror_loop *loop, uint64_t until);

/* Returns a negative errno value on failure. */
int             netsnmp_mirror_loop_watch(netsnmp_mirror_loop *loop,
                                          netsnmp_mirror_watch *watch, int on);

/* To expire after the delay, unless it is set to expire sooner. */
void            netsnmp_mirror_timer_set(netsnmp_mirror_loop *loop,
                                         netsnmp_mirror_timer *timer,
                                         uint64_t delay);
void            netsnmp_mirror_timer_cancel(netsnmp_mirror_loop *loop,
                                            netsnmp_mirror_timer *timer);

/* In place of whatever it waited for.  The list may be NULL. */
void            netsnmp_mirror_await(netsnmp_mirror_waiter *waiter, netsnmp_mirror_waiters *list,
                                     uint64_t until);
void            netsnmp_mirror_waiter_cancel(netsnmp_mirror_waiter *waiter);
/* They expire in the order in which they came, but not within this call. */
void            netsnmp_mirror_wake(netsnmp_mirror_waiters *list);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LOOP_H */
