/*
 * What an event means for the routes.
 *
 * Routes with the same prefix, table, metric, TOS and source are rivals: the
 * kernel keeps them as a list, and a replacement names only the newcomer.
 */
#include <net-snmp/net-snmp-config.h>

#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "routes_private.h"

/* Positions this far out call for a resync, which numbers them afresh. */
#define POSITION_MARGIN 0x10000000U

typedef netsnmp_mirror_route_cursor route;

/* Whether a route that is held answers to a newcomer's path. */
typedef int     match_fn(const netsnmp_mirror_path *held,
                         const netsnmp_mirror_path *path);

static int
is_rival(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    return held->table == path->table && held->metric == path->metric &&
        held->tos == path->tos && held->source_length == path->source_length &&
        memcmp(held->source, path->source, sizeof(held->source)) == 0 &&
        !netsnmp_mirror_path_dead(held);
}

static int
has_gateway(const netsnmp_mirror_path *path)
{
    return path->hop_count && NETSNMP_MIRROR_HOPS(path)->gateway_family;
}

/*
 * IPv4 tells rivals apart by everything, IPv6 by their hop.  But an IPv6
 * replacement without a gateway may overwrite one rival and duplicate another.
 */
static int
is_same(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    size_t          skipped = path->family == NETSNMP_MIRROR_IPV6 ?
        sizeof(*path) : 0;

    return is_rival(held, path) && held->nexthop_id == path->nexthop_id &&
        held->hop_count == path->hop_count &&
        (has_gateway(path) ||
         (held->protocol == path->protocol && held->type == path->type)) &&
        memcmp((const char *) held + skipped, (const char *) path + skipped,
               NETSNMP_MIRROR_PATH_SIZE(path) - skipped) == 0;
}

static int
is_other_rival(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    return is_rival(held, path) && !is_same(held, path);
}

static int
is_rival_of_kind(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    return is_rival(held, path) && has_gateway(held) == has_gateway(path);
}

static int
is_gateway_rival(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    return is_rival(held, path) && has_gateway(held);
}

static int
is_rival_without_gateway(const netsnmp_mirror_path *held,
                         const netsnmp_mirror_path *path)
{
    return is_rival(held, path) && !has_gateway(held);
}

/*
 * A multipath route is announced with one protocol for all its hops, and the
 * kernel's own RA routes, which look like any other, never join one.
 */
static int
is_odd_sibling(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    return is_gateway_rival(held, path) && !is_same(held, path) &&
        (held->protocol != path->protocol || held->protocol == RTPROT_RA);
}

/* To the first route of the newcomer's prefix in that lane or a later one. */
static int
enter_prefix(const netsnmp_mirror_routes *routes, const route *newcomer,
             uint32_t lane, route *at)
{
    netsnmp_mirror_place from = newcomer->place;

    from.lane = lane;
    return netsnmp_mirror_routes_seek(routes,
                                      netsnmp_mirror_shelf_of(newcomer->path),
                                      &from, at) &&
        netsnmp_mirror_compare_prefixes(&at->place, &from) == 0;
}

static int
advance(const route *newcomer, route *at)
{
    return netsnmp_mirror_routes_next(at) &&
        netsnmp_mirror_compare_prefixes(&at->place, &newcomer->place) == 0;
}

static int
find_in_lane(const netsnmp_mirror_routes *routes, const route *newcomer,
             match_fn *matches, route *found)
{
    uint32_t        lane = newcomer->place.lane;
    int             more = enter_prefix(routes, newcomer, lane, found);

    for (; more && found->place.lane == lane; more = advance(newcomer, found))
        if (matches(found->path, newcomer->path))
            return 1;
    return 0;
}

/* The match that the kernel lists first, in any lane. */
static int
find_first(const netsnmp_mirror_routes *routes, const route *newcomer,
           match_fn *matches, route *found)
{
    route           at;
    int             more = enter_prefix(routes, newcomer, 0, &at);
    int             any = 0;

    for (; more; more = advance(newcomer, &at)) {
        if (matches(at.path, newcomer->path) &&
            (!any || at.position < found->position)) {
            *found = at;
            any = 1;
        }
    }
    return any;
}

static void
erase_all(netsnmp_mirror_routes *routes, const route *newcomer, match_fn *matches)
{
    route           found;

    while (find_first(routes, newcomer, matches, &found))
        netsnmp_mirror_routes_erase(routes, &found);
}

