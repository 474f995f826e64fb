/*
 * The kernel's routes and nexthop objects.
 *
 * A route is a small record that points to a shared path.  Records are in the
 * order of their prefixes, as every route table's index is.  Each IPv6 hop is
 * a record of its own, as it is in the kernel.
 */
#ifndef NETSNMP_MIRROR_ROUTES_H
#define NETSNMP_MIRROR_ROUTES_H

#include <string.h>

#include "paths.h"

#pragma GCC visibility push(hidden)

/* The main table stands apart, so that reading it never wades through VRFs. */
enum netsnmp_mirror_route_tree {
    NETSNMP_MIRROR_MAIN_TABLE,  /* by prefix and link */
    NETSNMP_MIRROR_OTHER_TABLES,        /* by prefix, link and table */
    NETSNMP_MIRROR_BY_TABLE,    /* the same routes, by table, prefix and link */
    NETSNMP_MIRROR_ROUTE_TREES
};

typedef struct netsnmp_mirror_route_key {
    uint8_t         destination[16];
    uint8_t         prefix_length;
    uint8_t         family;
    uint32_t        table;
    /*
     * Every link has fe80::/64, so one prefix can have very many routes.  This
     * is 0 unless the route has one hop of its own and no source, and for IPv4
     * no gateway: the rows of the others do not sort by link.
     */
    uint32_t        link;
    uint32_t        position;   /* the kernel's order, among equal metrics */
} netsnmp_mirror_route_key;

/* Orders the keys of one family by their prefixes alone. */
static inline int
netsnmp_mirror_compare_prefixes(const netsnmp_mirror_route_key *one,
                                const netsnmp_mirror_route_key *other)
{
    return memcmp(one, other, offsetof(netsnmp_mirror_route_key, family));
}

static inline int
netsnmp_mirror_same_prefix_and_table(const netsnmp_mirror_route_key *one,
                                     const netsnmp_mirror_route_key *other)
{
    return one->table == other->table &&
        netsnmp_mirror_compare_prefixes(one, other) == 0;
}

/* Orders the paths of one prefix as the kernel does; it lists equals by their position. */
static inline int
netsnmp_mirror_compare_precedence(const netsnmp_mirror_path *one,
                                  const netsnmp_mirror_path *other)
{
    if (one->tos != other->tos)
        return other->tos - one->tos;
    return (one->metric > other->metric) - (one->metric < other->metric);
}

/* Valid until the routes next change. */
typedef struct netsnmp_mirror_route_cursor {
    netsnmp_mirror_route_key key;
    const netsnmp_mirror_path *path;
    int             tree;
    netsnmp_btree_cursor in_tree;
} netsnmp_mirror_route_cursor;

/*
 * Called with -1 before and +1 after each change to the routes of a prefix,
 * table and link, where link 0 is any; with a NULL key when all may have changed.
 */
typedef void    netsnmp_mirror_route_observer(void *context,
                                              const netsnmp_mirror_route_key *key,
                                              int sign);

typedef struct netsnmp_mirror_nexthop {
    uint8_t         id[4];
    const netsnmp_mirror_path *path;
} netsnmp_mirror_nexthop;

typedef struct netsnmp_mirror_routes {
    netsnmp_btree  *trees[2][NETSNMP_MIRROR_ROUTE_TREES];       /* by family - 1 */
    /* Deleted ones stay in the second until their routes have been purged. */
    netsnmp_btree  *nexthops, *deleted_nexthops;
    netsnmp_mirror_paths paths;
    netsnmp_btree  *suspects;   /* see route_losses.c */
    uint32_t        first_position, last_position;      /* the outermost given out */
    netsnmp_mirror_route_cursor purge_at;       /* family 0 between sweeps */
    netsnmp_mirror_route_observer *observer;
    void           *context;
} netsnmp_mirror_routes;

/* NULL when out of memory. */
netsnmp_mirror_routes *netsnmp_mirror_routes_new(void);
void            netsnmp_mirror_routes_free(void *routes);
size_t          netsnmp_mirror_routes_size(const netsnmp_mirror_routes *routes,
                                           int family);

