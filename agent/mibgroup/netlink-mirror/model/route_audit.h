/*
 * Compares the routes that events have left with those of a dump.  Where the
 * dump cannot be trusted it is made to agree, so that it can take their place.
 */
#ifndef NETSNMP_MIRROR_ROUTE_AUDIT_H
#define NETSNMP_MIRROR_ROUTE_AUDIT_H

#include "routes.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_PREFIX_KEY_SIZE offsetof(netsnmp_mirror_route_key, link)

/*
 * Hears of a route that only the dump has, only the store, or that they have
 * in different forms.  key is NULL for a nexthop object.
 */
typedef void    netsnmp_mirror_route_difference(void *context,
                                                const netsnmp_mirror_route_key *key,
                                                const netsnmp_mirror_path *held,
                                                const netsnmp_mirror_path *dumped);

typedef struct netsnmp_mirror_route_audit {
    netsnmp_mirror_routes *dump;
    /* The prefixes that changed during the dump, whose events win; or NULL. */
    const netsnmp_btree *touched;
    int             may_skip;   /* IPv6 routes and nexthop objects, this time */
    unsigned        cut_families;       /* a bit for each whose dump ended early */
    int             lacks_ipv6; /* the kernel counts other IPv6 routes than it gave */
    netsnmp_mirror_route_difference *differs;
    void           *context;

    /* Start with the rest zeroed. */
    size_t          differences;
    size_t          unproven;   /* routes that stayed because of may_skip */
    int             failed;     /* out of memory */
    int             stage;
    netsnmp_mirror_route_key resume;
} netsnmp_mirror_route_audit;

/* Adds an event's prefix to a set of them.  Returns -1 when out of memory. */
int             netsnmp_mirror_touch_prefix(netsnmp_btree *touched,
                                            const netsnmp_mirror_route *news);

/* A few routes at a time.  Returns 1 while there is more to do. */
int             netsnmp_mirror_audit_routes(const netsnmp_mirror_routes *held,
                                            netsnmp_mirror_route_audit *audit);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ROUTE_AUDIT_H */
