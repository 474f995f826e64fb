/*
 * A record is the destination, prefix length, lane and position, which make
 * its key, and then a pointer to its path: 24 bytes for IPv4, 40 for IPv6.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "routes_private.h"

#define KEY_SIZE(family) (NETSNMP_MIRROR_ADDRESS_SIZE(family) + 9)
#define PATH_OFFSET(family) ((KEY_SIZE(family) + 7) / 8 * 8)
#define MAX_KEY_SIZE KEY_SIZE(NETSNMP_MIRROR_IPV6)

struct nexthop {
    uint32_t        id;
    uint32_t        deleted;
    const netsnmp_mirror_path *path;
};

static const netsnmp_mirror_path **
path_slot(void *record, int family)
{
    return (void *) ((char *) record + PATH_OFFSET(family));
}

static void
make_key(const netsnmp_mirror_place *place, uint32_t position, uint8_t *key)
{
    size_t          size = NETSNMP_MIRROR_ADDRESS_SIZE(place->family);

    memcpy(key, place->destination, sizeof(place->destination));
    key[size] = place->prefix_length;
    netsnmp_mirror_put32(key + size + 1, place->lane);
    netsnmp_mirror_put32(key + size + 5, position);
}

static int
arrive(netsnmp_mirror_route_cursor *cursor, uint8_t *record)
{
    int             family = cursor->place.family;
    size_t          size = NETSNMP_MIRROR_ADDRESS_SIZE(family);

    if (!record)
        return 0;
    if (family == NETSNMP_MIRROR_IPV4)
        memcpy(cursor->place.destination, record, 4);
    else
        memcpy(cursor->place.destination, record, 16);
    cursor->place.prefix_length = record[size];
    cursor->place.lane = netsnmp_mirror_get32(record + size + 1);
    cursor->position = netsnmp_mirror_get32(record + size + 5);
    cursor->path = *path_slot(record, family);
    return 1;
}

static int
seek(const netsnmp_mirror_routes *routes, int shelf,
     const netsnmp_mirror_place *from, uint32_t position,
     netsnmp_mirror_route_cursor *cursor)
{
    uint8_t         key[MAX_KEY_SIZE];
    uint8_t         family = from->family;

    make_key(from, position, key);
    memset(&cursor->place, 0, sizeof(cursor->place));
    cursor->place.family = family;
    return arrive(cursor, netsnmp_btree_seek(routes->trees[family - 1][shelf],
                                             key, &cursor->in_tree));
}

int
netsnmp_mirror_routes_seek(const netsnmp_mirror_routes *routes, int shelf,
                           const netsnmp_mirror_place *from,
                           netsnmp_mirror_route_cursor *cursor)
{
    return seek(routes, shelf, from, 0, cursor);
}

int
netsnmp_mirror_routes_next(netsnmp_mirror_route_cursor *cursor)
{
    return arrive(cursor, netsnmp_btree_next(&cursor->in_tree));
}

netsnmp_mirror_routes *
netsnmp_mirror_routes_new(void)
{
    netsnmp_mirror_routes *routes = calloc(1, sizeof(*routes));
    int             family, shelf, complete;

    if (!routes)
        return NULL;
    routes->first_position = NETSNMP_MIRROR_MIDDLE_POSITION;
    routes->last_position = NETSNMP_MIRROR_MIDDLE_POSITION;
    routes->purge_at.place.family = NETSNMP_MIRROR_IPV4;
    routes->nexthops =
        netsnmp_btree_create(sizeof(struct nexthop), sizeof(uint32_t));
    routes->doubts = netsnmp_btree_create(sizeof(netsnmp_mirror_doubt),
                                          sizeof(netsnmp_mirror_doubt));
    complete = netsnmp_mirror_paths_open(&routes->paths) == 0 &&
        routes->nexthops && routes->doubts;
    for (family = NETSNMP_MIRROR_IPV4; family <= NETSNMP_MIRROR_IPV6; family++) {
        for (shelf = 0; shelf < NETSNMP_MIRROR_SHELVES; shelf++) {
            routes->trees[family - 1][shelf] =
                netsnmp_btree_create(PATH_OFFSET(family) + sizeof(void *),
                                     KEY_SIZE(family));
            complete = complete && routes->trees[family - 1][shelf];
        }
    }
    if (complete)
        return routes;
    netsnmp_mirror_routes_free(routes);
    return NULL;
}

void
netsnmp_mirror_routes_free(netsnmp_mirror_routes *routes)
{
    int             shelf;

    if (!routes)
        return;
    for (shelf = 0; shelf < NETSNMP_MIRROR_SHELVES; shelf++) {
        netsnmp_btree_free(routes->trees[0][shelf]);
        netsnmp_btree_free(routes->trees[1][shelf]);
    }
    netsnmp_btree_free(routes->nexthops);
    netsnmp_btree_free(routes->doubts);
    netsnmp_mirror_paths_close(&routes->paths);
    free(routes);
}

size_t
netsnmp_mirror_routes_size(const netsnmp_mirror_routes *routes)
{
    size_t          size = 0;
    int             shelf;

    for (shelf = 0; shelf < NETSNMP_MIRROR_SHELVES; shelf++)
        size += netsnmp_btree_size(routes->trees[0][shelf]) +
            netsnmp_btree_size(routes->trees[1][shelf]);
    return size;
}

void
netsnmp_mirror_routes_observe(netsnmp_mirror_routes *routes,
                              netsnmp_mirror_route_observer *observer)
{
    routes->observer = observer;
}

static void
tell(const netsnmp_mirror_routes *routes, const netsnmp_mirror_place *place,
     int sign)
{
    if (routes->observer)
        routes->observer(place, sign);
}

int
netsnmp_mirror_shelf_of(const netsnmp_mirror_path *path)
{
    return path->table == RT_TABLE_MAIN ?
        NETSNMP_MIRROR_MAIN_TABLE : NETSNMP_MIRROR_OTHER_TABLES;
}

static netsnmp_btree *
tree_of(const netsnmp_mirror_routes *routes, const netsnmp_mirror_path *path)
{
    return routes->trees[path->family - 1][netsnmp_mirror_shelf_of(path)];
}

int
netsnmp_mirror_routes_insert(netsnmp_mirror_routes *routes,
                             const netsnmp_mirror_route_cursor *route)
{
    const netsnmp_mirror_path *path =
        netsnmp_mirror_paths_hold(&routes->paths, route->path);
    const netsnmp_mirror_path *displaced = NULL;
    uint8_t         key[MAX_KEY_SIZE];
    void           *record;

    if (!path)
        return -ENOMEM;
    make_key(&route->place, route->position, key);
    tell(routes, &route->place, -1);
    record = netsnmp_btree_insert(tree_of(routes, path), key, NULL);
    if (record) {
        displaced = *path_slot(record, path->family);
        *path_slot(record, path->family) = path;
    }
    tell(routes, &route->place, +1);
    if (!record || displaced)
        netsnmp_mirror_paths_release(&routes->paths, record ? displaced : path);
    return record ? 0 : -ENOMEM;
}

void
netsnmp_mirror_routes_erase(netsnmp_mirror_routes *routes,
                            const netsnmp_mirror_route_cursor *route)
{
    uint8_t         key[MAX_KEY_SIZE];

    make_key(&route->place, route->position, key);
    tell(routes, &route->place, -1);
    netsnmp_btree_remove(tree_of(routes, route->path), key);
    tell(routes, &route->place, +1);
    netsnmp_mirror_paths_release(&routes->paths, route->path);
}

/* Sweeps round IPv4's shelves; a path that dies behind it waits a round. */
int
netsnmp_mirror_routes_purge(netsnmp_mirror_routes *routes, size_t budget)
{
    netsnmp_mirror_route_cursor *at = &routes->purge_at;

    while (routes->paths.dead && routes->purge_shelf < NETSNMP_MIRROR_SHELVES) {
        netsnmp_mirror_place from = at->place;
        int             found =
            seek(routes, routes->purge_shelf, &from, at->position, at);

        for (; found && budget && !netsnmp_mirror_path_dead(at->path); budget--)
            found = netsnmp_mirror_routes_next(at);
        if (found && !budget)
            return 1;
        if (found) {
            netsnmp_mirror_routes_erase(routes, at);
            budget--;
        } else {
            routes->purge_shelf++;
            memset(at, 0, sizeof(*at));
            at->place.family = NETSNMP_MIRROR_IPV4;
        }
    }
    routes->purge_shelf = 0;
    memset(at, 0, sizeof(*at));
    at->place.family = NETSNMP_MIRROR_IPV4;
    return 0;
}

