/*
 * Reads one store anew from a kernel that keeps changing.
 *
 * A dump is no picture of one moment, so the events that arrive meanwhile must
 * be replayed on its result.  One that is disturbed can also skip objects that
 * nobody touched.  In a further pass the kernel resumes at other points, and
 * the passes are united.
 */
#ifndef NETSNMP_MIRROR_DUMP_H
#define NETSNMP_MIRROR_DUMP_H

#include "../base/stable.h"
#include "parse.h"
#include "socket.h"

#pragma GCC visibility push(hidden)

/* A dump skips objects while others come and go, so it is read up to this many times. */
#define NETSNMP_MIRROR_MAX_PASSES 3

typedef struct netsnmp_mirror_dump {
    int             store;
    int             all_tables; /* of IPv4 routes too */
    size_t          link_count; /* of the host, for the size of the FDB's datagrams */
    /* A netsnmp_mirror_routes for the routes, else a B+-tree of records. */
    void           *contents;
    unsigned        passes;
    uint64_t        cpu;        /* that they took */
    int             error;      /* a negative errno value */
    int             interrupted;        /* the kernel said so of the last pass */
    int             hops_lost;  /* some route has too many */
    unsigned        cut_families;       /* a bit for each: a route was too large */
    int             lacks_ipv6; /* the kernel counts other IPv6 routes than it gave */

    netsnmp_mirror_stable *stable;      /* or NULL; links are left for the merge to renumber */
    uint32_t        arrivals;
    int             saw_local_table;
    netsnmp_mirror_parsed scratch;
} netsnmp_mirror_dump;

/* NULL when out of memory. */
netsnmp_mirror_dump *netsnmp_mirror_dump_new(int store);
/* Frees its contents too. */
void            netsnmp_mirror_dump_free(void *dump);

/* Reads one pass, which may wait long for the kernel. */
void            netsnmp_mirror_dump_read(netsnmp_mirror_dump *dump);

/* Returns a negative errno value on failure. */
int             netsnmp_mirror_dump_apply(netsnmp_mirror_dump *dump,
                                          const netsnmp_mirror_event *event);

/* A kernel without it would answer for every family that it has instead. */
int             netsnmp_mirror_kernel_has_ipv6(void);

/* Whether the change can make the kernel lose its place in a dump. */
int             netsnmp_mirror_disturbs_dump(const netsnmp_mirror_event *event);

/* One question on a socket of its own, in the job's place.  Returns 0 or -errno. */
int             netsnmp_mirror_ask(int protocol, netsnmp_mirror_request *request,
                                   netsnmp_mirror_message_fn *take, void *context);

/*
 * A dump for a reader that keeps its own records.  The dump is repeated while
 * may_have_skipped(witness) holds; with NULL, while the kernel says that it was disturbed.
 */
int             netsnmp_mirror_dump_whole(netsnmp_mirror_request *request,
                                          netsnmp_mirror_message_fn *take, void *context,
                                          int (*may_have_skipped)(void *), void *witness);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_DUMP_H */
