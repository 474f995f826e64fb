/* On-demand values for the tables that stock reloads once a minute. */
#ifndef NETSNMP_MIRROR_LINK_SAMPLES_H
#define NETSNMP_MIRROR_LINK_SAMPLES_H

#include "../store/sampler.h"
#include "if_rows.h"

/* NULL if ifTable hides the link, or is not part of this agent. */
const netsnmp_mirror_if_row *netsnmp_mirror_if_row_of(const netsnmp_mirror_link *link);

/*
 * The link's value, or failing that an older one; NULL if there is none.  It
 * is at most a second old on a small host, and a minute old on any.
 */
const void     *netsnmp_mirror_link_sample(netsnmp_mirror_sampler *sampler,
                                           const netsnmp_mirror_link *link);

/*
 * What get_column returns after that gave NULL: a hole if the link has gone,
 * and else an error, since a walk that skipped the row would look complete.
 */
int             netsnmp_mirror_no_sample(const netsnmp_mirror_sampler *sampler);

#endif                          /* NETSNMP_MIRROR_LINK_SAMPLES_H */
