/*
 * The kernel's routes and nexthop objects.  The reader thread builds a new set
 * for each resync, so this calls nothing of Net-SNMP's.
 *
 * A route is a small record that points to a shared path.  Records are in the
 * order of their prefixes, as every route table's index is.  Each IPv6 hop is
 * a record of its own, as it is in the kernel.
 */
#ifndef NETSNMP_MIRROR_ROUTES_H
#define NETSNMP_MIRROR_ROUTES_H

#include <string.h>

#include <net-snmp/library/btree.h>

#include "../kernel/records.h"

typedef struct netsnmp_mirror_routes netsnmp_mirror_routes;

/* The main table stands apart, so that reading it never wades through VRFs. */
enum netsnmp_mirror_shelf {
    NETSNMP_MIRROR_MAIN_TABLE,
    NETSNMP_MIRROR_OTHER_TABLES,        /* of IPv4: default routes only */
    NETSNMP_MIRROR_SHELVES
};

/*
 * Every link has fe80::/64, so one prefix can have very many routes.  Those
 * that lead out of one link have its index for a lane, which makes them quick
 * to find.  Lane 0 has the rest, and IPv4's routes through a gateway, since
 * their rows do not sort by link.
 */
typedef struct netsnmp_mirror_place {
    uint8_t         destination[16];
    uint8_t         prefix_length;
    uint8_t         family;
    uint32_t        lane;
} netsnmp_mirror_place;

/* Orders places of one family, whatever their lanes. */
static inline int
netsnmp_mirror_compare_prefixes(const netsnmp_mirror_place *one,
                                const netsnmp_mirror_place *other)
{
    return memcmp(one, other, offsetof(netsnmp_mirror_place, family));
}

/* Valid until the routes next change. */
typedef struct netsnmp_mirror_route_cursor {
    netsnmp_mirror_place place;
    uint32_t        position;   /* the kernel's order, among equal metrics */
    const netsnmp_mirror_path *path;
    netsnmp_btree_cursor in_tree;
} netsnmp_mirror_route_cursor;

netsnmp_mirror_routes *netsnmp_mirror_routes_new(void);
void            netsnmp_mirror_routes_free(netsnmp_mirror_routes *routes);
size_t          netsnmp_mirror_routes_size(const netsnmp_mirror_routes *routes);

/* To the first route of the family not before from; 0 if there is none. */
int             netsnmp_mirror_routes_seek(const netsnmp_mirror_routes *routes,
                                           int shelf,
                                           const netsnmp_mirror_place *from,
                                           netsnmp_mirror_route_cursor *cursor);
int             netsnmp_mirror_routes_next(netsnmp_mirror_route_cursor *cursor);

/*
 * The n'th hop of a path, through any nexthop object or group, or NULL.  Sets
 * *type to the route's RTN_ type, which a blackhole object overrides.
 */
const netsnmp_mirror_hop *netsnmp_mirror_routes_hop(const netsnmp_mirror_routes *routes,
                                                    const netsnmp_mirror_path *path,
                                                    unsigned n, int *type);

/* Results of applying an event, besides 0 and a negative errno value: */
/* it does not fit what is held, as is normal only in a replay */
#define NETSNMP_MIRROR_SURPRISED      0x1
/* it touched a list of equal routes, so replaying it is ambiguous */
#define NETSNMP_MIRROR_ORDER_MATTERED 0x2

/* Takes route and nexthop events, and those of links and addresses. */
int             netsnmp_mirror_routes_apply(netsnmp_mirror_routes *routes,
                                            const netsnmp_mirror_event *event);

/* Takes over what only events can tell.  old may be NULL. */
void            netsnmp_mirror_routes_inherit(netsnmp_mirror_routes *routes,
                                              const netsnmp_mirror_routes *old);

/*
 * Drops routes that surely went with their link, looking at no more than
 * budget records.  Returns 1 while there is more to do.
 */
int             netsnmp_mirror_routes_purge(netsnmp_mirror_routes *routes,
                                            size_t budget);

/* Whether there is anything to purge, or any doubt to settle. */
int             netsnmp_mirror_routes_unsettled(const netsnmp_mirror_routes *routes);

/*
 * Forgets the doubts that events have raised, once the events that might have
 * explained them have had time to come.  Returns 1 if a resync is needed.
 */
int             netsnmp_mirror_routes_settle(netsnmp_mirror_routes *routes);

/*
 * Called with -1 before and +1 after each change at a place, and with a NULL
 * place when any route may have changed.
 */
typedef void    netsnmp_mirror_route_observer(const netsnmp_mirror_place *place,
                                              int sign);
void            netsnmp_mirror_routes_observe(netsnmp_mirror_routes *routes,
                                              netsnmp_mirror_route_observer *observer);

#endif                          /* NETSNMP_MIRROR_ROUTES_H */
