/*
 * Fetches on demand a value of a link that changes with no event.
 *
 * A few links are asked for one by one.  Once that has cost as much as asking
 * for all would, all are fetched in the background, and again ahead of need
 * for as long as they are being read.  An idle sampler does nothing.
 */
#ifndef NETSNMP_MIRROR_SAMPLER_H
#define NETSNMP_MIRROR_SAMPLER_H

#include "../kernel/samples.h"

typedef struct netsnmp_mirror_sampler netsnmp_mirror_sampler;

typedef struct netsnmp_mirror_demand {
    uint64_t        max_age;    /* nanoseconds, as all times here */
    uint64_t        not_before; /* the link changed then; may be 0 */
    uint64_t        patience;   /* with 0, nothing is asked for one link */
    int             eager;      /* refresh ahead however little is read */
} netsnmp_mirror_demand;

/* NULL when out of memory.  Samplers last as long as the agent. */
netsnmp_mirror_sampler *netsnmp_mirror_sampler_new(const netsnmp_mirror_source *source);

/*
 * A value that meets the demand, valid until the next call, or NULL if the
 * kernel did not give one in time.  taken may be NULL; so may the sampler.
 */
const void     *netsnmp_mirror_sample(netsnmp_mirror_sampler *sampler,
                                      const netsnmp_mirror_link *link,
                                      const netsnmp_mirror_demand *demand,
                                      uint64_t *taken);

/* Whether the last question about one link is unanswered, bar "no such link". */
int             netsnmp_mirror_sampler_stalled(const netsnmp_mirror_sampler *sampler);

/* Whatever value is held, however old, or NULL. */
const void     *netsnmp_mirror_last_sample(netsnmp_mirror_sampler *sampler,
                                           const netsnmp_mirror_link *link,
                                           uint64_t *taken);

/* Starts fetching all links' values, and waits for at most patience. */
void            netsnmp_mirror_sample_all(netsnmp_mirror_sampler *sampler,
                                          uint64_t patience);

#endif                          /* NETSNMP_MIRROR_SAMPLER_H */
