/* Time, in nanoseconds. */
#ifndef NETSNMP_MIRROR_CLOCK_H
#define NETSNMP_MIRROR_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NETSNMP_MIRROR_MS(count) ((uint64_t) (count) * 1000000)
#define NETSNMP_MIRROR_SECONDS(count) ((uint64_t) (count) * 1000000000)
#define NETSNMP_MIRROR_NEVER ((uint64_t) -1)

/* How long one piece of work may keep the main loop from requests. */
#define NETSNMP_MIRROR_SLICE NETSNMP_MIRROR_MS(1)

static inline uint64_t
netsnmp_mirror_read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return NETSNMP_MIRROR_SECONDS(time.tv_sec) + (uint64_t) time.tv_nsec;
}

#define netsnmp_mirror_now() netsnmp_mirror_read_clock(CLOCK_MONOTONIC)
#define netsnmp_mirror_seconds() ((uint32_t) (netsnmp_mirror_now() / NETSNMP_MIRROR_SECONDS(1)))
#define netsnmp_mirror_thread_cpu() netsnmp_mirror_read_clock(CLOCK_THREAD_CPUTIME_ID)

static inline struct timespec
netsnmp_mirror_timespec(uint64_t nanoseconds)
{
    struct timespec time;

    time.tv_sec = (time_t) (nanoseconds / NETSNMP_MIRROR_SECONDS(1));
    time.tv_nsec = (long) (nanoseconds % NETSNMP_MIRROR_SECONDS(1));
    return time;
}

#endif                          /* NETSNMP_MIRROR_CLOCK_H */
