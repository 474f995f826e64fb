/* Between routes.c, which holds routes, and the files that edit them. */
#ifndef NETSNMP_MIRROR_ROUTES_PRIVATE_H
#define NETSNMP_MIRROR_ROUTES_PRIVATE_H

#include "paths.h"
#include "routes.h"

struct netsnmp_mirror_routes {
    netsnmp_btree  *trees[2][NETSNMP_MIRROR_SHELVES];   /* by family - 1 */
    netsnmp_btree  *nexthops;
    netsnmp_mirror_paths paths;
    /* Dependencies that an event has put in doubt. */
    netsnmp_btree  *doubts;
    /* The outermost positions given out. */
    uint32_t        first_position, last_position;
    /* The kernel may hold two IPv6 routes where one record stands. */
    int             has_twins;
    /* IPv6 hops of different protocols were joined; dumps show the first's. */
    int             has_mixed_hops;
    int             purge_shelf;
    netsnmp_mirror_route_cursor purge_at;
    netsnmp_mirror_route_observer *observer;
};

#define NETSNMP_MIRROR_MIDDLE_POSITION 0x80000000U

typedef struct netsnmp_mirror_doubt {
    uint32_t        dependency;
    uint32_t        id;
    /* Only where net.ipv6.route.skip_notify_on_dev_down is set. */
    uint32_t        if_skipping;
} netsnmp_mirror_doubt;

int             netsnmp_mirror_shelf_of(const netsnmp_mirror_path *path);

/* These two return -ENOMEM or 0.  The route is a cursor's first three fields. */
int             netsnmp_mirror_routes_insert(netsnmp_mirror_routes *routes,
                                             const netsnmp_mirror_route_cursor *route);
int             netsnmp_mirror_routes_define(netsnmp_mirror_routes *routes,
                                             const netsnmp_mirror_path *definition);
void            netsnmp_mirror_routes_erase(netsnmp_mirror_routes *routes,
                                            const netsnmp_mirror_route_cursor *route);
/* A deleted nexthop object can be forgotten once nothing points to it. */
void            netsnmp_mirror_routes_forget(netsnmp_mirror_routes *routes,
                                             uint32_t id);
void            netsnmp_mirror_routes_undefine(netsnmp_mirror_routes *routes,
                                               uint32_t id);

/* Takes the event of a link, an address or a deleted nexthop object. */
int             netsnmp_mirror_routes_doubt(netsnmp_mirror_routes *routes,
                                            const netsnmp_mirror_event *event);

#endif                          /* NETSNMP_MIRROR_ROUTES_PRIVATE_H */
