/* The kernel's own signs of overload, all of which anyone may read. */
#ifndef NETSNMP_MIRROR_FIGURES_H
#define NETSNMP_MIRROR_FIGURES_H

#include "netlink-mirror/base/array.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

/* The places of the figures, as the MIB numbers its columns. */
enum { NETSNMP_MIRROR_PROCESSED = 2, NETSNMP_MIRROR_DROPPED, NETSNMP_MIRROR_SQUEEZED };
enum {
    NETSNMP_MIRROR_ENTRIES = 2,
    NETSNMP_MIRROR_SOFT_LIMIT,
    NETSNMP_MIRROR_HARD_LIMIT,
    NETSNMP_MIRROR_FORCED_COLLECTIONS,
    NETSNMP_MIRROR_OVERFLOWS
};
enum { NETSNMP_MIRROR_OPEN_FILES = 1, NETSNMP_MIRROR_MOST_FILES };
/* Each is a total, which three averages follow. */
enum { NETSNMP_MIRROR_SOME_STALLED = 2, NETSNMP_MIRROR_ALL_STALLED = 6 };

#define NETSNMP_MIRROR_FIGURES 10

/* A count wraps at 2^32, and a long one at 2^64.  0 is a figure that the kernel lacks. */
enum { NETSNMP_MIRROR_LEVEL = 1, NETSNMP_MIRROR_COUNT, NETSNMP_MIRROR_LONG_COUNT };

/* A reading is a netsnmp_mirror_array of these, in order of number. */
typedef struct netsnmp_mirror_figures {
    uint32_t        number;
    uint8_t         kind[NETSNMP_MIRROR_FIGURES];
    uint64_t        of[NETSNMP_MIRROR_FIGURES];
} netsnmp_mirror_figures;

/* By CPU; by IP version as InetVersion numbers it; one numbered 0; by CPU, memory and I/O. */
extern const netsnmp_mirror_reader netsnmp_mirror_backlog_reader;
extern const netsnmp_mirror_reader netsnmp_mirror_neighbour_limit_reader;
extern const netsnmp_mirror_reader netsnmp_mirror_open_file_reader;
extern const netsnmp_mirror_reader netsnmp_mirror_stall_reader;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_FIGURES_H */
