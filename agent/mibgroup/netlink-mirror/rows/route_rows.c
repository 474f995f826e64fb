#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/rtnetlink.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"

#include "../handler/codec.h"
#include "../store/live_routes.h"
#include "detail.h"
#include "route_rows.h"

#define LOOPBACK_INDEX 1

/* The best row so far in a seek. */
struct search {
    const netsnmp_mirror_route_view *view;
    const netsnmp_mirror_index *from;
    netsnmp_mirror_index *index;
    netsnmp_mirror_route_row row;
    int             found;
};

int
netsnmp_mirror_shelf_shown(int family, int shelf)
{
    return shelf == NETSNMP_MIRROR_MAIN_TABLE ||
        (family == NETSNMP_MIRROR_IPV6 && !netsnmp_mirror_full_detail);
}

const uint8_t  *
netsnmp_mirror_ipv4_next_hop(const netsnmp_mirror_route_row *row)
{
    static const uint8_t none[4];

    return row->next_hop_family == NETSNMP_MIRROR_IPV4 ? row->next_hop : none;
}

/* Those that /proc/net/ipv6_route lists without RTF_UP. */
static int
ipv6_rejects(const netsnmp_mirror_route_row *row)
{
    static const uint8_t loopback[16] = { [15] = 1 };

    switch (row->path->type) {
    case RTN_BLACKHOLE:
    case RTN_UNREACHABLE:
    case RTN_PROHIBIT:
    case RTN_THROW:
        return 1;
    case RTN_LOCAL:
    case RTN_ANYCAST:
        return 0;
    default:
        return row->hop->if_index == LOOPBACK_INDEX && !row->path->nexthop_id &&
            memcmp(row->place.destination, loopback, sizeof(loopback)) != 0;
    }
}

/* What stock makes of the route's line in /proc; 0 if it makes nothing. */
static int
describe_as_stock(netsnmp_mirror_route_row *row)
{
    row->if_index = row->hop->if_index;
    row->type = row->hop->gateway_family ?
        INETCIDRROUTETYPE_REMOTE : INETCIDRROUTETYPE_LOCAL;
    row->protocol = IANAIPROUTEPROTOCOL_LOCAL;
    row->next_hop_family = row->place.family;
    if (row->hop->gateway_family == row->place.family)
        memcpy(row->next_hop, row->hop->gateway, sizeof(row->next_hop));
    else
        memset(row->next_hop, 0, sizeof(row->next_hop));
    return row->place.family == NETSNMP_MIRROR_IPV4 || !ipv6_rejects(row);
}

int
netsnmp_mirror_route_row_at(const netsnmp_mirror_route_cursor *route, unsigned n,
                            netsnmp_mirror_route_row *row)
{
    if (n > 0 && !netsnmp_mirror_full_detail)
        return -1;
    row->hop = netsnmp_mirror_routes_hop(netsnmp_mirror_live_routes(),
                                         route->path, n, &row->kernel_type);
    if (!row->hop ||
        (route->place.family == NETSNMP_MIRROR_IPV4 &&
         (row->kernel_type == RTN_BROADCAST || row->kernel_type == RTN_MULTICAST)))
        return -1;
    row->place = route->place;
    row->position = route->position;
    row->path = route->path;
    return netsnmp_mirror_full_detail ?
        netsnmp_mirror_full_detail->describe_route(row) : describe_as_stock(row);
}

/* The order of /proc/net/route, among routes to one destination. */
static int
precedes(const netsnmp_mirror_route_row *one, const netsnmp_mirror_route_row *other)
{
    if (one->place.prefix_length != other->place.prefix_length)
        return one->place.prefix_length > other->place.prefix_length;
    if (one->path->tos != other->path->tos)
        return one->path->tos > other->path->tos;
    if (one->path->metric != other->path->metric)
        return one->path->metric < other->path->metric;
    return one->position < other->position;
}

/* Returns whether the route has any row that is not before from. */
static int
consider(struct search *search, const netsnmp_mirror_route_cursor *route)
{
    netsnmp_mirror_route_row row;
    netsnmp_mirror_index rival;
    unsigned        n;
    int             shown, eligible = 0;

    for (n = 0; (shown = netsnmp_mirror_route_row_at(route, n, &row)) >= 0; n++) {
        netsnmp_mirror_index *index = search->found ? &rival : search->index;

        if (!shown)
            continue;
        index->length = 0;
        search->view->make_index(&row, index);
        if (netsnmp_mirror_index_compare(index, search->from) < 0)
            continue;
        eligible = 1;
        if (search->found) {
            int             order = netsnmp_mirror_index_compare(index, search->index);

            if (order > 0 || (order == 0 && !precedes(&row, &search->row)))
                continue;
            search->index->length = rival.length;
            memcpy(search->index->id, rival.id, rival.length * sizeof(oid));
        }
        search->row = row;
        search->found = 1;
    }
    return eligible;
}

/* Whether no route from here on can better the row found. */
static int
beyond(const struct search *search, const netsnmp_mirror_place *place)
{
    const netsnmp_mirror_place *best = &search->row.place;

    if (!search->found)
        return 0;
    if (search->view->by_destination_alone)
        return memcmp(place->destination, best->destination,
                      sizeof(place->destination)) > 0;
    return netsnmp_mirror_compare_prefixes(place, best) > 0;
}

static void
search_shelf(struct search *search, int shelf, const netsnmp_mirror_place *start)
{
    const netsnmp_mirror_routes *routes = netsnmp_mirror_live_routes();
    netsnmp_mirror_place first = *start;
    netsnmp_mirror_route_cursor route;
    uint32_t        last_lane = UINT32_MAX;
    int             more;

    first.lane = 0;
    more = netsnmp_mirror_routes_seek(routes, shelf, &first, &route);
    while (more && route.place.lane <= last_lane && !beyond(search, &route.place)) {
        if (route.place.lane && route.place.lane < start->lane &&
            netsnmp_mirror_compare_prefixes(&route.place, start) == 0) {
            more = netsnmp_mirror_routes_seek(routes, shelf, start, &route);
            continue;
        }
        if (consider(search, &route) && route.place.lane &&
            search->view->lanes_in_order)
            last_lane = route.place.lane;
        more = netsnmp_mirror_routes_next(&route);
    }
}

const netsnmp_mirror_route_row *
netsnmp_mirror_seek_route(const netsnmp_mirror_route_view *view,
                          const netsnmp_mirror_place *start,
                          const netsnmp_mirror_index *from,
                          netsnmp_mirror_index *found)
{
    static struct search search;
    int             shelf;

    search.view = view;
    search.from = from;
    search.index = found;
    search.found = 0;
    for (shelf = 0; shelf < NETSNMP_MIRROR_SHELVES; shelf++)
        if (netsnmp_mirror_live_routes() &&
            netsnmp_mirror_shelf_shown(start->family, shelf))
            search_shelf(&search, shelf, start);
    return search.found ? &search.row : NULL;
}
