/* The rows of the tables that list each link with some kind of address. */
#ifndef NETSNMP_MIRROR_ADDRESSED_LINKS_H
#define NETSNMP_MIRROR_ADDRESSED_LINKS_H

#include "../handler/table.h"

enum netsnmp_mirror_address_kind {
    NETSNMP_MIRROR_ANY_IPV4,
    NETSNMP_MIRROR_ANY_IPV6,
    NETSNMP_MIRROR_LINK_LOCAL_IPV6,
    NETSNMP_MIRROR_ADDRESS_KINDS
};

#define NETSNMP_MIRROR_ADDRESSED_LINKS_NEED \
    (NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS) | \
     NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ADDRESSES))

/*
 * Keeps track of a kind from now on.  changed, unless NULL, gets sysUpTime
 * whenever a link joins or leaves; a kind has one such listener.
 */
void            netsnmp_mirror_track_addressed(enum netsnmp_mirror_address_kind kind,
                                               void (*changed)(u_long uptime));

/* A table's seek, by ifIndex. */
const netsnmp_mirror_link *netsnmp_mirror_seek_addressed(enum netsnmp_mirror_address_kind kind,
                                                         const netsnmp_mirror_index *from,
                                                         netsnmp_mirror_index *found);
size_t          netsnmp_mirror_count_addressed(enum netsnmp_mirror_address_kind kind);

#endif                          /* NETSNMP_MIRROR_ADDRESSED_LINKS_H */
