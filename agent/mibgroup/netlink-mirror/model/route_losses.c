/*
 * The common ways in which routes leave with no event; audits find the rest.
 *
 * An IPv4 route whose only link goes down is surely gone, as is a route whose
 * nexthop object is deleted.  In the other cases the link or address becomes a
 * suspect, and if routes still depend on it a little later, a resync must tell.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <sys/socket.h>
#include <net/if.h>

#include "routes.h"

#define LOWER_UP (1U << 16)     /* IFF_LOWER_UP, which <net/if.h> lacks */
#define LEAST_IPV6_MTU 1280

static int
suspect(netsnmp_mirror_routes *routes, int dependency, uint32_t id)
{
    uint64_t        key = (uint64_t) dependency << 32 | id;

    return netsnmp_btree_insert(routes->suspects, &key, NULL) ? 0 : -ENOMEM;
}

/* A link's events come in order with those of its routes, so an unused link is clear. */
static int
suspect_link(netsnmp_mirror_routes *routes, int dependency, uint32_t if_index)
{
    return netsnmp_mirror_paths_depend(&routes->paths, dependency, if_index) ?
        suspect(routes, dependency, if_index) : 0;
}

int
netsnmp_mirror_routes_follow_link(netsnmp_mirror_routes *routes,
                                  const netsnmp_mirror_link *link, int removed)
{
    unsigned        state = removed ? 0 : link->flags;
    int             rc = 0;

    if (!(state & IFF_UP)) {
        netsnmp_mirror_paths_kill(&routes->paths, NETSNMP_MIRROR_ON_SOLE_LINK,
                                  link->if_index);
        rc |= suspect_link(routes, NETSNMP_MIRROR_ON_IPV4_LINK, link->if_index);
    }
    if (!(state & IFF_UP) || link->mtu < LEAST_IPV6_MTU)
        rc |= suspect_link(routes, NETSNMP_MIRROR_ON_IPV6_LINK, link->if_index);
    if (!(state & IFF_RUNNING) || !(state & LOWER_UP))
        rc |= suspect_link(routes, NETSNMP_MIRROR_ON_CARRIER, link->if_index);
    return rc;
}

int
netsnmp_mirror_routes_lose_address(netsnmp_mirror_routes *routes,
                                   const netsnmp_mirror_address *address,
                                   int last_of_link)
{
    uint32_t        source;
    int             rc;

    memcpy(&source, address->local, sizeof(source));
    rc = suspect(routes, NETSNMP_MIRROR_ON_SOURCE, source);
    if (last_of_link) {
        rc |= suspect(routes, NETSNMP_MIRROR_ON_SOLE_LINK, address->if_index);
        rc |= suspect(routes, NETSNMP_MIRROR_ON_IPV4_LINK, address->if_index);
    }
    return rc;
}

int
netsnmp_mirror_routes_unsettled(const netsnmp_mirror_routes *routes)
{
    return routes->paths.dead || netsnmp_btree_size(routes->suspects) ||
        netsnmp_btree_size(routes->deleted_nexthops);
}

static int
need_a_suspect(const netsnmp_mirror_routes *routes)
{
    netsnmp_btree_cursor cursor;
    const uint64_t *key;

    for (key = netsnmp_btree_seek(routes->suspects, NULL, &cursor); key;
         key = netsnmp_btree_next(&cursor)) {
        int             dependency = (int) (*key >> 32);

        /* A lost object's id may be in use again, though its routes and groups went. */
        if (dependency == NETSNMP_MIRROR_ON_CARRIER ||
            netsnmp_mirror_paths_depend(&routes->paths, dependency, (uint32_t) *key))
            return 1;
    }
    return 0;
}

int
netsnmp_mirror_routes_in_doubt(const netsnmp_mirror_routes *routes)
{
    return routes->paths.dead || netsnmp_btree_size(routes->deleted_nexthops) ||
        need_a_suspect(routes);
}

int
netsnmp_mirror_routes_settle(netsnmp_mirror_routes *routes)
{
    const uint64_t *key;
    int             needed = need_a_suspect(routes);

    while ((key = netsnmp_btree_seek(routes->suspects, NULL, NULL)) != NULL)
        netsnmp_btree_remove(routes->suspects, key);
    return needed;
}

/* From the main table's least dead destination, and on through the others. */
static void
begin_sweep(netsnmp_mirror_routes *routes)
{
    uint64_t       *from = routes->paths.dead_from;
    int             ipv6 = from[0] == NETSNMP_MIRROR_NEVER;

    routes->purge_at.key.family = ipv6 ? NETSNMP_MIRROR_IPV6 : NETSNMP_MIRROR_IPV4;
    netsnmp_mirror_put32(routes->purge_at.key.destination, (uint32_t) from[ipv6]);
    from[ipv6] = NETSNMP_MIRROR_NEVER;
}

int
netsnmp_mirror_routes_purge(netsnmp_mirror_routes *routes, size_t budget)
{
    netsnmp_mirror_route_cursor *at = &routes->purge_at;

    while (routes->paths.dead) {
        netsnmp_mirror_route_cursor next = { .tree = NETSNMP_MIRROR_MAIN_TABLE };
        int             found;

        if (!at->key.family)
            begin_sweep(routes);
        found = netsnmp_mirror_routes_seek(routes, at->tree, &at->key, at);
        for (; found && budget && !netsnmp_mirror_path_dead(at->path); budget--)
            found = netsnmp_mirror_routes_next(at);
        if (found && !budget)
            return 1;
        if (found) {
            netsnmp_mirror_routes_erase(routes, at);
            budget--;
            continue;
        }
        if (at->tree == NETSNMP_MIRROR_MAIN_TABLE) {
            next.tree = NETSNMP_MIRROR_BY_TABLE;
            next.key.family = at->key.family;
        }
        *at = next;
    }
    memset(at, 0, sizeof(*at));
    routes->paths.dead_from[0] = routes->paths.dead_from[1] = NETSNMP_MIRROR_NEVER;
    netsnmp_mirror_deleted_nexthops_clear(routes);
    return 0;
}
