#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "loop.h"

#define READY_AT_ONCE 8

/* Setting the descriptor also makes it unreadable again. */
static void
arm(netsnmp_mirror_loop *loop)
{
    uint64_t        due = loop->timers ? loop->timers->due : 0;
    struct itimerspec when;

    if (loop->running || due == loop->armed_for)
        return;
    memset(&when, 0, sizeof(when));
    when.it_value = netsnmp_mirror_timespec(due);
    timerfd_settime(loop->expired_timers.fd, TFD_TIMER_ABSTIME, &when, NULL);
    loop->armed_for = due;
}

/* Makes one heap of two, either of which may be empty. */
static netsnmp_mirror_timer *
meld(netsnmp_mirror_timer *one, netsnmp_mirror_timer *other)
{
    netsnmp_mirror_timer *first, *second;

    if (!one || !other)
        return one ? one : other;
    first = one->due < other->due || (one->due == other->due && one->turn < other->turn) ?
        one : other;
    second = first == one ? other : one;
    second->before = first;
    second->next = first->child;
    if (second->next)
        second->next->before = second;
    first->child = second;
    return first;
}

/* Melding in pairs first is what keeps the heap shallow. */
static netsnmp_mirror_timer *
meld_siblings(netsnmp_mirror_timer *one)
{
    netsnmp_mirror_timer *pairs = NULL, *heap = NULL, *rest;

    for (; one; one = rest) {
        rest = one->next ? one->next->next : NULL;
        one = meld(one, one->next);
        one->next = pairs;
        pairs = one;
    }
    for (; pairs; pairs = rest) {
        rest = pairs->next;
        heap = meld(heap, pairs);
    }
    return heap;
}

void
netsnmp_mirror_timer_cancel(netsnmp_mirror_loop *loop, netsnmp_mirror_timer *timer)
{
    if (!timer->due)
        return;
    if (timer == loop->timers) {
        loop->timers = NULL;
    } else {
        if (timer->before->child == timer)
            timer->before->child = timer->next;
        else
            timer->before->next = timer->next;
        if (timer->next)
            timer->next->before = timer->before;
    }
    loop->timers = meld(loop->timers, meld_siblings(timer->child));
    timer->due = 0;
    arm(loop);
}

void
netsnmp_mirror_timer_set(netsnmp_mirror_loop *loop, netsnmp_mirror_timer *timer,
                         uint64_t delay)
{
    uint64_t        due = netsnmp_mirror_now() + delay;

    if (timer->due && timer->due <= due)
        return;
    netsnmp_mirror_timer_cancel(loop, timer);
    timer->due = due;
    timer->turn = loop->turns++;
    timer->child = NULL;
    loop->timers = meld(loop->timers, timer);
    arm(loop);
}

void
netsnmp_mirror_waiter_cancel(netsnmp_mirror_waiter *waiter)
{
    netsnmp_mirror_timer_cancel(waiter->loop, &waiter->timer);
    if (!waiter->list)
        return;
    *(waiter->before ? &waiter->before->next : &waiter->list->first) = waiter->next;
    *(waiter->next ? &waiter->next->before : &waiter->list->last) = waiter->before;
    waiter->list = NULL;
}

void
netsnmp_mirror_await(netsnmp_mirror_waiter *waiter, netsnmp_mirror_waiters *list, uint64_t until)
{
    uint64_t        now = netsnmp_mirror_now();

    netsnmp_mirror_waiter_cancel(waiter);
    netsnmp_mirror_timer_set(waiter->loop, &waiter->timer, until > now ? until - now : 0);
    if (!list)
        return;
    waiter->list = list;
    waiter->next = NULL;
    waiter->before = list->last;
    *(list->last ? &list->last->next : &list->first) = waiter;
    list->last = waiter;
}

void
netsnmp_mirror_wake(netsnmp_mirror_waiters *list)
{
    while (list->first)
        netsnmp_mirror_await(list->first, NULL, 0);
}

int
netsnmp_mirror_loop_watch(netsnmp_mirror_loop *loop, netsnmp_mirror_watch *watch,
                          int on)
{
    struct epoll_event event = { EPOLLIN | (watch->edge_triggered ? EPOLLET : 0), { watch } };

    if (watch->on != on &&
        epoll_ctl(loop->fd, on ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, watch->fd,
                  &event) < 0)
        return -errno;
    watch->on = on;
    return 0;
}

void
netsnmp_mirror_loop_run(netsnmp_mirror_loop *loop, uint64_t until)
{
    struct epoll_event ready[READY_AT_ONCE];
    uint64_t        now = until ? netsnmp_mirror_now() : 0;
    int             i, count;

    count = epoll_wait(loop->fd, ready, READY_AT_ONCE, until > now ?
                       (int) ((until - now) / NETSNMP_MIRROR_MS(1)) + 1 : 0);
    loop->running++;
    for (i = 0; i < count; i++) {
        netsnmp_mirror_watch *watch = ready[i].data.ptr;

        if (watch->on && watch->readable)
            watch->readable(watch->context);
    }
    /* A timer that sets itself again lets requests in first, and so do thousands at once. */
    now = netsnmp_mirror_now();
    while (loop->timers && loop->timers->due < now) {
        netsnmp_mirror_timer *timer = loop->timers;

        netsnmp_mirror_timer_cancel(loop, timer);
        timer->expired(timer->context);
        if (netsnmp_mirror_now() - now > NETSNMP_MIRROR_SLICE)
            break;
    }
    loop->running--;
    arm(loop);
}

static void
collect_jobs(void *workers)
{
    netsnmp_mirror_workers_collect(workers);
}

int
netsnmp_mirror_loop_open(netsnmp_mirror_loop *loop)
{
    int             rc;

    memset(loop, 0, sizeof(*loop));
    loop->fd = epoll_create1(EPOLL_CLOEXEC);
    loop->expired_timers.fd = loop->fd < 0 ? -1 :
        timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (loop->expired_timers.fd >= 0)
        loop->workers = netsnmp_mirror_workers_new();
    if (!loop->workers)
        return -errno;
    loop->finished_jobs.readable = collect_jobs;
    loop->finished_jobs.context = loop->workers;
    loop->finished_jobs.fd = netsnmp_mirror_workers_fd(loop->workers);
    rc = netsnmp_mirror_loop_watch(loop, &loop->finished_jobs, 1);
    return rc < 0 ? rc : netsnmp_mirror_loop_watch(loop, &loop->expired_timers, 1);
}

int
netsnmp_mirror_loop_close(netsnmp_mirror_loop *loop)
{
    if (loop->workers && !netsnmp_mirror_workers_free(loop->workers))
        return 0;
    if (loop->expired_timers.fd >= 0)
        close(loop->expired_timers.fd);
    if (loop->fd >= 0)
        close(loop->fd);
    loop->workers = NULL;
    loop->fd = loop->expired_timers.fd = -1;
    return 1;
}
