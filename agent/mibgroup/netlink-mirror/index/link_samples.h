/* On-demand values for the tables that stock reloads once a minute. */
#ifndef NETSNMP_MIRROR_LINK_SAMPLES_H
#define NETSNMP_MIRROR_LINK_SAMPLES_H

#include "../netns/sampler.h"

#pragma GCC visibility push(hidden)

/*
 * The link's value, or failing that an older one.  On a small host it is at most
 * a second old.  If there is none, sets what get_column should return: a hole if
 * the link has gone, and else an error, since a walk that skipped the row would
 * look complete.
 */
const void     *netsnmp_mirror_link_sample(netsnmp_mirror_query *query,
                                           const netsnmp_mirror_source *source,
                                           const netsnmp_mirror_link *link,
                                           int *failure);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LINK_SAMPLES_H */
