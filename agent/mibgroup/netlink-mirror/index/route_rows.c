#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/rtnetlink.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"

#include "route_rows.h"

#define LOOPBACK_INDEX 1

/* The best row so far in a seek. */
struct search {
    const netsnmp_mirror_netns *netns;
    const netsnmp_mirror_route_view *view;
    const netsnmp_mirror_index *from;
    netsnmp_mirror_index *index;
    netsnmp_mirror_route_row row;
    int             found;
};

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
            memcmp(row->key.destination, loopback, sizeof(loopback)) != 0;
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
    row->next_hop_family = row->key.family;
    if (row->hop->gateway_family == row->key.family)
        memcpy(row->next_hop, row->hop->gateway, sizeof(row->next_hop));
    else
        memset(row->next_hop, 0, sizeof(row->next_hop));
    return row->key.family == NETSNMP_MIRROR_IPV4 || !ipv6_rejects(row);
}

int
netsnmp_mirror_route_row_at(const netsnmp_mirror_netns *netns,
                            const netsnmp_mirror_route_cursor *route, unsigned n,
                            netsnmp_mirror_route_row *row)
{
    row->full_detail = netns->settings->full_detail;
    if (n > 0 && !row->full_detail)
        return -1;
    row->hop = netsnmp_mirror_routes_hop(netns->routes, route->path, n, &row->kernel_type);
    if (!row->hop ||
        (route->key.family == NETSNMP_MIRROR_IPV4 &&
         (row->kernel_type == RTN_BROADCAST || row->kernel_type == RTN_MULTICAST)))
        return -1;
    row->key = route->key;
    row->path = route->path;
    if (!row->full_detail)
        return describe_as_stock(row);
    netsnmp_mirror_describe_route(row);
    return 1;
}

/* The order of /proc/net/route, among routes to one destination. */
static int
precedes(const netsnmp_mirror_route_row *one, const netsnmp_mirror_route_row *other)
{
    if (one->key.prefix_length != other->key.prefix_length)
        return one->key.prefix_length > other->key.prefix_length;
    if (one->path->tos != other->path->tos)
        return one->path->tos > other->path->tos;
    if (one->path->metric != other->path->metric)
        return one->path->metric < other->path->metric;
    return one->key.position < other->key.position;
}

/* Returns whether the route has any row that is not before from. */
static int
consider(struct search *search, const netsnmp_mirror_route_cursor *route)
{
    netsnmp_mirror_route_row row;
    netsnmp_mirror_index other;
    unsigned        n;
    int             shown, eligible = 0;

    for (n = 0; (shown = netsnmp_mirror_route_row_at(search->netns, route, n, &row)) >= 0; n++) {
        netsnmp_mirror_index *index = search->found ? &other : search->index;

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
            search->index->length = other.length;
            memcpy(search->index->id, other.id, other.length * sizeof(oid));
        }
        search->row = row;
        search->found = 1;
    }
    return eligible;
}

/* Whether no route from here on can better the row found. */
static int
beyond(const struct search *search, const netsnmp_mirror_route_key *key)
{
    const netsnmp_mirror_route_key *best = &search->row.key;

    if (!search->found)
        return 0;
    if (search->view->by_destination_alone)
        return memcmp(key->destination, best->destination,
                      sizeof(key->destination)) > 0;
    return netsnmp_mirror_compare_prefixes(key, best) > 0;
}

/* The main table's keys hold no table, so it counts only in the others. */
static uint64_t
link_and_table(const netsnmp_mirror_route_key *key, int tree)
{
    return (uint64_t) key->link << 32 | (tree == NETSNMP_MIRROR_MAIN_TABLE ? 0 : key->table);
}

static void
search_tree(struct search *search, int tree, const netsnmp_mirror_route_key *start)
{
    const netsnmp_mirror_routes *routes = search->netns->routes;
    netsnmp_mirror_route_key first = *start;
    netsnmp_mirror_route_cursor route;
    uint64_t        last = UINT64_MAX;
    int             more;

    first.link = first.table = 0;
    more = netsnmp_mirror_routes_seek(routes, tree, &first, &route);
    while (more && link_and_table(&route.key, tree) <= last && !beyond(search, &route.key)) {
        if (route.key.link && link_and_table(&route.key, tree) < link_and_table(start, tree) &&
            netsnmp_mirror_compare_prefixes(&route.key, start) == 0) {
            more = netsnmp_mirror_routes_seek(routes, tree, start, &route);
            continue;
        }
        if (consider(search, &route) && route.key.link && search->view->by_link)
            last = link_and_table(&route.key, tree);
        more = netsnmp_mirror_routes_next(&route);
    }
}

const netsnmp_mirror_route_row *
netsnmp_mirror_seek_route(netsnmp_mirror_query *query, const netsnmp_mirror_route_view *view,
                          const netsnmp_mirror_route_key *start,
                          const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    struct search   search;

    search.netns = query->netns;
    search.view = view;
    search.from = from;
    search.index = found;
    search.found = 0;
    search_tree(&search, NETSNMP_MIRROR_MAIN_TABLE, start);
    if (netsnmp_mirror_shows_other_tables(query->netns, start->family))
        search_tree(&search, NETSNMP_MIRROR_OTHER_TABLES, start);
    return search.found ? NETSNMP_MIRROR_KEEP_ROW(query, search.row) : NULL;
}
