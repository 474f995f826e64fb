/* Deleted links, found by when they went and by their names. */
#ifndef NETSNMP_MIRROR_IF_FADING_H
#define NETSNMP_MIRROR_IF_FADING_H

#include <net-snmp/library/btree.h>

#include "../model/records.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_fading {
    netsnmp_btree  *times, *names;
} netsnmp_mirror_fading;

/* These two return -1 when out of memory; close or remove all the same. */
int             netsnmp_mirror_fading_open(netsnmp_mirror_fading *fading);
int             netsnmp_mirror_fading_add(netsnmp_mirror_fading *fading,
                                          const netsnmp_mirror_link *link,
                                          uint64_t since);
void            netsnmp_mirror_fading_remove(netsnmp_mirror_fading *fading,
                                             const netsnmp_mirror_link *link,
                                             uint64_t since);
void            netsnmp_mirror_fading_close(netsnmp_mirror_fading *fading);

/* These return an ifIndex, or 0 if there is no such link. */
uint32_t        netsnmp_mirror_fading_oldest(const netsnmp_mirror_fading *fading);
uint32_t        netsnmp_mirror_fading_named(const netsnmp_mirror_fading *fading,
                                            const char *name);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IF_FADING_H */
