/* Keeps one subject from filling the log.  Each has its own, so that none silences another. */
#ifndef NETSNMP_MIRROR_LIMITER_H
#define NETSNMP_MIRROR_LIMITER_H

#include "clock.h"

/* Start with it zeroed. */
typedef struct netsnmp_mirror_limiter {
    uint64_t        until;
    unsigned        lines;
} netsnmp_mirror_limiter;

/* Counts a line, unless there have been the most that a period may have. */
static inline int
netsnmp_mirror_may_log(netsnmp_mirror_limiter *limiter, unsigned most, uint64_t period)
{
    uint64_t        now = netsnmp_mirror_now();

    if (now >= limiter->until)
        *limiter = (netsnmp_mirror_limiter) { now + period, 0 };
    return limiter->lines < most && ++limiter->lines;
}

#endif                          /* NETSNMP_MIRROR_LIMITER_H */
