#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/library/fd_event_manager.h>

#include <errno.h>
#include <unistd.h>
#include <sys/timerfd.h>

#include "kernel/records.h"
#include "timer.h"

static int      timer_fd = -1;
static netsnmp_mirror_timer *waiting;   /* soonest first */

static void
arm(void)
{
    struct itimerspec when;

    memset(&when, 0, sizeof(when));
    if (waiting) {
        when.it_value.tv_sec = (time_t) (waiting->due / 1000000000);
        when.it_value.tv_nsec = (long) (waiting->due % 1000000000);
    }
    timerfd_settime(timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

static void
run_expired(int fd, void *context)
{
    uint64_t        now = netsnmp_mirror_now();

    (void) fd, (void) context;
    while (waiting && waiting->due <= now) {
        netsnmp_mirror_timer *timer = waiting;

        waiting = timer->next;
        timer->due = 0;
        timer->expired();
    }
    arm();                      /* which also makes it unreadable again */
}

int
netsnmp_mirror_timers_open(void)
{
    timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (timer_fd < 0)
        return -errno;
    return register_readfd(timer_fd, run_expired, NULL) == FD_REGISTERED_OK ?
        0 : -EMFILE;
}

void
netsnmp_mirror_timers_close(void)
{
    if (timer_fd < 0)
        return;
    unregister_readfd(timer_fd);
    close(timer_fd);
    timer_fd = -1;
}

void
netsnmp_mirror_timer_set(netsnmp_mirror_timer *timer, uint64_t delay)
{
    uint64_t        due = netsnmp_mirror_now() + delay + 1;
    netsnmp_mirror_timer **at;

    if (timer->due && timer->due <= due)
        return;
    for (at = &waiting; *at; at = &(*at)->next) {
        if (*at == timer) {
            *at = timer->next;
            break;
        }
    }
    for (at = &waiting; *at && (*at)->due <= due; at = &(*at)->next)
        continue;
    timer->due = due;
    timer->next = *at;
    *at = timer;
    if (waiting == timer)
        arm();
}
