/*
 * Fetches on demand a value of a link that changes with no event.  An instance
 * has one sampler for each source.
 *
 * A few links are asked for one by one.  Once that has cost as much as asking
 * for all would, all are fetched, and again ahead of need for as long as they
 * are being read.  An idle sampler does nothing.
 */
#ifndef NETSNMP_MIRROR_SAMPLER_H
#define NETSNMP_MIRROR_SAMPLER_H

#include "../kernel/samples.h"
#include "query.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_demand {
    const netsnmp_mirror_source *source;
    const netsnmp_mirror_link *link;
    uint64_t        max_age;
    uint64_t        not_before; /* the link changed then; may be 0 */
    /*
     * How long the kernel may take, or 0 for as long as suits: less where there
     * is an older value.
     */
    uint64_t        wait;
    int             only_if_held;       /* ask for nothing but all, ahead of need */

    /* Results. */
    uint64_t        taken;
    int             link_gone;  /* the kernel knows no such link */
} netsnmp_mirror_demand;

/*
 * A value that meets the demand, valid until the main loop next runs.  Otherwise
 * NULL, and the query waits unless the kernel is too slow or has refused.
 */
const void     *netsnmp_mirror_sample(netsnmp_mirror_query *query,
                                      netsnmp_mirror_demand *demand);

/* The same, but rather an older value than none, if there is to be no waiting. */
const void     *netsnmp_mirror_best_sample(netsnmp_mirror_query *query,
                                           netsnmp_mirror_demand *demand);

/* Whatever value is held, however old, or NULL. */
const void     *netsnmp_mirror_last_sample(netsnmp_mirror_netns *netns,
                                           netsnmp_mirror_demand *demand);

/* Starts fetching all links' values. */
void            netsnmp_mirror_sample_all(netsnmp_mirror_netns *netns,
                                          const netsnmp_mirror_source *source);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SAMPLER_H */
