/*
 * What an event means for the routes.
 *
 * The kernel keeps the routes with one prefix, table, metric, TOS and source as
 * a list, and a replacement names only the newcomer.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "routes.h"

typedef netsnmp_mirror_route_cursor route;

/* Whether a route that is held answers to a newcomer's path. */
typedef int     match_fn(const netsnmp_mirror_path *held,
                         const netsnmp_mirror_path *path);

static int
same_metric(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    return held->metric == path->metric && held->tos == path->tos &&
        held->source_length == path->source_length &&
        memcmp(held->source, path->source, sizeof(held->source)) == 0 &&
        !netsnmp_mirror_path_dead(held);
}

static int
has_gateway(const netsnmp_mirror_path *path)
{
    return path->hop_count && NETSNMP_MIRROR_HOPS(path)->gateway_family;
}

/* IPv4 tells routes apart by everything, IPv6 by their hop. */
int
netsnmp_mirror_same_route(const netsnmp_mirror_path *one,
                          const netsnmp_mirror_path *other)
{
    size_t          skipped = other->family == NETSNMP_MIRROR_IPV6 ?
        sizeof(*other) : 0;

    return one->nexthop_id == other->nexthop_id &&
        one->hop_count == other->hop_count &&
        memcmp((const char *) one + skipped, (const char *) other + skipped,
               NETSNMP_MIRROR_PATH_SIZE(other) - skipped) == 0 &&
        (has_gateway(other) ||
         (one->protocol == other->protocol && one->type == other->type)) &&
        same_metric(one, other);
}

static int
same_metric_and_kind(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    return same_metric(held, path) && has_gateway(held) == has_gateway(path);
}

/* A router advertisement's route never joins a multipath route. */
int
netsnmp_mirror_joins_multipath(const netsnmp_mirror_path *path)
{
    return path->family == NETSNMP_MIRROR_IPV6 && has_gateway(path) &&
        path->protocol != RTPROT_RA;
}

static int
in_multipath(const netsnmp_mirror_path *held, const netsnmp_mirror_path *path)
{
    return same_metric(held, path) && netsnmp_mirror_joins_multipath(held);
}

static int
find_same(const netsnmp_mirror_routes *routes, const route *newcomer, route *found)
{
    uint32_t        link = newcomer->key.link;
    int             more =
        netsnmp_mirror_first_with_prefix(routes, &newcomer->key, link, found);

    for (; more && found->key.link == link;
         more = netsnmp_mirror_next_with_prefix(found))
        if (netsnmp_mirror_same_route(found->path, newcomer->path))
            return 1;
    return 0;
}

/* The match that the kernel lists first, on any link. */
static int
find_first(const netsnmp_mirror_routes *routes, const route *newcomer,
           match_fn *matches, route *found)
{
    route           at;
    int             more, any = 0;

    for (more = netsnmp_mirror_first_with_prefix(routes, &newcomer->key, 0, &at);
         more; more = netsnmp_mirror_next_with_prefix(&at)) {
        if (matches(at.path, newcomer->path) &&
            (!any || at.key.position < found->key.position)) {
            *found = at;
            any = 1;
        }
    }
    return any;
}

uint32_t
netsnmp_mirror_multipath_position(const netsnmp_mirror_routes *routes,
                                  const netsnmp_mirror_route_key *key,
                                  const netsnmp_mirror_path *path)
{
    const route     hop = { .key = *key, .path = path };
    route           first = hop;

    find_first(routes, &hop, in_multipath, &first);
    return first.key.position;
}

static void
erase_all(netsnmp_mirror_routes *routes, const route *newcomer, match_fn *matches)
{
    route           at;
    int             more = netsnmp_mirror_first_with_prefix(routes, &newcomer->key, 0, &at);

    while (more) {
        if (!matches(at.path, newcomer->path)) {
            more = netsnmp_mirror_next_with_prefix(&at);
            continue;
        }
        netsnmp_mirror_routes_erase(routes, &at);
        more = netsnmp_mirror_routes_seek(routes, at.tree, &at.key, &at) &&
            netsnmp_mirror_same_prefix_and_table(&at.key, &newcomer->key);
    }
}

/* A position of 0 in the newcomer is to be chosen. */
static int
insert(netsnmp_mirror_routes *routes, route *newcomer, unsigned flags)
{
    while (!newcomer->key.position)
        newcomer->key.position = flags & NETSNMP_MIRROR_PREPENDS ?
            --routes->first_position : ++routes->last_position;
    return netsnmp_mirror_routes_insert(routes, &newcomer->key, newcomer->path);
}

/* Makes the newcomer take the place of a route. */
static void
displace(netsnmp_mirror_routes *routes, route *newcomer, const route *found)
{
    newcomer->key.position = found->key.position;
    netsnmp_mirror_routes_erase(routes, found);
}

static void
describe(route *newcomer, const netsnmp_mirror_route *news,
         const netsnmp_mirror_path *path)
{
    memset(newcomer, 0, sizeof(*newcomer));
    memcpy(newcomer->key.destination, news->destination,
           NETSNMP_MIRROR_ADDRESS_SIZE(path->family));
    newcomer->key.prefix_length = (uint8_t) news->prefix_length;
    newcomer->key.family = path->family;
    newcomer->key.table = path->table;
    if (path->hop_count == 1 && !path->source_length &&
        (path->family == NETSNMP_MIRROR_IPV6 || !has_gateway(path)))
        newcomer->key.link = NETSNMP_MIRROR_HOPS(path)->if_index;
    newcomer->path = path;
}

