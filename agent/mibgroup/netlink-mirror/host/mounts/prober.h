/*
 * Asks file systems for their space, on workers of its own, so that one that does
 * not answer costs only its own figures.
 *
 * A mount has one call at most.  A call that blocks is left to wait, and so tells
 * at once when its mount is back.  If its worker is needed it is killed, and the
 * mount takes turns with the others that have blocked.  Not every call can be
 * killed, so each hazard has workers that the others cannot use up.
 */
#ifndef NETSNMP_MIRROR_PROBER_H
#define NETSNMP_MIRROR_PROBER_H

#include "read/mountinfo.h"
#include "read/statfs.h"
#include "netlink-mirror/netns/query.h"

#pragma GCC visibility push(hidden)

/* One mount's figures.  Its owner sets the first two members, and zeroes the rest. */
typedef struct netsnmp_mirror_probe {
    const char     *path;
    uint8_t         hazard;

    uint8_t         hung, kills;
    uint8_t         was_missing, failure_logged;
    netsnmp_mirror_space space;
    uint64_t        answered;   /* 0 while there are no figures */
    uint64_t        blocked_since;      /* 0 unless a call has blocked since then */
    uint64_t        blocked_for;        /* in the calls that were killed */
    netsnmp_mirror_limiter hangs;
    /* It is in a queue, or in a slot's batch, or neither. */
    struct netsnmp_mirror_probe *previous, *next;
    struct netsnmp_mirror_probe **place;
} netsnmp_mirror_probe;

typedef struct netsnmp_mirror_prober netsnmp_mirror_prober;

/* helper is as for a batch.  NULL when out of memory or descriptors. */
netsnmp_mirror_prober *netsnmp_mirror_prober_new(netsnmp_mirror_netns *netns, int helper);
/* Kills its calls.  Cancel every probe first. */
void            netsnmp_mirror_prober_free(netsnmp_mirror_prober *prober);

/* Has the file system asked soon, unless that is in hand. */
void            netsnmp_mirror_probe_start(netsnmp_mirror_prober *prober,
                                           netsnmp_mirror_probe *probe);
/*
 * For a probe that has been started: has the query wait for it, if that is worth
 * while.  If not, returns the figures that there are, or NULL.
 */
const netsnmp_mirror_space *netsnmp_mirror_probe_wait(netsnmp_mirror_prober *prober,
                                                      netsnmp_mirror_probe *probe,
                                                      netsnmp_mirror_query *query);
/* Logs a line that names its mount and goes on with the two texts. */
void            netsnmp_mirror_probe_log(const netsnmp_mirror_probe *probe, const char *what,
                                         const char *detail);
/* Drops its figures and its call. */
void            netsnmp_mirror_probe_cancel(netsnmp_mirror_prober *prober,
                                            netsnmp_mirror_probe *probe);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROBER_H */
