/* Moves events from the reader's queue into the stores, on the main thread. */
#ifndef NETSNMP_MIRROR_PUMP_H
#define NETSNMP_MIRROR_PUMP_H

#include "../kernel/records.h"

/* Also loads the links.  Returns a negative errno value on failure. */
int             netsnmp_mirror_pump_open(void);
/* Starts the reader's thread; until then the reader runs while we wait. */
void            netsnmp_mirror_pump_start(void);
void            netsnmp_mirror_pump_close(void);

/*
 * Follows these stores (a set of NETSNMP_MIRROR_BIT()) from now on, and the
 * first time waits for them to load.  Returns 0 if one could not be loaded
 * yet.  Waiting applies events, so hold no pointer into a store across it.
 */
int             netsnmp_mirror_need(unsigned stores);

/* Applies what the kernel has announced so far, such as the result of a SET. */
void            netsnmp_mirror_catch_up(void);

/* Has a store read anew at the next quiet moment. */
void            netsnmp_mirror_audit(int store);

/* For watchers of links: the counters in the event being applied, or NULL. */
const netsnmp_mirror_counters *netsnmp_mirror_announced_counters(void);

#endif                          /* NETSNMP_MIRROR_PUMP_H */
