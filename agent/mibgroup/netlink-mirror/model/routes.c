/*
 * A record is its key, in the order of its tree, and then a pointer to its
 * path: 24 bytes for IPv4's main table, 40 for IPv6.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "routes.h"

#define KEY_SIZE(family, tree) \
    (NETSNMP_MIRROR_ADDRESS_SIZE(family) + ((tree) ? 13 : 9))
#define PATH_OFFSET(family, tree) ((KEY_SIZE(family, tree) + 7) / 8 * 8)
#define KEY_ROOM 32
#define MIDDLE_POSITION 0x80000000U

static const netsnmp_mirror_path **
path_slot(void *record, int family, int tree)
{
    return (void *) ((char *) record + PATH_OFFSET(family, tree));
}

static uint8_t *
pack(const netsnmp_mirror_route_key *key, int tree, uint8_t packed[KEY_ROOM])
{
    uint8_t        *at = packed;

    if (tree == NETSNMP_MIRROR_BY_TABLE) {
        netsnmp_mirror_put32(at, key->table);
        at += 4;
    }
    memcpy(at, key->destination, sizeof(key->destination));
    at += NETSNMP_MIRROR_ADDRESS_SIZE(key->family);
    *at++ = key->prefix_length;
    netsnmp_mirror_put32(at, key->link);
    if (tree == NETSNMP_MIRROR_OTHER_TABLES)
        netsnmp_mirror_put32(at += 4, key->table);
    netsnmp_mirror_put32(at + 4, key->position);
    return packed;
}

static int
unpack(netsnmp_mirror_route_cursor *cursor, uint8_t *record)
{
    netsnmp_mirror_route_key *key = &cursor->key;
    size_t          size = NETSNMP_MIRROR_ADDRESS_SIZE(key->family);
    const uint8_t  *prefix = record;

    if (!record)
        return 0;
    if (cursor->tree == NETSNMP_MIRROR_BY_TABLE)
        prefix += 4;
    if (key->family == NETSNMP_MIRROR_IPV4)
        memcpy(key->destination, prefix, 4);
    else
        memcpy(key->destination, prefix, 16);
    key->prefix_length = prefix[size];
    key->link = netsnmp_mirror_get32(prefix + size + 1);
    key->position =
        netsnmp_mirror_get32(record + KEY_SIZE(key->family, cursor->tree) - 4);
    cursor->path = *path_slot(record, key->family, cursor->tree);
    key->table = cursor->path->table;
    return 1;
}

int
netsnmp_mirror_routes_seek(const netsnmp_mirror_routes *routes, int tree,
                           const netsnmp_mirror_route_key *from,
                           netsnmp_mirror_route_cursor *cursor)
{
    uint8_t         packed[KEY_ROOM], family = from->family;

    pack(from, tree, packed);
    memset(&cursor->key, 0, sizeof(cursor->key));
    cursor->key.family = family;
    cursor->tree = tree;
    return unpack(cursor, netsnmp_btree_seek(routes->trees[family - 1][tree],
                                             packed, &cursor->in_tree));
}

int
netsnmp_mirror_routes_next(netsnmp_mirror_route_cursor *cursor)
{
    return unpack(cursor, netsnmp_btree_next(&cursor->in_tree));
}

int
netsnmp_mirror_tree_of_table(uint32_t table)
{
    return table == RT_TABLE_MAIN ?
        NETSNMP_MIRROR_MAIN_TABLE : NETSNMP_MIRROR_BY_TABLE;
}

int
netsnmp_mirror_first_with_prefix(const netsnmp_mirror_routes *routes,
                                 const netsnmp_mirror_route_key *key, uint32_t link,
                                 netsnmp_mirror_route_cursor *cursor)
{
    netsnmp_mirror_route_key from = *key;

    from.link = link;
    from.position = 0;
    return netsnmp_mirror_routes_seek(routes, netsnmp_mirror_tree_of_table(from.table),
                                      &from, cursor) &&
        netsnmp_mirror_same_prefix_and_table(&cursor->key, &from);
}

int
netsnmp_mirror_next_with_prefix(netsnmp_mirror_route_cursor *cursor)
{
    netsnmp_mirror_route_key from = cursor->key;

    return netsnmp_mirror_routes_next(cursor) &&
        netsnmp_mirror_same_prefix_and_table(&cursor->key, &from);
}

netsnmp_mirror_routes *
netsnmp_mirror_routes_new(void)
{
    netsnmp_mirror_routes *routes = calloc(1, sizeof(*routes));
    int             family, tree, complete;

    if (!routes)
        return NULL;
    routes->first_position = routes->last_position = MIDDLE_POSITION;
    routes->nexthops = netsnmp_btree_create(sizeof(netsnmp_mirror_nexthop), 4);
    routes->deleted_nexthops = netsnmp_btree_create(sizeof(netsnmp_mirror_nexthop), 4);
    routes->suspects = netsnmp_btree_create(sizeof(uint64_t), sizeof(uint64_t));
    complete = netsnmp_mirror_paths_open(&routes->paths) == 0 &&
        routes->nexthops && routes->deleted_nexthops && routes->suspects;
    for (family = NETSNMP_MIRROR_IPV4; family <= NETSNMP_MIRROR_IPV6; family++) {
        for (tree = 0; tree < NETSNMP_MIRROR_ROUTE_TREES; tree++) {
            routes->trees[family - 1][tree] =
                netsnmp_btree_create(PATH_OFFSET(family, tree) + sizeof(void *),
                                     KEY_SIZE(family, tree));
            complete = complete && routes->trees[family - 1][tree];
        }
    }
    if (complete)
        return routes;
    netsnmp_mirror_routes_free(routes);
    return NULL;
}

void
netsnmp_mirror_routes_free(void *routes)
{
    netsnmp_mirror_routes *held = routes;
    int             tree;

    if (!held)
        return;
    for (tree = 0; tree < NETSNMP_MIRROR_ROUTE_TREES; tree++) {
        netsnmp_btree_free(held->trees[0][tree]);
        netsnmp_btree_free(held->trees[1][tree]);
    }
    netsnmp_btree_free(held->nexthops);
    netsnmp_btree_free(held->deleted_nexthops);
    netsnmp_btree_free(held->suspects);
    netsnmp_mirror_paths_close(&held->paths);
    free(held);
}

size_t
netsnmp_mirror_routes_size(const netsnmp_mirror_routes *routes, int family)
{
    return netsnmp_btree_size(routes->trees[family - 1][NETSNMP_MIRROR_MAIN_TABLE]) +
        netsnmp_btree_size(routes->trees[family - 1][NETSNMP_MIRROR_BY_TABLE]);
}

static void
tell(const netsnmp_mirror_routes *routes, const netsnmp_mirror_route_key *key,
     int sign)
{
    if (routes->observer)
        routes->observer(routes->context, key, sign);
}

static int
link_record(netsnmp_mirror_routes *routes, int tree,
            const netsnmp_mirror_route_key *key, const netsnmp_mirror_path *path)
{
    uint8_t         packed[KEY_ROOM];
    int             created = 0;
    void           *record = netsnmp_btree_insert(routes->trees[key->family - 1][tree],
                                                  pack(key, tree, packed), &created);

    if (created)
        *path_slot(record, key->family, tree) = path;
    return created;
}

static void
unlink_record(netsnmp_mirror_routes *routes, int tree,
              const netsnmp_mirror_route_key *key)
{
    uint8_t         packed[KEY_ROOM];

    netsnmp_btree_remove(routes->trees[key->family - 1][tree], pack(key, tree, packed));
}

/* A position that is taken, as after four billion others, fails too. */
int
netsnmp_mirror_routes_insert(netsnmp_mirror_routes *routes,
                             const netsnmp_mirror_route_key *key,
                             const netsnmp_mirror_path *path)
{
    int             tree = netsnmp_mirror_tree_of_table(key->table), linked;

    path = netsnmp_mirror_paths_hold(&routes->paths, path,
                                     netsnmp_mirror_get32(key->destination));
    if (!path)
        return -ENOMEM;
    tell(routes, key, -1);
    linked = link_record(routes, tree, key, path);
    if (linked && tree == NETSNMP_MIRROR_BY_TABLE &&
        !link_record(routes, NETSNMP_MIRROR_OTHER_TABLES, key, path)) {
        unlink_record(routes, tree, key);
        linked = 0;
    }
    tell(routes, key, +1);
    if (!linked)
        netsnmp_mirror_paths_release(&routes->paths, path);
    return linked ? 0 : -ENOMEM;
}