int
netsnmp_mirror_routes_define(netsnmp_mirror_routes *routes,
                             const netsnmp_mirror_path *definition)
{
    const netsnmp_mirror_path *path =
        netsnmp_mirror_paths_hold(&routes->paths, definition);
    const netsnmp_mirror_path *displaced;
    struct nexthop *nexthop;

    if (!path)
        return -ENOMEM;
    nexthop = netsnmp_btree_insert(routes->nexthops, &path->nexthop_id, NULL);
    if (!nexthop) {
        netsnmp_mirror_paths_release(&routes->paths, path);
        return -ENOMEM;
    }
    displaced = nexthop->path;
    nexthop->path = path;
    nexthop->deleted = 0;
    if (displaced != path &&
        netsnmp_mirror_paths_depend(&routes->paths, NETSNMP_MIRROR_ON_NEXTHOP,
                                    path->nexthop_id))
        tell(routes, NULL, 0);
    if (displaced)
        netsnmp_mirror_paths_release(&routes->paths, displaced);
    return 0;
}

static const netsnmp_mirror_path *
nexthop_path(const netsnmp_mirror_routes *routes, uint32_t id)
{
    const struct nexthop *nexthop = netsnmp_btree_find(routes->nexthops, &id);

    return nexthop ? nexthop->path : NULL;
}

