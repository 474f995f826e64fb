/*
 * When to read a store anew.  Lost events call for it at once; a result that
 * may be inexact calls for an audit, which waits for a quiet moment.  Pauses
 * keep a host that never calms down from spending a core on dumps.
 */
#ifndef NETSNMP_MIRROR_SCHEDULE_H
#define NETSNMP_MIRROR_SCHEDULE_H

#include "records.h"

/* All zero is a store with nothing to do.  Times: netsnmp_mirror_now(). */
typedef struct netsnmp_mirror_schedule {
    int             wanted;
    enum netsnmp_mirror_reason reason;
    uint64_t        not_before;
    uint64_t        last_event;
    uint64_t        audit_since;        /* 0 when no audit is owed */
    uint64_t        audit_pause;
} netsnmp_mirror_schedule;

void            netsnmp_mirror_schedule_want(netsnmp_mirror_schedule *schedule,
                                             enum netsnmp_mirror_reason reason,
                                             uint64_t now);
uint64_t        netsnmp_mirror_schedule_due(const netsnmp_mirror_schedule *schedule);

/* Returns why the dump is made. */
enum netsnmp_mirror_reason
                netsnmp_mirror_schedule_begin(netsnmp_mirror_schedule *schedule);

/* outcome is that of netsnmp_mirror_dump_finish(). */
void            netsnmp_mirror_schedule_end(netsnmp_mirror_schedule *schedule,
                                            const netsnmp_mirror_snapshot *dump,
                                            int outcome, uint64_t now);

#endif                          /* NETSNMP_MIRROR_SCHEDULE_H */