void
netsnmp_mirror_routes_erase(netsnmp_mirror_routes *routes,
                            const netsnmp_mirror_route_cursor *route)
{
    int             tree = netsnmp_mirror_tree_of_table(route->key.table);

    tell(routes, &route->key, -1);
    unlink_record(routes, tree, &route->key);
    if (tree == NETSNMP_MIRROR_BY_TABLE)
        unlink_record(routes, NETSNMP_MIRROR_OTHER_TABLES, &route->key);
    tell(routes, &route->key, +1);
    netsnmp_mirror_paths_release(&routes->paths, route->path);
}

static const netsnmp_mirror_path *
nexthop_path(const netsnmp_mirror_routes *routes, uint32_t id)
{
    const netsnmp_mirror_nexthop *nexthop = netsnmp_mirror_record_of(routes->nexthops, id);

    if (!nexthop)
        nexthop = netsnmp_mirror_record_of(routes->deleted_nexthops, id);
    return nexthop ? nexthop->path : NULL;
}

static int
put_nexthop(netsnmp_mirror_routes *routes, netsnmp_btree *tree,
            const netsnmp_mirror_path *definition)
{
    const netsnmp_mirror_path *path =
        netsnmp_mirror_paths_hold(&routes->paths, definition, 0);
    netsnmp_mirror_nexthop *nexthop;

    if (!path)
        return -ENOMEM;
    nexthop = netsnmp_btree_insert(tree, NETSNMP_MIRROR_KEY32(path->nexthop_id), NULL);
    if (!nexthop || nexthop->path)
        netsnmp_mirror_paths_release(&routes->paths, nexthop ? nexthop->path : path);
    if (nexthop)
        nexthop->path = path;
    return nexthop ? 0 : -ENOMEM;
}

