/*
 * One-shot timers, run by the main loop.  Unlike an snmp_alarm, setting one
 * cannot fail, which recovery from a lack of memory depends on.
 */
#ifndef NETSNMP_MIRROR_TIMER_H
#define NETSNMP_MIRROR_TIMER_H

#include <stdint.h>

/* Must outlive its setting.  Start with the rest zeroed. */
typedef struct netsnmp_mirror_timer {
    void            (*expired)(void);
    uint64_t        due;        /* netsnmp_mirror_now(); 0 while not set */
    struct netsnmp_mirror_timer *next;
} netsnmp_mirror_timer;

/* Returns a negative errno value on failure. */
int             netsnmp_mirror_timers_open(void);
void            netsnmp_mirror_timers_close(void);

/* In nanoseconds from now, unless it is set to expire sooner. */
void            netsnmp_mirror_timer_set(netsnmp_mirror_timer *timer,
                                         uint64_t delay);

#endif                          /* NETSNMP_MIRROR_TIMER_H */