void
netsnmp_mirror_routes_forget(netsnmp_mirror_routes *routes, uint32_t id)
{
    const struct nexthop *nexthop = netsnmp_btree_find(routes->nexthops, &id);

    if (!nexthop || !nexthop->deleted ||
        netsnmp_mirror_paths_depend(&routes->paths, NETSNMP_MIRROR_ON_NEXTHOP, id))
        return;
    netsnmp_mirror_paths_release(&routes->paths, nexthop->path);
    netsnmp_btree_remove(routes->nexthops, &id);
}

void
netsnmp_mirror_routes_undefine(netsnmp_mirror_routes *routes, uint32_t id)
{
    struct nexthop *nexthop = netsnmp_btree_find(routes->nexthops, &id);

    if (nexthop)
        nexthop->deleted = 1;
    netsnmp_mirror_routes_forget(routes, id);
}

const netsnmp_mirror_hop *
netsnmp_mirror_routes_hop(const netsnmp_mirror_routes *routes,
                          const netsnmp_mirror_path *path, unsigned n, int *type)
{
    const netsnmp_mirror_hop *hop;

    *type = path->type;
    if (path->nexthop_id)
        path = nexthop_path(routes, path->nexthop_id);
    if (!path || n >= path->hop_count)
        return NULL;
    hop = NETSNMP_MIRROR_HOPS(path) + n;
    if (hop->member) {
        path = nexthop_path(routes, hop->member);
        if (!path || !path->hop_count)
            return NULL;
        hop = NETSNMP_MIRROR_HOPS(path);
    }
    if (path->is_nexthop && path->type == RTN_BLACKHOLE)
        *type = RTN_BLACKHOLE;
    return hop;
}
