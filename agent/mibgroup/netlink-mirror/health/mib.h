/* What the health MIB reports. */
#ifndef NETSNMP_MIRROR_HEALTH_H
#define NETSNMP_MIRROR_HEALTH_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_MIB_OID 1, 3, 6, 1, 4, 1, 8072, 9999, 1161

#define NETSNMP_MIRROR_STALL_MINUTES 5

typedef struct netsnmp_mirror_health {
    void            (*get_state)(netsnmp_mirror_state *state);

    uint64_t        busy_since; /* of the main loop; 0 until it first wakes */
    /* The longest turn of this minute and of those before, in a ring. */
    struct {
        uint64_t        minute, length;
    } stalls[NETSNMP_MIRROR_STALL_MINUTES + 1];
} netsnmp_mirror_health;

void            netsnmp_mirror_health_register(netsnmp_mirror_health *health);
/* The main loop has woken, or is about to sleep. */
void            netsnmp_mirror_health_time_loop(netsnmp_mirror_health *health, int busy);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_HEALTH_H */
