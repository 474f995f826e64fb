#include <net-snmp/net-snmp-config.h>

#include "schedule.h"

#define LONGEST_PAUSE NETSNMP_MIRROR_MS(500)
#define RETRY_PAUSE NETSNMP_MIRROR_MS(500)
#define QUIET NETSNMP_MIRROR_MS(500)
#define LONGEST_AUDIT_WAIT NETSNMP_MIRROR_MS(600 * 1000)

static uint64_t
earlier(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static uint64_t
later(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

void
netsnmp_mirror_schedule_want(netsnmp_mirror_schedule *schedule,
                             enum netsnmp_mirror_reason reason, uint64_t now)
{
    if (reason == NETSNMP_MIRROR_AUDIT) {
        if (!schedule->audit_since)
            schedule->audit_since = now;
    } else if (!schedule->wanted || schedule->reason == NETSNMP_MIRROR_REREAD) {
        schedule->wanted = 1;
        schedule->reason = reason;
    }
}

uint64_t
netsnmp_mirror_schedule_due(const netsnmp_mirror_schedule *schedule)
{
    if (schedule->wanted)
        return schedule->not_before;
    if (!schedule->audit_since)
        return NETSNMP_MIRROR_NEVER;
    return earlier(later(schedule->last_event + QUIET,
                         schedule->audit_since + schedule->audit_pause),
                   schedule->audit_since + LONGEST_AUDIT_WAIT);
}

enum netsnmp_mirror_reason
netsnmp_mirror_schedule_begin(netsnmp_mirror_schedule *schedule)
{
    enum netsnmp_mirror_reason reason =
        schedule->wanted ? schedule->reason : NETSNMP_MIRROR_AUDIT;

    schedule->wanted = 0;
    if (reason != NETSNMP_MIRROR_REREAD)
        schedule->audit_since = 0;
    return reason;
}

void
netsnmp_mirror_schedule_end(netsnmp_mirror_schedule *schedule,
                            const netsnmp_mirror_snapshot *dump, int outcome,
                            uint64_t now)
{
    uint64_t        length = now - dump->began;

    if (outcome < 0) {
        netsnmp_mirror_schedule_want(schedule, NETSNMP_MIRROR_RETRY, now);
        schedule->not_before = now + RETRY_PAUSE;
        return;
    }
    schedule->not_before = now + earlier(length, LONGEST_PAUSE);
    if (dump->reason == NETSNMP_MIRROR_REREAD)
        return;
    if (outcome > 0 && dump->reason == NETSNMP_MIRROR_AUDIT)
        schedule->audit_pause = earlier(2 * schedule->audit_pause + length,
                                        LONGEST_AUDIT_WAIT);
    else
        schedule->audit_pause = 0;
    if (outcome > 0)
        netsnmp_mirror_schedule_want(schedule, NETSNMP_MIRROR_AUDIT, now);
}