/* The tree in which a table's routes to one prefix lie together. */
int             netsnmp_mirror_tree_of_table(uint32_t table);

/* To the first route of the family not before from; 0 if there is none. */
int             netsnmp_mirror_routes_seek(const netsnmp_mirror_routes *routes,
                                           int tree,
                                           const netsnmp_mirror_route_key *from,
                                           netsnmp_mirror_route_cursor *cursor);
int             netsnmp_mirror_routes_next(netsnmp_mirror_route_cursor *cursor);

/* The same within one prefix of one table, from a link on. */
int             netsnmp_mirror_first_with_prefix(const netsnmp_mirror_routes *routes,
                                                 const netsnmp_mirror_route_key *key,
                                                 uint32_t link,
                                                 netsnmp_mirror_route_cursor *cursor);
int             netsnmp_mirror_next_with_prefix(netsnmp_mirror_route_cursor *cursor);

/*
 * The n'th hop of a path, through any nexthop object or group, or NULL.  Sets
 * *type to the route's RTN_ type, which a blackhole object overrides.
 */
const netsnmp_mirror_hop *netsnmp_mirror_routes_hop(const netsnmp_mirror_routes *routes,
                                                    const netsnmp_mirror_path *path,
                                                    unsigned n, int *type);

/* Whether a route or a group names the nexthop object. */
int             netsnmp_mirror_nexthop_in_use(const netsnmp_mirror_routes *routes,
                                              uint32_t id);

/* Those below that return int return -ENOMEM or 0, unless they say otherwise. */
int             netsnmp_mirror_routes_insert(netsnmp_mirror_routes *routes,
                                             const netsnmp_mirror_route_key *key,
                                             const netsnmp_mirror_path *path);
void            netsnmp_mirror_routes_erase(netsnmp_mirror_routes *routes,
                                            const netsnmp_mirror_route_cursor *route);
int             netsnmp_mirror_nexthop_put(netsnmp_mirror_routes *routes,
                                           const netsnmp_mirror_path *definition);
int             netsnmp_mirror_nexthop_remove(netsnmp_mirror_routes *routes,
                                              uint32_t id);
void            netsnmp_mirror_deleted_nexthops_clear(netsnmp_mirror_routes *routes);

/* route_events.c.  Takes the events of routes, nexthop objects and links. */
int             netsnmp_mirror_routes_apply(netsnmp_mirror_routes *routes,
                                            const netsnmp_mirror_event *event);
/* Whether the kernel would take two paths of one prefix for the same route. */
int             netsnmp_mirror_same_route(const netsnmp_mirror_path *one,
                                          const netsnmp_mirror_path *other);
/* Whether it is an IPv6 route that joins those like it, as a hop of one multipath route. */
int             netsnmp_mirror_joins_multipath(const netsnmp_mirror_path *path);
/* The position of the first hop of the multipath route that a held one has joined. */
uint32_t        netsnmp_mirror_multipath_position(const netsnmp_mirror_routes *routes,
                                                  const netsnmp_mirror_route_key *key,
                                                  const netsnmp_mirror_path *path);

/* route_losses.c: the routes that leave with no event. */
int             netsnmp_mirror_routes_follow_link(netsnmp_mirror_routes *routes,
                                                  const netsnmp_mirror_link *link,
                                                  int removed);
int             netsnmp_mirror_routes_lose_address(netsnmp_mirror_routes *routes,
                                                   const netsnmp_mirror_address *address,
                                                   int last_of_link);
/* Whether there is anything to purge, or any suspect to settle. */
int             netsnmp_mirror_routes_unsettled(const netsnmp_mirror_routes *routes);
/* Whether a route that is held may have gone. */
int             netsnmp_mirror_routes_in_doubt(const netsnmp_mirror_routes *routes);
/* Drops routes that surely went, a budget at a time.  1 while there are more. */
int             netsnmp_mirror_routes_purge(netsnmp_mirror_routes *routes,
                                            size_t budget);
/* Forgets the suspects.  Returns 1 if routes still depend on one. */
int             netsnmp_mirror_routes_settle(netsnmp_mirror_routes *routes);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ROUTES_H */
