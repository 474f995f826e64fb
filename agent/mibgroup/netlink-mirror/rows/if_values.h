/* Brings into an ifTable row the values that change with no event. */
#ifndef NETSNMP_MIRROR_IF_VALUES_H
#define NETSNMP_MIRROR_IF_VALUES_H

#include "if_rows.h"

/* The cache's time-out, which nsCacheTimeout can SET, bounds their age. */
void            netsnmp_mirror_if_values_setup(const netsnmp_cache *cache);
uint64_t        netsnmp_mirror_if_max_age(void);

void            netsnmp_mirror_if_fetch_counters(netsnmp_mirror_if_row *row);
void            netsnmp_mirror_if_fetch_speed(netsnmp_mirror_if_row *row);
/* Settles for the speed last seen, without asking the kernel. */
void            netsnmp_mirror_if_recall_speed(netsnmp_mirror_if_row *row);

void            netsnmp_mirror_if_set_counters(netsnmp_mirror_if_row *row,
                                               const netsnmp_mirror_counters *counters);
/* Samples from before now may be another link's, by index or by name. */
void            netsnmp_mirror_if_outdate_counters(netsnmp_mirror_if_row *row);

#endif                          /* NETSNMP_MIRROR_IF_VALUES_H */
