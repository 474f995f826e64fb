/*
 * The life of whatever is read on demand: a worker reads it, the main thread keeps it, a
 * failure is logged and makes the next try wait, and what nobody uses expires.
 */
#ifndef NETSNMP_MIRROR_FETCH_H
#define NETSNMP_MIRROR_FETCH_H

#include "netns.h"

#pragma GCC visibility push(hidden)

/* Each function gets the owner.  Errors are negative errno values. */
typedef struct netsnmp_mirror_fetch_type {
    int             (*read)(void *owner);       /* on a worker */
    /* Takes the result of that, and gives the outcome.  After -EINPROGRESS it is called again. */
    int             (*keep)(void *owner, int rc);
    void            (*expire)(void *owner);     /* may be NULL */
} netsnmp_mirror_fetch_type;

typedef struct netsnmp_mirror_fetch {
    /* The owner may set these. */
    uint64_t        retry_pause;
    uint64_t        not_before; /* no reading begins sooner */
    uint64_t        last_use;

    int             is_under_way;       /* since job.began, and until it is kept */
    uint64_t        began, arrived;     /* the last that succeeded, or 0 */
    uint64_t        ended;      /* the last of all */

    const netsnmp_mirror_fetch_type *type;
    netsnmp_mirror_follower *owner;
    const char     *subject;
    uint64_t        due;        /* of the next that is planned, or 0 */
    int             rc, is_planned, doublings;
    netsnmp_mirror_job job;
    netsnmp_mirror_timer timer;
    netsnmp_mirror_limiter limiter;
} netsnmp_mirror_fetch;

/* It must be zeroed.  The log says "cannot read SUBJECT", or with NULL nothing. */
void            netsnmp_mirror_fetch_open(netsnmp_mirror_fetch *self,
                                          const netsnmp_mirror_fetch_type *type,
                                          netsnmp_mirror_follower *owner, const char *subject);
void            netsnmp_mirror_fetch_close(netsnmp_mirror_fetch *self);

/* Returns whether a reading is under way, from now or from before. */
int             netsnmp_mirror_fetch_start(netsnmp_mirror_fetch *self, uint64_t now);
/* Has a new one begin at that time, or as soon after as it may, and again until one succeeds. */
void            netsnmp_mirror_fetch_plan(netsnmp_mirror_fetch *self, uint64_t due);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_FETCH_H */
