/*
 * Routes as the rows of a table.  The store keeps the kernel's identities;
 * where several fall on one index, reading shows the first in the kernel's
 * order, so that deleting it uncovers the next.
 */
#ifndef NETSNMP_MIRROR_ROUTE_ROWS_H
#define NETSNMP_MIRROR_ROUTE_ROWS_H

#include "../handler/table.h"
#include "../store/routes.h"

typedef struct netsnmp_mirror_route_row {
    netsnmp_mirror_place place;
    uint32_t        position;
    const netsnmp_mirror_path *path;
    const netsnmp_mirror_hop *hop;
    int             kernel_type;        /* RTN_* */

    /* As inetCidrRouteTable shows them. */
    uint32_t        if_index;
    int             type, protocol;
    int             next_hop_family;    /* 0 for an empty next hop */
    uint8_t         next_hop[16];
} netsnmp_mirror_route_row;

/* How a table sees the routes. */
typedef struct netsnmp_mirror_route_view {
    /* Indexes begin with the destination, and mostly go on with its length. */
    void            (*make_index)(const netsnmp_mirror_route_row *row,
                                  netsnmp_mirror_index *index);
    int             by_destination_alone;
    /* Whether the rows of one lane all come before those of the next. */
    int             lanes_in_order;
    int             last_family;
} netsnmp_mirror_route_view;

/*
 * The seek of one family.  No row that is not before from may lie before
 * start, bar those in lane 0 of its prefix.
 */
const netsnmp_mirror_route_row *
                netsnmp_mirror_seek_route(const netsnmp_mirror_route_view *view,
                                          const netsnmp_mirror_place *start,
                                          const netsnmp_mirror_index *from,
                                          netsnmp_mirror_index *found);

/* For route_counts.c.  Whether the present view reads this shelf. */
int             netsnmp_mirror_shelf_shown(int family, int shelf);
/* The route's n'th row: 1, 0 for one not shown, or -1 past the last. */
int             netsnmp_mirror_route_row_at(const netsnmp_mirror_route_cursor *route,
                                            unsigned n,
                                            netsnmp_mirror_route_row *row);

/* The next hop as an IpAddress: 0.0.0.0 unless it is an IPv4 gateway. */
const uint8_t  *netsnmp_mirror_ipv4_next_hop(const netsnmp_mirror_route_row *row);

#endif                          /* NETSNMP_MIRROR_ROUTE_ROWS_H */
