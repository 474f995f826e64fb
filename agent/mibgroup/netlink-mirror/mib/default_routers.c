/*
 * IP-MIB ipDefaultRouterTable: the gateways of the default routes in every
 * routing table, indexed by address and ifIndex.
 *
 * Stock leaves out multipath routes, IPv6 routes that never expire, and all
 * but the first link of a gateway.  netlinkDetail can show them.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <linux/rtnetlink.h>

#include "../index/if_kept.h"
#include "../kernel/lifetimes.h"
#include "../kernel/proc.h"
#include "../netns/snapshot.h"
#include "tables.h"

enum { COLUMN_LIFETIME = 4, COLUMN_PREFERENCE };

#define LONGEST_LIFETIME 65535
#define PREFERENCE_MEDIUM 0
/* The rows are few, and are gathered again for each burst of requests. */
#define MIN_ROWS_AGE NETSNMP_MIRROR_MS(20)

typedef struct router {
    uint8_t         family;     /* the key runs from here... */
    uint8_t         address[16];
    uint8_t         link_key[4];        /* ...to here; 0 in stock's view */
    uint32_t        if_index;
    uint32_t        lifetime;   /* seconds */
    uint64_t        rank;       /* of its route in the kernel's dump */
} router;

typedef struct routers {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *rows;
    uint64_t        good_until;

    /* While they are gathered: what the kernel changes with no event. */
    int             protocol;   /* of the routes that expire: -1 if none, 0 if many */
    const netsnmp_btree *lifetimes;
    netsnmp_mirror_reader *readers;     /* of those, for each protocol; made on first use */
    int             has_nexthops, nexthop_compat_mode;
} routers;

static void
each_default_route(routers *self, void (*visit)(routers *self, const netsnmp_mirror_path *path))
{
    const netsnmp_mirror_routes *routes = self->follower.netns->routes;
    netsnmp_mirror_route_key start = { .family = NETSNMP_MIRROR_IPV4 };
    netsnmp_mirror_route_cursor cursor;
    int             tree, more;

    for (; start.family <= NETSNMP_MIRROR_IPV6; start.family++)
        for (tree = NETSNMP_MIRROR_MAIN_TABLE; tree <= NETSNMP_MIRROR_OTHER_TABLES; tree++)
            for (more = netsnmp_mirror_routes_seek(routes, tree, &start, &cursor);
                 more && cursor.key.prefix_length == 0; more = netsnmp_mirror_routes_next(&cursor))
                visit(self, cursor.path);
}

static void
note_needs(routers *self, const netsnmp_mirror_path *path)
{
    self->has_nexthops |= path->nexthop_id != 0;
    if (path->expires && path->family == NETSNMP_MIRROR_IPV6)
        self->protocol = self->protocol < 0 || self->protocol == path->protocol ?
            path->protocol : RTPROT_UNSPEC;
}

/* 0 for a router that is not to be shown. */
static uint32_t
lifetime_of(const routers *self, const netsnmp_mirror_path *path,
            const netsnmp_mirror_hop *hop)
{
    int             detailed = NETSNMP_MIRROR_SHOWS(self->follower.netns->settings, ROUTERS);
    uint32_t        unlimited =
        path->family == NETSNMP_MIRROR_IPV4 || detailed ? LONGEST_LIFETIME : 0;
    uint64_t        now = netsnmp_mirror_now();
    const netsnmp_mirror_lifetime *found;
    netsnmp_mirror_lifetime key;

    if (!path->expires)
        return unlimited;
    memset(&key, 0, sizeof(key));
    if (!path->nexthop_id) {
        memcpy(key.gateway, hop->gateway, sizeof(key.gateway));
        netsnmp_mirror_put32(key.link_key, hop->if_index);
    }
    netsnmp_mirror_put32(key.table_key, path->table);
    netsnmp_mirror_put32(key.metric_key, path->metric);
    found = self->lifetimes ? netsnmp_btree_find(self->lifetimes, &key) : NULL;
    if (found && !found->expires)
        return unlimited;
    /* One that the list lacks is newer than the list, or has gone. */
    if (!found || found->deadline <= now || (found->multipath && !detailed))
        return 0;
    return SNMP_MIN((found->deadline - now) / NETSNMP_MIRROR_SECONDS(1), LONGEST_LIFETIME);
}

/* Tables come in the order of their hash buckets, which is the low byte. */
static uint64_t
rank_of(const netsnmp_mirror_path *path)
{
    return (uint64_t) (path->table & 0xff) << 40 |
        (uint64_t) (0xff - path->tos) << 32 | path->metric;
}

static void
add_router(routers *self, const netsnmp_mirror_path *path, const netsnmp_mirror_hop *hop)
{
    router          candidate, *kept;
    int             created;

    memset(&candidate, 0, sizeof(candidate));
    candidate.family = (uint8_t) hop->gateway_family;
    memcpy(candidate.address, hop->gateway, sizeof(candidate.address));
    if (NETSNMP_MIRROR_SHOWS(self->follower.netns->settings, ROUTERS))
        netsnmp_mirror_put32(candidate.link_key, hop->if_index);
    candidate.if_index = hop->if_index;
    candidate.lifetime = lifetime_of(self, path, hop);
    candidate.rank = rank_of(path);
    if (candidate.lifetime == 0 || netsnmp_mirror_excludes(self->follower.netns, hop->if_index))
        return;
    kept = netsnmp_btree_insert(self->rows, &candidate, &created);
    if (!kept)
        netsnmp_mirror_out_of_memory(self->follower.netns);
    else if (created || candidate.rank < kept->rank)
        *kept = candidate;
}

