/* Time passes only when a test says so, or when the mirror's loop would sleep. */
#ifndef UNIT_FAKE_CLOCK_H
#define UNIT_FAKE_CLOCK_H

#include "netlink-mirror/base/loop.h"

#define MS NETSNMP_MIRROR_MS
#define SECONDS NETSNMP_MIRROR_SECONDS

typedef struct {
    uint64_t        now, cpu;
    uint64_t        tick;       /* what a reading of now adds to it */
    uint64_t        alarm;      /* of the loop's timer descriptor, or 0 */
} unit_clock;

extern unit_clock fake_clock;

void            reset_clock(void);
/* Runs the loop for that long, and at most a millisecond more. */
void            run_for(netsnmp_mirror_loop *running, uint64_t time);

#endif
