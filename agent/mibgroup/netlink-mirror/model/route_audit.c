/* Routes are compared in groups: one prefix of one table, for IPv6 on one link. */
#include <net-snmp/net-snmp-config.h>

#include <stdlib.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "route_audit.h"

#define AUDIT_STEP 512
#define NEXTHOP_STAGE 4         /* after two trees of each family */

typedef netsnmp_mirror_route_cursor route;

struct group {
    route          *routes;
    size_t          count;
};

int
netsnmp_mirror_touch_prefix(netsnmp_btree *touched, const netsnmp_mirror_route *news)
{
    netsnmp_mirror_route_key key;

    memset(&key, 0, sizeof(key));       /* its padding is part of the key */
    memcpy(key.destination, news->destination, sizeof(key.destination));
    key.prefix_length = (uint8_t) news->prefix_length;
    key.family = news->path.family;
    key.table = news->path.table;
    return netsnmp_btree_insert(touched, &key, NULL) ? 0 : -1;
}

#define ORDER(one, other) (((one) > (other)) - ((one) < (other)))

static int
compare_groups(const netsnmp_mirror_route_key *one,
               const netsnmp_mirror_route_key *other)
{
    int             order = ORDER(one->table, other->table);

    if (!order)
        order = netsnmp_mirror_compare_prefixes(one, other);
    return order || one->family == NETSNMP_MIRROR_IPV4 ?
        order : ORDER(one->link, other->link);
}

static int
by_path(const void *one, const void *other)
{
    const netsnmp_mirror_path *a = ((const route *) one)->path;
    const netsnmp_mirror_path *b = ((const route *) other)->path;

    return a->hop_count != b->hop_count ? ORDER(a->hop_count, b->hop_count) :
        memcmp(a, b, NETSNMP_MIRROR_PATH_SIZE(a));
}

/* 0 for routes of one prefix that only their positions put in order. */
static int
compare_lists(const netsnmp_mirror_path *a, const netsnmp_mirror_path *b)
{
    if (a->tos != b->tos)
        return ORDER(a->tos, b->tos);
    if (a->metric != b->metric)
        return ORDER(a->metric, b->metric);
    if (a->source_length != b->source_length)
        return ORDER(a->source_length, b->source_length);
    return memcmp(a->source, b->source, sizeof(a->source));
}

static int
by_precedence(const void *one, const void *other)
{
    const route    *a = one, *b = other;
    int             order = compare_lists(a->path, b->path);

    return order ? order : ORDER(a->key.position, b->key.position);
}

/* Sorted by path, and without those that are known to have gone. */
static int
gather(const netsnmp_mirror_routes *routes, const netsnmp_mirror_route_key *start,
       int every_link, struct group *group)
{
    size_t          room = 0;
    route           at;
    int             more;

    for (more = netsnmp_mirror_first_with_prefix(routes, start, start->link, &at);
         more && (every_link || compare_groups(&at.key, start) == 0);
         more = netsnmp_mirror_next_with_prefix(&at)) {
        if (group->count == room) {
            route          *larger =
                realloc(group->routes, (room = 2 * room + 4) * sizeof(route));

            if (!larger)
                return -1;
            group->routes = larger;
        }
        if (!netsnmp_mirror_path_dead(at.path))
            group->routes[group->count++] = at;
    }
    if (group->count)
        qsort(group->routes, group->count, sizeof(route), by_path);
    return 0;
}

static int
holds(const struct group *group, const route *wanted)
{
    return group->count &&
        bsearch(wanted, group->routes, group->count, sizeof(route), by_path);
}

static const netsnmp_mirror_path *
other_form_in(const struct group *group, const route *wanted)
{
    size_t          i;

    for (i = 0; wanted->key.family == NETSNMP_MIRROR_IPV6 && i < group->count; i++)
        if (netsnmp_mirror_same_route(group->routes[i].path, wanted->path))
            return group->routes[i].path;
    return NULL;
}

/* Linux 5.10 and 6.1 jump over a route that lies between the hops of another. */
static int
may_lie_between_hops(const netsnmp_mirror_routes *dump, const route *missing)
{
    const netsnmp_mirror_path *path = missing->path;
    unsigned        hops = 0;
    route           at;
    int             more;

    if (path->hop_count && NETSNMP_MIRROR_HOPS(path)->gateway_family &&
        path->protocol != RTPROT_RA)
        return 0;
    for (more = netsnmp_mirror_first_with_prefix(dump, &missing->key, 0, &at);
         more && hops < 2; more = netsnmp_mirror_next_with_prefix(&at))
        hops += at.path->metric == path->metric && at.path->hop_count &&
            NETSNMP_MIRROR_HOPS(at.path)->gateway_family;
    return hops >= 2;
}