/* A position of 0 in the newcomer is to be chosen. */
static int
add(netsnmp_mirror_routes *routes, route *newcomer, unsigned flags)
{
    route           found;
    int             rc;

    if (!enter_prefix(routes, newcomer, 0, &found))
        newcomer->position = NETSNMP_MIRROR_MIDDLE_POSITION;
    else if (find_in_lane(routes, newcomer, is_same, &found))
        newcomer->position = found.position;
    else if (!newcomer->position)
        newcomer->position = flags & NETSNMP_MIRROR_PREPENDS ?
            --routes->first_position : ++routes->last_position;
    rc = netsnmp_mirror_routes_insert(routes, newcomer);
    if (rc == 0 && (routes->first_position < POSITION_MARGIN ||
                    routes->last_position > ~POSITION_MARGIN))
        rc = NETSNMP_MIRROR_SURPRISED;
    return rc;
}

static int
drop(netsnmp_mirror_routes *routes, const route *leaver)
{
    route           found;

    if (!find_in_lane(routes, leaver, is_same, &found))
        return NETSNMP_MIRROR_SURPRISED;
    netsnmp_mirror_routes_erase(routes, &found);
    return 0;
}

static void
describe(route *newcomer, const netsnmp_mirror_route *news,
         const netsnmp_mirror_path *path)
{
    memset(newcomer, 0, sizeof(*newcomer));
    memcpy(newcomer->place.destination, news->destination,
           NETSNMP_MIRROR_ADDRESS_SIZE(path->family));
    newcomer->place.prefix_length = (uint8_t) news->prefix_length;
    newcomer->place.family = path->family;
    if (path->hop_count == 1 && !path->source_length &&
        (path->family == NETSNMP_MIRROR_IPV6 || !has_gateway(path)))
        newcomer->place.lane = NETSNMP_MIRROR_HOPS(path)->if_index;
    newcomer->path = path;
}

static int
apply_ipv4(netsnmp_mirror_routes *routes, const netsnmp_mirror_route *news,
           unsigned flags)
{
    route           newcomer, found;
    int             rc, crowded;

    describe(&newcomer, news, &news->path);
    if (flags & NETSNMP_MIRROR_DUMPED)
        return add(routes, &newcomer, flags);

    if (flags & NETSNMP_MIRROR_REMOVED) {
        rc = drop(routes, &newcomer);
        crowded = enter_prefix(routes, &newcomer, 0, &found);
    } else {
        if (flags & NETSNMP_MIRROR_ALONE) {
            erase_all(routes, &newcomer, is_other_rival);
        } else if ((flags & NETSNMP_MIRROR_REPLACES) &&
                   !find_in_lane(routes, &newcomer, is_same, &found) &&
                   find_first(routes, &newcomer, is_rival, &found)) {
            newcomer.position = found.position;
            netsnmp_mirror_routes_erase(routes, &found);
        }
        rc = add(routes, &newcomer, flags);
        crowded = enter_prefix(routes, &newcomer, 0, &found) &&
            advance(&newcomer, &found);
    }
    return rc >= 0 && crowded ? rc | NETSNMP_MIRROR_ORDER_MATTERED : rc;
}

/*
 * The first rival that has a gateway, or lacks one, as the newcomer does, and
 * else the first of all.  Those with gateways go together.
 */
static int
make_way_ipv6(netsnmp_mirror_routes *routes, route *newcomer)
{
    route           found, same;
    int             rc = 0;

    if (!has_gateway(newcomer->path) && routes->has_twins)
        rc = NETSNMP_MIRROR_SURPRISED;
    if (!has_gateway(newcomer->path) &&
        find_in_lane(routes, newcomer, is_same, &same) &&
        find_first(routes, newcomer, is_rival_of_kind, &found)) {
        if (found.position != same.position)
            rc = NETSNMP_MIRROR_SURPRISED | NETSNMP_MIRROR_ORDER_MATTERED;
        /* A changed nexthop object has its routes announced again. */
        if (newcomer->path->nexthop_id)
            return rc;
    }
    if (find_first(routes, newcomer, is_odd_sibling, &found) &&
        found.path->protocol == RTPROT_RA)
        rc |= NETSNMP_MIRROR_SURPRISED;
    if (!find_first(routes, newcomer, is_rival_of_kind, &found) &&
        !find_first(routes, newcomer, is_rival, &found))
        return rc;
    newcomer->position = found.position;
    if (has_gateway(found.path))
        erase_all(routes, newcomer, is_gateway_rival);
    else
        netsnmp_mirror_routes_erase(routes, &found);
    return find_first(routes, newcomer, is_rival, &found) ?
        rc | NETSNMP_MIRROR_ORDER_MATTERED : rc;
}

