#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "fake_clock.h"

#define START { SECONDS(1000), 0, 100, 0 }

unit_clock      fake_clock = START;

void
reset_clock(void)
{
    fake_clock = (unit_clock) START;
}

void
run_for(netsnmp_mirror_loop *running, uint64_t time)
{
    uint64_t        until = fake_clock.now + time;

    while (fake_clock.now < until)
        netsnmp_mirror_loop_run(running, until);
}

int             __real_epoll_wait(int fd, struct epoll_event *ready, int room, int ms);

int
__wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    *time = netsnmp_mirror_timespec(clock == CLOCK_MONOTONIC ?
                                    (fake_clock.now += fake_clock.tick) : fake_clock.cpu);
    return 0;
}

int
__wrap_timerfd_settime(int fd, int flags, const struct itimerspec *when, struct itimerspec *old)
{
    (void) fd, (void) flags, (void) old;
    fake_clock.alarm = SECONDS(when->it_value.tv_sec) + (uint64_t) when->it_value.tv_nsec;
    return 0;
}

int
__wrap_epoll_wait(int fd, struct epoll_event *ready, int room, int ms)
{
    int             count = __real_epoll_wait(fd, ready, room, 0);
    uint64_t        until = fake_clock.now + MS(ms);

    if (fake_clock.alarm && fake_clock.alarm < until)
        until = fake_clock.alarm;
    if (count == 0 && until > fake_clock.now)
        fake_clock.now = until;
    return count;
}

/* The agent started a second before the test. */
unsigned long
__wrap_netsnmp_get_agent_uptime(void)
{
    return (unsigned long) ((fake_clock.now - SECONDS(999)) / MS(10));
}
