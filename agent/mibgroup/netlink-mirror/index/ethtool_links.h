/*
 * The links whose drivers report statistics and a link mode: the rows of
 * dot3StatsTable before Net-SNMP 5.9.5.
 */
#ifndef NETSNMP_MIRROR_ETHTOOL_LINKS_H
#define NETSNMP_MIRROR_ETHTOOL_LINKS_H

#include "../kernel/ether_errors.h"
#include "if_rows.h"

#pragma GCC visibility push(hidden)

/*
 * The first with this index or a higher one, or NULL.  It stops at a link whose
 * driver could not be asked in time, and then sets *unknown.
 */
const netsnmp_mirror_link *netsnmp_mirror_ethtool_link_from(netsnmp_mirror_query *query,
                                                            uint32_t if_index,
                                                            int *unknown);

/* NULL unless its driver has this netsnmp_mirror_driver_error. */
const uint32_t *netsnmp_mirror_driver_count(netsnmp_mirror_query *query,
                                            const netsnmp_mirror_link *link,
                                            unsigned counter);

/* A bit for each netsnmp_mirror_driver_error that some link has. */
uint32_t        netsnmp_mirror_driver_counters(netsnmp_mirror_query *query);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ETHTOOL_LINKS_H */