/* A dump that repeats itself looks the same, which costs only some audits. */
static void
note_twin(netsnmp_mirror_routes *routes, const route *dumped)
{
    route           found;

    if (!has_gateway(dumped->path) && find_in_lane(routes, dumped, is_same, &found))
        routes->has_twins = 1;
}

/* A dump lists a new hop with its siblings, ahead of any rival in between. */
static int
judge_siblings(netsnmp_mirror_routes *routes, const route *newcomer)
{
    route           found;

    if (find_first(routes, newcomer, is_odd_sibling, &found)) {
        routes->has_mixed_hops = 1;
        return NETSNMP_MIRROR_SURPRISED;
    }
    return find_first(routes, newcomer, is_rival_without_gateway, &found) ?
        NETSNMP_MIRROR_SURPRISED : 0;
}

static int
drop_ipv6(netsnmp_mirror_routes *routes, const route *leaver, int last_of_event)
{
    route           found;
    int             rc = drop(routes, leaver);

    if (!has_gateway(leaver->path))
        return routes->has_twins ? rc | NETSNMP_MIRROR_SURPRISED : rc;
    /* The loss of the first hop uncovers the protocol of the next. */
    if (routes->has_mixed_hops && last_of_event &&
        find_first(routes, leaver, is_gateway_rival, &found))
        rc |= NETSNMP_MIRROR_SURPRISED;
    return rc;
}

static int
apply_ipv6(netsnmp_mirror_routes *routes, const netsnmp_mirror_route *news,
           unsigned flags)
{
    struct {
        netsnmp_mirror_path path;
        netsnmp_mirror_hop hop;
    } single;
    unsigned        i = 0;
    int             outcome = 0;

    single.path = news->path;
    single.path.hop_count = news->path.hop_count > 0;
    do {
        route           newcomer;
        int             rc;

        if (single.path.hop_count)
            single.hop = NETSNMP_MIRROR_HOPS(&news->path)[i];
        describe(&newcomer, news, &single.path);
        if (flags & NETSNMP_MIRROR_REMOVED) {
            outcome |= drop_ipv6(routes, &newcomer, i + 1 >= news->path.hop_count);
            continue;
        }
        if (i == 0 && (flags & NETSNMP_MIRROR_REPLACES))
            outcome |= make_way_ipv6(routes, &newcomer);
        if (flags & NETSNMP_MIRROR_DUMPED)
            note_twin(routes, &newcomer);
        else if (news->path.hop_count > 1)
            outcome |= judge_siblings(routes, &newcomer);
        rc = add(routes, &newcomer, flags);
        if (rc < 0)
            return rc;
        outcome |= rc;
    } while (++i < news->path.hop_count);
    return outcome;
}

void
netsnmp_mirror_routes_inherit(netsnmp_mirror_routes *routes,
                              const netsnmp_mirror_routes *old)
{
    routes->has_mixed_hops |= old && old->has_mixed_hops;
}

int
netsnmp_mirror_routes_apply(netsnmp_mirror_routes *routes,
                            const netsnmp_mirror_event *event)
{
    const netsnmp_mirror_route *news = NETSNMP_MIRROR_RECORD(event);

    switch (event->type) {
    case NETSNMP_MIRROR_ROUTE_EVENT:
        return news->path.family == NETSNMP_MIRROR_IPV4 ?
            apply_ipv4(routes, news, event->flags) :
            apply_ipv6(routes, news, event->flags);
    case NETSNMP_MIRROR_NEXTHOP_EVENT:
        if (!(event->flags & NETSNMP_MIRROR_REMOVED))
            return netsnmp_mirror_routes_define(routes, &news->path);
        netsnmp_mirror_routes_undefine(routes, news->path.nexthop_id);
        break;
    default:
        break;
    }
    return netsnmp_mirror_routes_doubt(routes, event);
}