/*
 * IPv6 replaces the first route that has a gateway, or lacks one, as the
 * newcomer does, and else the first of all.  The hops of a route go together.
 */
static void
make_way_ipv6(netsnmp_mirror_routes *routes, route *newcomer)
{
    route           found;

    if (!(has_gateway(newcomer->path) &&
          find_first(routes, newcomer, in_multipath, &found)) &&
        !find_first(routes, newcomer, same_metric_and_kind, &found) &&
        !find_first(routes, newcomer, same_metric, &found))
        return;
    newcomer->key.position = found.key.position;
    if (in_multipath(found.path, newcomer->path))
        erase_all(routes, newcomer, in_multipath);
    else
        netsnmp_mirror_routes_erase(routes, &found);
}

static int
apply_route(netsnmp_mirror_routes *routes, route *newcomer, unsigned flags)
{
    int             ipv6 = newcomer->key.family == NETSNMP_MIRROR_IPV6;
    route           found;
    int             held = find_same(routes, newcomer, &found);

    if (flags & NETSNMP_MIRROR_REMOVED) {
        if (held)
            netsnmp_mirror_routes_erase(routes, &found);
        return 0;
    }
    /* A changed nexthop object has its routes announced again, as replaced. */
    if (ipv6 && (flags & NETSNMP_MIRROR_REPLACES) &&
        !(held && newcomer->path->nexthop_id))
        make_way_ipv6(routes, newcomer);
    else if (flags & NETSNMP_MIRROR_ALONE)
        erase_all(routes, newcomer, same_metric);
    else if (held || ((flags & NETSNMP_MIRROR_REPLACES) &&
                      find_first(routes, newcomer, same_metric, &found)))
        displace(routes, newcomer, &found);
    return insert(routes, newcomer, flags);
}

/* Appending announces every old hop again, so those are looked up in a set. */
static netsnmp_btree *
hops_held(const netsnmp_mirror_routes *routes, const route *newcomer)
{
    netsnmp_btree  *hops = netsnmp_btree_create(sizeof(netsnmp_mirror_hop),
                                                sizeof(netsnmp_mirror_hop));
    route           at;
    int             more;

    for (more = netsnmp_mirror_first_with_prefix(routes, &newcomer->key, 0, &at);
         more && hops; more = netsnmp_mirror_next_with_prefix(&at)) {
        if (at.path->hop_count && same_metric(at.path, newcomer->path) &&
            !netsnmp_btree_insert(hops, NETSNMP_MIRROR_HOPS(at.path), NULL)) {
            netsnmp_btree_free(hops);
            hops = NULL;
        }
    }
    return hops;
}

static int
apply_hop_by_hop(netsnmp_mirror_routes *routes, const netsnmp_mirror_route *news,
                 unsigned flags)
{
    struct {
        netsnmp_mirror_path path;
        netsnmp_mirror_hop hop;
    } single;
    netsnmp_btree  *held = NULL;
    route           newcomer;
    unsigned        i;
    int             rc = 0;

    single.path = news->path;
    single.path.hop_count = 1;
    for (i = 0; i < news->path.hop_count && rc == 0; i++) {
        single.hop = NETSNMP_MIRROR_HOPS(&news->path)[i];
        describe(&newcomer, news, &single.path);
        if ((flags & NETSNMP_MIRROR_REMOVED) ||
            (i == 0 && (flags & NETSNMP_MIRROR_REPLACES)))
            rc = apply_route(routes, &newcomer, flags);
        else if (!held && !(held = hops_held(routes, &newcomer)))
            rc = -ENOMEM;
        else if (!netsnmp_btree_find(held, &single.hop))
            rc = insert(routes, &newcomer, flags);
    }
    netsnmp_btree_free(held);
    return rc;
}

/* The observer hears of the whole event as one change. */
static int
apply_multipath_ipv6(netsnmp_mirror_routes *routes, const route *whole,
                     const netsnmp_mirror_route *news, unsigned flags)
{
    netsnmp_mirror_route_observer *observer = routes->observer;
    int             rc;

    if (observer)
        observer(routes->context, &whole->key, -1);
    routes->observer = NULL;
    rc = apply_hop_by_hop(routes, news, flags);
    routes->observer = observer;
    if (observer)
        observer(routes->context, &whole->key, +1);
    return rc;
}

int
netsnmp_mirror_routes_apply(netsnmp_mirror_routes *routes,
                            const netsnmp_mirror_event *event)
{
    const netsnmp_mirror_route *news = NETSNMP_MIRROR_RECORD(event);
    int             removed = event->flags & NETSNMP_MIRROR_REMOVED;
    route           newcomer;

    switch (event->type) {
    case NETSNMP_MIRROR_ROUTE_EVENT:
        describe(&newcomer, news, &news->path);
        if (news->path.family == NETSNMP_MIRROR_IPV6 && news->path.hop_count > 1)
            return apply_multipath_ipv6(routes, &newcomer, news, event->flags);
        return apply_route(routes, &newcomer, event->flags);
    case NETSNMP_MIRROR_NEXTHOP_EVENT:
        return removed ? netsnmp_mirror_nexthop_remove(routes, news->path.nexthop_id) :
            netsnmp_mirror_nexthop_put(routes, &news->path);
    case NETSNMP_MIRROR_LINK_EVENT:
        return netsnmp_mirror_routes_follow_link(routes, NETSNMP_MIRROR_RECORD(event),
                                                 removed);
    default:
        return 0;
    }
}
