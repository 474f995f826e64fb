/* What the health MIB reports. */
#ifndef NETSNMP_MIRROR_HEALTH_H
#define NETSNMP_MIRROR_HEALTH_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_MIB_OID 1, 3, 6, 1, 4, 1, 8072, 9999, 1161

#define NETSNMP_MIRROR_PEAK_MINUTES 5

/* The longest time of this minute and of those before. */
typedef struct netsnmp_mirror_peaks {
    struct {
        uint64_t        minute, length;
    } ring[NETSNMP_MIRROR_PEAK_MINUTES + 1];
} netsnmp_mirror_peaks;

typedef struct netsnmp_mirror_health {
    void            (*get_state)(netsnmp_mirror_state *state);
    netsnmp_mirror_peaks stalls;        /* turns of the main loop, and stays in its queue */
    netsnmp_mirror_peaks waits;         /* of requests, for whatever reason */
} netsnmp_mirror_health;

void            netsnmp_mirror_health_register(netsnmp_mirror_health *health);
void            netsnmp_mirror_note_peak(netsnmp_mirror_peaks *peaks, uint64_t now,
                                         uint64_t length);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_HEALTH_H */
