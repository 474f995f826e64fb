/* On-demand values for the tables that stock reloads once a minute. */
#ifndef NETSNMP_MIRROR_LINK_SAMPLES_H
#define NETSNMP_MIRROR_LINK_SAMPLES_H

#include "../store/sampler.h"
#include "if_rows.h"

typedef struct netsnmp_mirror_link_samples {
    netsnmp_mirror_sampler *sampler;
    /* The table's.  Its time-out, which nsCacheTimeout can SET, bounds age. */
    const netsnmp_cache *cache;
} netsnmp_mirror_link_samples;

/* Call it once stock's module has registered the table with this entry. */
netsnmp_mirror_link_samples
                netsnmp_mirror_link_samples_for(const netsnmp_mirror_source *source,
                                                const oid *entry,
                                                size_t entry_length);

/*
 * The link's value, or failing that an older one; NULL if there is none.  On
 * a small host it is at most a second old.
 */
const void     *netsnmp_mirror_link_sample(const netsnmp_mirror_link_samples *samples,
                                           const netsnmp_mirror_link *link);

/*
 * What get_column returns after that gave NULL: a hole if the link has gone,
 * and else an error, since a walk that skipped the row would look complete.
 */
int             netsnmp_mirror_no_sample(const netsnmp_mirror_link_samples *samples);

/* NULL if ifTable hides the link, or is not part of this agent. */
const netsnmp_mirror_if_row *netsnmp_mirror_if_row_of(const netsnmp_mirror_link *link);

#endif                          /* NETSNMP_MIRROR_LINK_SAMPLES_H */
