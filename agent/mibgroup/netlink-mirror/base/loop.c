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

void
netsnmp_mirror_timer_cancel(netsnmp_mirror_loop *loop, netsnmp_mirror_timer *timer)
{
    netsnmp_mirror_timer **at = &loop->timers;

    if (!timer->due)
        return;
    while (*at != timer)
        at = &(*at)->next;
    *at = timer->next;
    timer->due = 0;
    arm(loop);
}

void
netsnmp_mirror_timer_set(netsnmp_mirror_loop *loop, netsnmp_mirror_timer *timer,
                         uint64_t delay)
{
    uint64_t        due = netsnmp_mirror_now() + delay;
    netsnmp_mirror_timer **at = &loop->timers;

    if (timer->due && timer->due <= due)
        return;
    netsnmp_mirror_timer_cancel(loop, timer);
    while (*at && (*at)->due <= due)
        at = &(*at)->next;
    timer->due = due;
    timer->next = *at;
    *at = timer;
    arm(loop);
}

void
netsnmp_mirror_loop_progress(netsnmp_mirror_loop *loop)
{
    if (loop->on_progress)
        netsnmp_mirror_timer_set(loop, loop->on_progress, 0);
}

int
netsnmp_mirror_loop_watch(netsnmp_mirror_loop *loop, netsnmp_mirror_watch *watch,
                          int on)
{
    struct epoll_event event = { EPOLLIN, { watch } };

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
    /* A timer that sets itself again lets requests in first. */
    now = netsnmp_mirror_now();
    while (loop->timers && loop->timers->due < now) {
        netsnmp_mirror_timer *timer = loop->timers;

        netsnmp_mirror_timer_cancel(loop, timer);
        timer->expired(timer->context);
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
