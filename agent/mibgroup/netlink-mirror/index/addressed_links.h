/* The rows of the tables that list each link with some kind of address. */
#ifndef NETSNMP_MIRROR_ADDRESSED_LINKS_H
#define NETSNMP_MIRROR_ADDRESSED_LINKS_H

#include "../request/oid.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_addressed_links {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *links;      /* their indexes */
    /* Unless NULL, gets sysUpTime whenever a link joins or leaves. */
    void            (*changed)(u_long uptime);
} netsnmp_mirror_addressed_links;

extern const netsnmp_mirror_follower_type netsnmp_mirror_ipv4_links;
extern const netsnmp_mirror_follower_type netsnmp_mirror_ipv6_links;
extern const netsnmp_mirror_follower_type netsnmp_mirror_link_local_links;

#define NETSNMP_MIRROR_ADDRESSED_LINKS_NEED \
    (NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS) | \
     NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ADDRESSES))

/* By ifIndex, in the query's rows.  Gives a netsnmp_mirror_link. */
netsnmp_mirror_seek_number netsnmp_mirror_seek_addressed;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ADDRESSED_LINKS_H */
