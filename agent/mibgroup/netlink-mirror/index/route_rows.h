/*
 * Routes as the rows of a table.  The store keeps the kernel's identities;
 * where several fall on one index, reading shows the first in the kernel's
 * order, so that deleting it uncovers the next.
 */
#ifndef NETSNMP_MIRROR_ROUTE_ROWS_H
#define NETSNMP_MIRROR_ROUTE_ROWS_H

#include "../request/oid.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_route_row {
    netsnmp_mirror_route_key key;
    const netsnmp_mirror_path *path;
    const netsnmp_mirror_hop *hop;
    int             kernel_type;        /* RTN_* */
    int             detailed;   /* netlinkDetail has the routes */

    /* As inetCidrRouteTable shows them. */
    uint32_t        if_index;
    int             type, protocol;
    int             next_hop_family;
    uint8_t         next_hop[16];       /* zeros without a gateway */
} netsnmp_mirror_route_row;

/* How a table sees the routes. */
typedef struct netsnmp_mirror_route_view {
    /* Indexes begin with the destination, and mostly go on with its length. */
    void            (*make_index)(const netsnmp_mirror_route_row *row,
                                  netsnmp_mirror_index *index);
    int             by_destination_alone;
    /* Whether the rows of a prefix sort by their keys' link and table. */
    int             by_link;
    int             last_family;
    /* Whether the indexes can tell routing tables apart. */
    int             has_tables;
} netsnmp_mirror_route_view;

/*
 * The seek of one family.  No row that is not before from may lie before
 * start, bar those of its prefix that have link 0 in their keys.
 */
const netsnmp_mirror_route_row *
                netsnmp_mirror_seek_route(netsnmp_mirror_query *query,
                                          const netsnmp_mirror_route_view *view,
                                          const netsnmp_mirror_route_key *start,
                                          const netsnmp_mirror_index *from,
                                          netsnmp_mirror_index *found);

/* Stock shows the other tables' routes for IPv6 alone. */
static inline int
netsnmp_mirror_shows_other_tables(const netsnmp_mirror_netns *netns,
                                  const netsnmp_mirror_route_view *view, int family)
{
    return family == NETSNMP_MIRROR_IPV6 ||
        (view->has_tables && NETSNMP_MIRROR_SHOWS(netns->settings, ALL_TABLES));
}

/* The route's n'th row: 1, 0 for one not shown, or -1 past the last. */
int             netsnmp_mirror_route_row_at(const netsnmp_mirror_netns *netns,
                                            const netsnmp_mirror_route_cursor *route,
                                            unsigned n,
                                            netsnmp_mirror_route_row *row);

/* The next hop as an IpAddress: 0.0.0.0 unless it is an IPv4 gateway. */
const uint8_t  *netsnmp_mirror_ipv4_next_hop(const netsnmp_mirror_route_row *row);

/*
 * route_gaps.c: long runs of routes that make no row, such as a full table over an excluded
 * link.  A seek that has passed over one leaves a note, by which later ones skip it.
 */

/* Shorter ones are not worth a note. */
#define NETSNMP_MIRROR_LONG_GAP 64

/*
 * Every route of the tree is hidden whose prefix lies after the first key's and before
 * the second's.  A NULL for that is the tree's end.
 */
void            netsnmp_mirror_note_gap(netsnmp_mirror_netns *netns, int tree,
                                        const netsnmp_mirror_route_key *after,
                                        const netsnmp_mirror_route_key *before);

/* Moves to the next route, or past the gap that this one is in.  Returns 0 at the end. */
int             netsnmp_mirror_skip_gap(const netsnmp_mirror_netns *netns,
                                        netsnmp_mirror_route_cursor *route);

/*
 * route_counts.c: a get_column's result, with the number of the view's rows.  The first
 * request has them all counted; then each change is counted as it comes.
 */
int             netsnmp_mirror_get_route_count(netsnmp_mirror_query *query,
                                               const netsnmp_mirror_route_view *view,
                                               netsnmp_variable_list *var);

/*
 * A link_changed that calls the follower's refresh if netlinkExclude hides or shows routes.
 * They come and go with their link, with no event of theirs.
 */
netsnmp_mirror_watcher netsnmp_mirror_refresh_if_routes_crossed;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ROUTE_ROWS_H */
