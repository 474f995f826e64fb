#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/rtnetlink.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"

#include "if_kept.h"
#include "route_rows.h"

#define LOOPBACK_INDEX 1

/* The best row so far in a seek. */
struct search {
    netsnmp_mirror_netns *netns;
    const netsnmp_mirror_route_view *view;
    const netsnmp_mirror_index *from;
    netsnmp_mirror_index *index;
    netsnmp_mirror_route_row row;
    int             found;
    uint32_t        multipath_position; /* among the routes that share its index; or 0 */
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

/* Routing daemons' RTPROT_ numbers, and an IANA one, that old headers lack. */
enum { KERNEL_BGP = 186, KERNEL_ISIS, KERNEL_OSPF, KERNEL_RIP,
       KERNEL_EIGRP = 192, IANA_DHCP = 19 };

static const uint8_t protocols[UINT8_MAX + 1] = {
    [RTPROT_KERNEL] = IANAIPROUTEPROTOCOL_LOCAL,
    [RTPROT_BOOT] = IANAIPROUTEPROTOCOL_LOCAL,
    [RTPROT_STATIC] = IANAIPROUTEPROTOCOL_NETMGMT,
    [RTPROT_REDIRECT] = IANAIPROUTEPROTOCOL_ICMP,
    [RTPROT_RA] = IANAIPROUTEPROTOCOL_ICMP,
    [RTPROT_DHCP] = IANA_DHCP,
    [KERNEL_BGP] = IANAIPROUTEPROTOCOL_BGP,
    [KERNEL_ISIS] = IANAIPROUTEPROTOCOL_ISIS,
    [KERNEL_OSPF] = IANAIPROUTEPROTOCOL_OSPF,
    [KERNEL_RIP] = IANAIPROUTEPROTOCOL_RIP,
    [KERNEL_EIGRP] = IANAIPROUTEPROTOCOL_CISCOEIGRP
};

static int
type(const netsnmp_mirror_route_row *row)
{
    switch (row->kernel_type) {
    case RTN_BLACKHOLE:
        return INETCIDRROUTETYPE_BLACKHOLE;
    case RTN_UNREACHABLE:
    case RTN_PROHIBIT:
        return INETCIDRROUTETYPE_REJECT;
    case RTN_THROW:
        return INETCIDRROUTETYPE_OTHER;
    default:
        return row->hop->gateway_family ?
            INETCIDRROUTETYPE_REMOTE : INETCIDRROUTETYPE_LOCAL;
    }
}

/* As RFC 4292 would have it, which is what netlinkDetail asks for. */
static void
describe_in_detail(netsnmp_mirror_route_row *row)
{
    int             protocol = protocols[row->path->protocol], remote;

    row->type = type(row);
    row->protocol = protocol ? protocol : IANAIPROUTEPROTOCOL_OTHER;
    remote = row->type == INETCIDRROUTETYPE_REMOTE;
    /* The kernel puts some routes that lead nowhere on the loopback link. */
    row->if_index =
        remote || row->type == INETCIDRROUTETYPE_LOCAL ? row->hop->if_index : 0;
    /* The RFC's is empty without a gateway, but LibreNMS drops such a row: keep stock's zeros. */
    row->next_hop_family = remote ? (int) row->hop->gateway_family : row->key.family;
    if (remote)
        memcpy(row->next_hop, row->hop->gateway, sizeof(row->next_hop));
    else
        memset(row->next_hop, 0, sizeof(row->next_hop));
}

int
netsnmp_mirror_route_row_at(const netsnmp_mirror_netns *netns,
                            const netsnmp_mirror_route_cursor *route, unsigned n,
                            netsnmp_mirror_route_row *row)
{
    row->detailed = NETSNMP_MIRROR_SHOWS(netns->settings, ROUTES);
    if (n > 0 && !row->detailed)
        return -1;
    row->hop = netsnmp_mirror_routes_hop(netns->routes, route->path, n, &row->kernel_type);
    if (!row->hop ||
        (route->key.family == NETSNMP_MIRROR_IPV4 &&
         (row->kernel_type == RTN_BROADCAST || row->kernel_type == RTN_MULTICAST)))
        return -1;
    row->key = route->key;
    row->path = route->path;
    if (row->detailed)
        describe_in_detail(row);
    else if (!describe_as_stock(row))
        return 0;
    return !netsnmp_mirror_excludes(netns, row->if_index);
}

/* The kernel lists and uses every hop of an IPv6 route in the place of the first. */
static uint32_t
place_of(struct search *search, const netsnmp_mirror_route_row *row)
{
    if (!netsnmp_mirror_joins_multipath(row->path))
        return row->key.position;
    if (!search->multipath_position)
        search->multipath_position =
            netsnmp_mirror_multipath_position(search->netns->routes, &row->key, row->path);
    return search->multipath_position;
}

/* Whether the kernel lists it before the row found, whose index it shares. */
static int
precedes(struct search *search, const netsnmp_mirror_route_row *one)
{
    const netsnmp_mirror_route_row *other = &search->row;
    int             order = netsnmp_mirror_compare_precedence(one->path, other->path);

    if (one->key.prefix_length != other->key.prefix_length)
        return one->key.prefix_length > other->key.prefix_length;
    if (order)
        return order < 0;
    if (netsnmp_mirror_joins_multipath(one->path) != netsnmp_mirror_joins_multipath(other->path))
        return place_of(search, one) < place_of(search, other);
    return one->key.position < other->key.position;
}

enum { HIDDEN, TOO_EARLY, ELIGIBLE };

/* A route is eligible if it has any row that is not before from. */
static int
consider(struct search *search, const netsnmp_mirror_route_cursor *route)
{
    netsnmp_mirror_route_row row;
    netsnmp_mirror_index other;
    unsigned        n;
    int             shown, verdict = HIDDEN;

    for (n = 0; (shown = netsnmp_mirror_route_row_at(search->netns, route, n, &row)) >= 0; n++) {
        netsnmp_mirror_index *index = search->found ? &other : search->index;

        if (!shown)
            continue;
        index->length = 0;
        search->view->make_index(&row, index);
        if (netsnmp_mirror_index_compare(index, search->from) < 0) {
            verdict = SNMP_MAX(verdict, TOO_EARLY);
            continue;
        }
        verdict = ELIGIBLE;
        if (search->found) {
            int             order = netsnmp_mirror_index_compare(index, search->index);

            if (order > 0 || (order == 0 && !precedes(search, &row)))
                continue;
            if (order < 0)
                search->multipath_position = 0;
            search->index->length = other.length;
            memcpy(search->index->id, other.id, other.length * sizeof(oid));
        }
        search->row = row;
        search->found = 1;
    }
    return verdict;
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

/* Where a seek stands in one tree. */
struct scan {
    netsnmp_mirror_route_cursor route;
    int             more;
    uint64_t        last;       /* no later link and table can better the row found */
    size_t          hidden;     /* the routes just passed that make no row */
    netsnmp_mirror_route_key first_hidden;
};

static void
end_gap(const struct search *search, struct scan *scan)
{
    if (scan->hidden >= NETSNMP_MIRROR_LONG_GAP)
        netsnmp_mirror_note_gap(search->netns, scan->route.tree, &scan->first_hidden,
                                scan->more ? &scan->route.key : NULL);
    scan->hidden = 0;
}

static void
begin_scan(const struct search *search, struct scan *scan, int tree,
           const netsnmp_mirror_route_key *start)
{
    netsnmp_mirror_route_key first = *start;

    first.link = first.table = 0;
    scan->more = netsnmp_mirror_routes_seek(search->netns->routes, tree, &first, &scan->route);
}

static int
is_open(const struct search *search, const struct scan *scan)
{
    return scan->more && link_and_table(&scan->route.key, scan->route.tree) <= scan->last &&
        !beyond(search, &scan->route.key);
}

static int
is_behind(const struct scan *one, const struct scan *other)
{
    int             order = netsnmp_mirror_compare_prefixes(&one->route.key, &other->route.key);

    return order ? order < 0 : one->route.key.link < other->route.key.link;
}

static void
step(struct search *search, struct scan *scan, struct scan *other,
     const netsnmp_mirror_route_key *start)
{
    netsnmp_mirror_route_cursor *route = &scan->route;
    uint64_t        place = link_and_table(&route->key, route->tree);
    int             verdict;

    if (route->key.link && place < link_and_table(start, route->tree) &&
        netsnmp_mirror_compare_prefixes(&route->key, start) == 0) {
        scan->more = netsnmp_mirror_routes_seek(search->netns->routes, route->tree, start, route);
        return;
    }
    verdict = consider(search, route);
    if (verdict != HIDDEN)
        end_gap(search, scan);
    else if (scan->hidden++ == 0)
        scan->first_hidden = route->key;
    if (verdict == ELIGIBLE && route->key.link && search->view->by_link) {
        other->last = SNMP_MIN(other->last, place | UINT32_MAX);
        /* A later table may hold a route that leads nowhere, whose row has link 0. */
        scan->last = search->row.detailed && route->key.link == LOOPBACK_INDEX ?
            place | UINT32_MAX : place;
    }
    scan->more = scan->hidden && scan->hidden % NETSNMP_MIRROR_LONG_GAP == 0 ?
        netsnmp_mirror_skip_gap(search->netns, route) : netsnmp_mirror_routes_next(route);
}

const netsnmp_mirror_route_row *
netsnmp_mirror_seek_route(netsnmp_mirror_query *query, const netsnmp_mirror_route_view *view,
                          const netsnmp_mirror_route_key *start,
                          const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    struct scan     in_main = { .last = UINT64_MAX }, in_others = { .last = UINT64_MAX };
    struct search   search;

    search.netns = query->netns;
    search.view = view;
    search.from = from;
    search.index = found;
    search.found = 0;
    search.multipath_position = 0;
    begin_scan(&search, &in_main, NETSNMP_MIRROR_MAIN_TABLE, start);
    if (netsnmp_mirror_shows_other_tables(query->netns, view, start->family))
        begin_scan(&search, &in_others, NETSNMP_MIRROR_OTHER_TABLES, start);
    /* In step, or each row of one tree would pass over the other's hidden routes again. */
    for (;;) {
        int             others_open = is_open(&search, &in_others);

        if (is_open(&search, &in_main) && !(others_open && is_behind(&in_others, &in_main)))
            step(&search, &in_main, &in_others, start);
        else if (others_open)
            step(&search, &in_others, &in_main, start);
        else
            break;
    }
    end_gap(&search, &in_main);
    end_gap(&search, &in_others);
    return search.found ? NETSNMP_MIRROR_KEEP_ROW(query, search.row) : NULL;
}