static void
drop_nexthop(netsnmp_mirror_routes *routes, netsnmp_btree *tree,
             const netsnmp_mirror_nexthop *nexthop)
{
    netsnmp_mirror_paths_release(&routes->paths, nexthop->path);
    netsnmp_btree_remove(tree, nexthop);
}

int
netsnmp_mirror_nexthop_in_use(const netsnmp_mirror_routes *routes, uint32_t id)
{
    return netsnmp_mirror_paths_depend(&routes->paths, NETSNMP_MIRROR_ON_NEXTHOP, id) ||
        netsnmp_mirror_paths_depend(&routes->paths, NETSNMP_MIRROR_ON_MEMBER, id);
}

int
netsnmp_mirror_nexthop_put(netsnmp_mirror_routes *routes,
                           const netsnmp_mirror_path *definition)
{
    uint32_t        id = definition->nexthop_id;
    const netsnmp_mirror_path *old = nexthop_path(routes, id);

    if ((!old || !netsnmp_mirror_paths_equal(old, definition)) &&
        (netsnmp_mirror_nexthop_in_use(routes, id) ||
         netsnmp_mirror_record_of(routes->deleted_nexthops, id)))
        tell(routes, NULL, 0);
    return put_nexthop(routes, routes->nexthops, definition);
}

int
netsnmp_mirror_nexthop_remove(netsnmp_mirror_routes *routes, uint32_t id)
{
    const netsnmp_mirror_nexthop *nexthop = netsnmp_mirror_record_of(routes->nexthops, id);
    int             rc = 0;

    if (nexthop && netsnmp_mirror_nexthop_in_use(routes, id))
        rc = put_nexthop(routes, routes->deleted_nexthops, nexthop->path);
    if (nexthop)
        drop_nexthop(routes, routes->nexthops, nexthop);
    netsnmp_mirror_paths_kill(&routes->paths, NETSNMP_MIRROR_ON_NEXTHOP, id);
    return rc;
}

void
netsnmp_mirror_deleted_nexthops_clear(netsnmp_mirror_routes *routes)
{
    const netsnmp_mirror_nexthop *nexthop;

    while ((nexthop = netsnmp_btree_seek(routes->deleted_nexthops, NULL, NULL))) {
        /* The event for its group may be yet to come, and the group's routes lose a row now. */
        if (netsnmp_mirror_nexthop_in_use(routes, nexthop->path->nexthop_id))
            tell(routes, NULL, 0);
        drop_nexthop(routes, routes->deleted_nexthops, nexthop);
    }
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