static int
absence_proves_nothing(netsnmp_mirror_route_audit *audit, const route *missing)
{
    if (audit->cut_families & NETSNMP_MIRROR_BIT(missing->key.family))
        return 1;
    if (missing->key.family == NETSNMP_MIRROR_IPV4)
        return 0;
    if (audit->lacks_ipv6 && may_lie_between_hops(audit->dump, missing))
        return 1;
    audit->unproven += audit->may_skip != 0;
    return audit->may_skip;
}

static void
report(netsnmp_mirror_route_audit *audit, const netsnmp_mirror_route_key *key,
       const netsnmp_mirror_path *held, const netsnmp_mirror_path *dumped)
{
    audit->differences++;
    if (audit->differs)
        audit->differs(audit->context, key, held, dumped);
}

static void
keep(netsnmp_mirror_route_audit *audit, route *kept, uint32_t position)
{
    kept->key.position = position;
    if (position > audit->dump->last_position)
        audit->dump->last_position = position;
    if (netsnmp_mirror_routes_insert(audit->dump, &kept->key, kept->path) < 0)
        audit->failed = 1;
}

static void
sort_by_precedence(struct group *group)
{
    if (group->count)
        qsort(group->routes, group->count, sizeof(route), by_precedence);
}

static void
prefer_events(netsnmp_mirror_route_audit *audit, struct group *held,
              const struct group *dumped)
{
    size_t          i;

    for (i = 0; i < dumped->count; i++)
        netsnmp_mirror_routes_erase(audit->dump, &dumped->routes[i]);
    sort_by_precedence(held);
    /* An IPv6 prefix comes link by link, so only the old positions keep its order. */
    for (i = 0; i < held->count; i++)
        keep(audit, &held->routes[i], audit->resume.family == NETSNMP_MIRROR_IPV6 ?
             held->routes[i].key.position : ++audit->dump->last_position);
}

/* Sorts the routes as a dump lists them, where the first hop stands for all. */
static void
list_as_dumped(struct group *group)
{
    const netsnmp_mirror_path *first_hop = NULL;
    size_t          count = 0, i;

    sort_by_precedence(group);
    for (i = 0; i < group->count; i++) {
        const netsnmp_mirror_path *path = group->routes[i].path;

        if (netsnmp_mirror_joins_multipath(path)) {
            if (first_hop && compare_lists(first_hop, path) == 0)
                continue;
            first_hop = path;
        }
        group->routes[count++] = group->routes[i];
    }
    group->count = count;
}

/*
 * An IPv6 route on a nexthop object can share a row with any other of its prefix.
 * No dump says whether it lies between two hops, which counts once the first has gone.
 */
static void
compare_ipv6_order(const netsnmp_mirror_routes *routes, netsnmp_mirror_route_audit *audit)
{
    struct group    held = { NULL, 0 }, dumped = { NULL, 0 };
    size_t          i;

    if (gather(routes, &audit->resume, 1, &held) < 0 ||
        gather(audit->dump, &audit->resume, 1, &dumped) < 0) {
        audit->failed = 1;
    } else if (held.count == dumped.count) {
        list_as_dumped(&held);
        list_as_dumped(&dumped);
        for (i = 0; i < held.count && i < dumped.count; i++) {
            const route    *moved = &held.routes[i];

            if (moved->path->nexthop_id != dumped.routes[i].path->nexthop_id) {
                report(audit, &moved->key, moved->path, moved->path);
                break;
            }
        }
    }
    free(held.routes);
    free(dumped.routes);
}

static int
uses_objects(const struct group *group)
{
    /* Paths without hops of their own sort first. */
    return group->count && group->routes[0].path->nexthop_id;
}

static void
prefer_dump(const netsnmp_mirror_routes *routes, netsnmp_mirror_route_audit *audit,
            struct group *held, struct group *dumped)
{
    size_t          earlier = audit->differences, i;

    for (i = 0; i < dumped->count; i++)
        if (!holds(held, &dumped->routes[i]))
            report(audit, &dumped->routes[i].key,
                   other_form_in(held, &dumped->routes[i]), dumped->routes[i].path);
    for (i = 0; i < held->count; i++) {
        route          *missing = &held->routes[i];

        if (holds(dumped, missing) || other_form_in(dumped, missing))
            continue;
        if (absence_proves_nothing(audit, missing))
            keep(audit, missing, ++audit->dump->last_position);
        else
            report(audit, &missing->key, missing->path, NULL);
    }
    /* Of routes that share a row, the first is shown. */
    if (audit->differences != earlier || held->count != dumped->count)
        return;
    if (audit->resume.family == NETSNMP_MIRROR_IPV6) {
        if (uses_objects(held))
            compare_ipv6_order(routes, audit);
        return;
    }
    sort_by_precedence(held);
    sort_by_precedence(dumped);
    for (i = 0; i < held->count && audit->differences == earlier; i++)
        if (by_path(&held->routes[i], &dumped->routes[i]) != 0)
            report(audit, &held->routes[i].key, held->routes[i].path,
                   dumped->routes[i].path);
}

