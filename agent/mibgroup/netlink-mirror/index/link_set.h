/* An ordered set of links, so that a sparse table need not scan the others. */
#ifndef NETSNMP_MIRROR_LINK_SET_H
#define NETSNMP_MIRROR_LINK_SET_H

#include <net-snmp/library/btree.h>

#include "../netns/netns.h"

#pragma GCC visibility push(hidden)

/* All zero is an empty set. */
typedef struct netsnmp_mirror_link_set {
    netsnmp_btree  *members;
} netsnmp_mirror_link_set;

/* Adds or removes a link.  Returns 1 if that changed the set. */
int             netsnmp_mirror_link_set_put(netsnmp_mirror_netns *netns,
                                            netsnmp_mirror_link_set *set,
                                            uint32_t if_index, int member);
/* The first member with this index or a higher one; 0 if there is none. */
uint32_t        netsnmp_mirror_link_set_from(const netsnmp_mirror_link_set *set,
                                             uint32_t if_index);
size_t          netsnmp_mirror_link_set_size(const netsnmp_mirror_link_set *set);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LINK_SET_H */