static void
add_route(routers *self, const netsnmp_mirror_path *path)
{
    const netsnmp_mirror_routes *routes = self->follower.netns->routes;
    int             detailed = NETSNMP_MIRROR_SHOWS(self->follower.netns->settings, ROUTERS);
    const netsnmp_mirror_hop *hop;
    unsigned        n;
    int             type;

    /* Stock sees a nexthop object's gateway only in compatibility mode. */
    if (!detailed && (netsnmp_mirror_routes_hop(routes, path, 1, &type) ||
                         (path->nexthop_id && !self->nexthop_compat_mode)))
        return;
    for (n = 0; (hop = netsnmp_mirror_routes_hop(routes, path, n, &type)); n++)
        if (hop->gateway_family == path->family || (hop->gateway_family && detailed))
            add_router(self, path, hop);
}

static int
read_compat_mode(const netsnmp_mirror_reader *reader, void **contents)
{
    long           *mode = *contents = malloc(sizeof(*mode));

    (void) reader;
    if (mode && !netsnmp_mirror_read_sysctl("/proc/sys/net/ipv4/nexthop_compat_mode", mode))
        *mode = 1;
    return mode ? 0 : -ENOMEM;
}

static const netsnmp_btree *
lifetimes_of(netsnmp_mirror_query *query, routers *self, uint8_t protocol)
{
    if (!self->readers)
        self->readers = calloc(UINT8_MAX + 1, sizeof(*self->readers));
    if (!self->readers)
        return NULL;
    if (!self->readers[protocol].read)
        self->readers[protocol] = (netsnmp_mirror_reader) {
            "default routers", netsnmp_mirror_read_lifetimes, netsnmp_mirror_free_tree, protocol
        };
    return netsnmp_mirror_supplement(query, &self->readers[protocol]);
}

static void
gather(netsnmp_mirror_query *query, routers *self)
{
    static const netsnmp_mirror_reader reader = { "nexthop_compat_mode", read_compat_mode, free, 0 };
    const long     *mode;
    uint64_t        ended;

    self->protocol = -1;
    self->has_nexthops = 0;
    each_default_route(self, note_needs);
    self->lifetimes = self->protocol < 0 ? NULL :
        lifetimes_of(query, self, (uint8_t) self->protocol);
    mode = self->has_nexthops ?
        netsnmp_mirror_snapshot(query, &reader, NETSNMP_MIRROR_SECONDS(1)) : NULL;
    if (query->wait_until || (self->has_nexthops && !mode))
        return;
    self->nexthop_compat_mode = mode && *mode;
    netsnmp_btree_clear(self->rows);
    each_default_route(self, add_route);
    ended = netsnmp_mirror_now();
    /* However many VRFs there are, gathering takes a tenth of a walk. */
    self->good_until = ended + SNMP_MAX(MIN_ROWS_AGE, 10 * (ended - query->now));
}

static void
free_readers(void *follower)
{
    free(((routers *) follower)->readers);
}

static const netsnmp_mirror_follower_type routers_type = {
    .size = sizeof(routers),
    .trees = { { offsetof(routers, rows), sizeof(router), offsetof(router, link_key) + 4 } },
    .close = free_readers
};

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    routers        *self = query->rows;
    netsnmp_btree_cursor cursor;
    const router   *row;
    router          key;
    size_t          link_at;

    if (query->now > self->good_until)
        gather(query, self);
    memset(&key, 0, sizeof(key));
    if (netsnmp_mirror_inet_key(from, 0, &key.family, key.address)) {
        link_at = 2 + NETSNMP_MIRROR_ADDRESS_SIZE(key.family);
        if (NETSNMP_MIRROR_SHOWS(query->netns->settings, ROUTERS) && from->length > link_at)
            netsnmp_mirror_put32(key.link_key, from->id[link_at]);
    }
    for (row = netsnmp_btree_seek(self->rows, &key, &cursor); row;
         row = netsnmp_btree_next(&cursor)) {
        found->length = 0;
        netsnmp_mirror_index_add_inet(found, row->family, row->address);
        netsnmp_mirror_index_add(found, row->if_index);
        if (netsnmp_mirror_index_compare(found, from) >= 0)
            break;
    }
    return row;
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const router   *gateway = row;

    (void) query;
    if (column == COLUMN_PREFERENCE)
        return netsnmp_mirror_set_integer(var, PREFERENCE_MEDIUM);
    return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, gateway->lifetime);
}

const netsnmp_mirror_table netsnmp_mirror_default_router_table = {
    .name = "ipDefaultRouterTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 4, 37, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_LIFETIME, COLUMN_PREFERENCE),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .rows = &routers_type,
    .seek = seek,
    .get_column = get_column
};
