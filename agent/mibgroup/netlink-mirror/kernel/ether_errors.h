/* The error counters of a link's driver. */
#ifndef NETSNMP_MIRROR_ETHER_ERRORS_H
#define NETSNMP_MIRROR_ETHER_ERRORS_H

#include "samples.h"

#pragma GCC visibility push(hidden)

/* Numbered as the columns of dot3StatsTable. */
enum netsnmp_mirror_driver_error {
    NETSNMP_MIRROR_ALIGNMENT_ERRORS = 2,
    NETSNMP_MIRROR_FCS_ERRORS = 3,
    NETSNMP_MIRROR_SINGLE_COLLISIONS = 4,
    NETSNMP_MIRROR_MULTIPLE_COLLISIONS = 5,
    NETSNMP_MIRROR_DEFERRED = 7,
    NETSNMP_MIRROR_LATE_COLLISIONS = 8,
    NETSNMP_MIRROR_EXCESSIVE_COLLISIONS = 9,
    NETSNMP_MIRROR_DRIVER_ERRORS
};

typedef struct netsnmp_mirror_driver_errors {
    uint32_t        answers;    /* it has statistics, and a link mode */
    uint32_t        known;      /* a bit for each of these that it counts */
    uint32_t        of[NETSNMP_MIRROR_DRIVER_ERRORS];
} netsnmp_mirror_driver_errors;

/* What `ethtool -S' shows.  It has no fetch_all. */
extern const netsnmp_mirror_source netsnmp_mirror_ethtool_errors;

/* Keeps a statistic if its name is known.  The name need not end in NUL. */
void            netsnmp_mirror_parse_statistic(const void *name, size_t size,
                                               uint64_t value,
                                               netsnmp_mirror_driver_errors *to);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ETHER_ERRORS_H */