/* Compares the group at audit->resume, and moves that past it. */
static void
compare_closely(const netsnmp_mirror_routes *routes, netsnmp_mirror_route_audit *audit)
{
    struct group    held = { NULL, 0 }, dumped = { NULL, 0 };
    netsnmp_mirror_route_key *at = &audit->resume;

    if (at->family == NETSNMP_MIRROR_IPV4)
        at->link = 0;
    if (gather(routes, at, 0, &held) < 0 || gather(audit->dump, at, 0, &dumped) < 0)
        audit->failed = 1;
    else if (audit->touched && netsnmp_btree_find(audit->touched, at))
        prefer_events(audit, &held, &dumped);
    else
        prefer_dump(routes, audit, &held, &dumped);
    free(held.routes);
    free(dumped.routes);
    at->position = 0;
    if (at->family == NETSNMP_MIRROR_IPV4 || ++at->link == 0)
        at->prefix_length++;
}

static int
is_ipv6_object_among_others(const route *at)
{
    route           next;

    if (at->key.family != NETSNMP_MIRROR_IPV6 || !at->path->nexthop_id)
        return 0;
    next = *at;
    return netsnmp_mirror_next_with_prefix(&next);
}

/* Returns 0 at the end of the tree. */
static int
compare_some_routes(const netsnmp_mirror_routes *routes, int tree,
                    netsnmp_mirror_route_audit *audit)
{
    netsnmp_mirror_route_key *at = &audit->resume;
    route           held, dumped;
    int             more_held = netsnmp_mirror_routes_seek(routes, tree, at, &held);
    int             more_dumped =
        netsnmp_mirror_routes_seek(audit->dump, tree, at, &dumped);
    int             step;

    for (step = 0; more_held || more_dumped; step++) {
        int             order = !more_dumped ? -1 :
            !more_held ? 1 : compare_groups(&held.key, &dumped.key);
        const netsnmp_mirror_route_key *first = order <= 0 ? &held.key : &dumped.key;
        /* Nearly always a group is one route, and the same in both. */
        int             plain = order == 0 &&
            (step == 0 || compare_groups(first, at) != 0) &&
            netsnmp_mirror_paths_equal(held.path, dumped.path) &&
            !is_ipv6_object_among_others(&held);

        /* A larger group comes to light only after its first route. */
        memcpy(at, first, sizeof(*at));
        at->position = 0;
        if (!plain) {
            compare_closely(routes, audit);
            break;
        }
        if (step == AUDIT_STEP)
            break;
        more_held = netsnmp_mirror_routes_next(&held);
        more_dumped = netsnmp_mirror_routes_next(&dumped);
    }
    return more_held || more_dumped;
}

static int
compare_next_nexthop(const netsnmp_mirror_routes *routes,
                     netsnmp_mirror_route_audit *audit)
{
    uint8_t        *from = audit->resume.destination;
    const netsnmp_mirror_nexthop *held = netsnmp_btree_seek(routes->nexthops, from, NULL);
    const netsnmp_mirror_nexthop *dumped =
        netsnmp_btree_seek(audit->dump->nexthops, from, NULL);
    int             order, used;
    uint32_t        id;

    if (!held && !dumped)
        return 0;
    order = !dumped ? -1 : !held ? 1 : memcmp(held->id, dumped->id, 4);
    id = netsnmp_mirror_get32(order <= 0 ? held->id : dumped->id);
    /* Linux 5.10 can skip one in every pass; whatever uses it proves that it exists. */
    used = netsnmp_mirror_nexthop_in_use(audit->dump, id);
    if (order < 0 && (used || audit->may_skip)) {
        audit->unproven += !used;
        audit->failed |= netsnmp_mirror_nexthop_put(audit->dump, held->path) < 0;
    } else if (order || !netsnmp_mirror_paths_equal(held->path, dumped->path)) {
        report(audit, NULL, order <= 0 ? held->path : NULL,
               order >= 0 ? dumped->path : NULL);
    }
    netsnmp_mirror_put32(from, id + 1);
    return id != UINT32_MAX;
}

int
netsnmp_mirror_audit_routes(const netsnmp_mirror_routes *held,
                            netsnmp_mirror_route_audit *audit)
{
    if (audit->stage == NEXTHOP_STAGE)
        return compare_next_nexthop(held, audit);
    audit->resume.family = (uint8_t) (NETSNMP_MIRROR_IPV4 + audit->stage / 2);
    if (!compare_some_routes(held, audit->stage % 2 ? NETSNMP_MIRROR_BY_TABLE :
                             NETSNMP_MIRROR_MAIN_TABLE, audit)) {
        memset(&audit->resume, 0, sizeof(audit->resume));
        audit->stage++;
    }
    return 1;
}
