/*
 * IP-MIB ipDefaultRouterTable: the gateways of the default routes in every
 * routing table, indexed by address and ifIndex.
 *
 * Stock leaves out multipath routes, IPv6 routes that never expire, and all
 * but the first link of a gateway.  Full detail shows them.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <fcntl.h>
#include <unistd.h>
#include <linux/rtnetlink.h>

#include "../handler/inet_key.h"
#include "../kernel/lifetimes.h"
#include "../mirror.h"
#include "../rows/detail.h"
#include "../store/listing.h"
#include "../store/live_routes.h"
#include "default_routers.h"

enum { COLUMN_LIFETIME = 4, COLUMN_PREFERENCE };

#define LONGEST_LIFETIME 65535
#define UNKNOWN_LIFETIME UINT32_MAX
#define PREFERENCE_MEDIUM 0
#define SECOND NETSNMP_MIRROR_MS(1000)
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

static netsnmp_btree *routers;
static uint64_t good_until;

static netsnmp_mirror_listing lifetimes = {
    .subject = "default routers",
    .record_size = sizeof(netsnmp_mirror_lifetime),
    .key_size = offsetof(netsnmp_mirror_lifetime, expires),
    .fetch = netsnmp_mirror_fetch_lifetimes
};

/* What the kernel changes with no event. */
typedef struct background {
    const netsnmp_btree *lifetimes;
    int             nexthops_inline;
} background;

typedef void    route_fn(const netsnmp_mirror_path *path, void *context);

static void
each_default_route(uint8_t family, route_fn *visit, void *context)
{
    const netsnmp_mirror_routes *routes = netsnmp_mirror_live_routes();
    const netsnmp_mirror_place start = { .family = family };
    netsnmp_mirror_route_cursor cursor;
    int             shelf, more;

    for (shelf = 0; routes && shelf < NETSNMP_MIRROR_SHELVES; shelf++)
        for (more = netsnmp_mirror_routes_seek(routes, shelf, &start, &cursor);
             more && cursor.place.prefix_length == 0;
             more = netsnmp_mirror_routes_next(&cursor))
            visit(cursor.path, context);
}

/* Leaves -1 alone if no route expires; else their one protocol, or 0. */
static void
note_protocol(const netsnmp_mirror_path *path, void *context)
{
    int            *protocol = context;

    if (path->expires)
        *protocol = *protocol < 0 || *protocol == path->protocol ?
            path->protocol : RTPROT_UNSPEC;
}

/* 0 for a router that is not to be shown. */
static uint32_t
lifetime_of(const netsnmp_mirror_path *path, const netsnmp_mirror_hop *hop,
            const netsnmp_btree *listed)
{
    uint32_t        unlimited = path->family == NETSNMP_MIRROR_IPV4 ||
        netsnmp_mirror_full_detail ? LONGEST_LIFETIME : 0;
    uint64_t        now = netsnmp_mirror_now();
    const netsnmp_mirror_lifetime *found;
    netsnmp_mirror_lifetime key;

    if (!path->expires)
        return unlimited;
    memcpy(key.gateway, hop->gateway, sizeof(key.gateway));
    netsnmp_mirror_put32(key.link_key, hop->if_index);
    netsnmp_mirror_put32(key.table_key, path->table);
    netsnmp_mirror_put32(key.metric_key, path->metric);
    found = listed ? netsnmp_btree_find(listed, &key) : NULL;
    if (!found)
        return UNKNOWN_LIFETIME;
    if (!found->expires)
        return unlimited;
    if (found->deadline <= now)
        return 0;
    return SNMP_MIN((found->deadline - now) / SECOND, LONGEST_LIFETIME);
}

/* Tables come in the order of their hash buckets, which is the low byte. */
static uint64_t
rank_of(const netsnmp_mirror_path *path)
{
    return (uint64_t) (path->table & 0xff) << 40 |
        (uint64_t) (0xff - path->tos) << 32 | path->metric;
}

static void
add_router(const netsnmp_mirror_path *path, const netsnmp_mirror_hop *hop,
           const netsnmp_btree *listed)
{
    router          candidate, *kept;
    int             created;

    memset(&candidate, 0, sizeof(candidate));
    candidate.family = (uint8_t) hop->gateway_family;
    memcpy(candidate.address, hop->gateway, sizeof(candidate.address));
    if (netsnmp_mirror_full_detail)
        netsnmp_mirror_put32(candidate.link_key, hop->if_index);
    candidate.if_index = hop->if_index;
    candidate.lifetime = lifetime_of(path, hop, listed);
    candidate.rank = rank_of(path);
    if (candidate.lifetime == 0)
        return;
    kept = netsnmp_btree_insert(routers, &candidate, &created);
    if (!kept)
        netsnmp_mirror_out_of_memory();
    else if (created || candidate.rank < kept->rank)
        *kept = candidate;
}

static void
add_route(const netsnmp_mirror_path *path, void *context)
{
    const netsnmp_mirror_routes *routes = netsnmp_mirror_live_routes();
    const background *known = context;
    const netsnmp_mirror_hop *hop;
    unsigned        n;
    int             type;

    if (!netsnmp_mirror_full_detail &&
        (netsnmp_mirror_routes_hop(routes, path, 1, &type) ||
         (path->nexthop_id && !known->nexthops_inline)))
        return;
    for (n = 0; (hop = netsnmp_mirror_routes_hop(routes, path, n, &type)); n++)
        if (hop->gateway_family == path->family ||
            (hop->gateway_family && netsnmp_mirror_full_detail))
            add_router(path, hop, known->lifetimes);
}

/* Stock sees a nexthop object's gateway only in compatibility mode. */
static int
nexthops_inline(void)
{
    int             fd = open("/proc/sys/net/ipv4/nexthop_compat_mode",
                              O_RDONLY | O_CLOEXEC);
    char            mode = '1';

    if (fd >= 0 && read(fd, &mode, 1) != 1)
        mode = '1';
    if (fd >= 0)
        close(fd);
    return mode != '0';
}

static void
gather(void)
{
    netsnmp_btree  *fresh =
        netsnmp_btree_create(sizeof(router), offsetof(router, link_key) + 4);
    background      known = { NULL, nexthops_inline() };
    uint64_t        began, ended;
    int             protocol = -1;

    if (!fresh)
        return;
    each_default_route(NETSNMP_MIRROR_IPV6, note_protocol, &protocol);
    if (protocol >= 0)
        known.lifetimes = netsnmp_mirror_list(&lifetimes, protocol);

    began = netsnmp_mirror_now();
    netsnmp_btree_free(routers);
    routers = fresh;
    each_default_route(NETSNMP_MIRROR_IPV4, add_route, &known);
    each_default_route(NETSNMP_MIRROR_IPV6, add_route, &known);
    ended = netsnmp_mirror_now();
    /* However many VRFs there are, gathering takes a tenth of a walk. */
    good_until = ended + SNMP_MAX(MIN_ROWS_AGE, 10 * (ended - began));
}

static const void *
seek(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    netsnmp_btree_cursor cursor;
    const router   *row;
    router          key;
    size_t          link_at;

    if (netsnmp_mirror_now() > good_until)
        gather();
    if (!routers)
        return NULL;

    memset(&key, 0, sizeof(key));
    if (netsnmp_mirror_inet_key(from, 0, &key.family, key.address)) {
        link_at = 2 + NETSNMP_MIRROR_ADDRESS_SIZE(key.family);
        if (netsnmp_mirror_full_detail && from->length > link_at)
            netsnmp_mirror_put32(key.link_key, from->id[link_at]);
    }
    for (row = netsnmp_btree_seek(routers, &key, &cursor); row;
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
get_column(const void *row, oid column, netsnmp_variable_list *var)
{
    const router   *gateway = row;

    if (column == COLUMN_PREFERENCE)
        return netsnmp_mirror_set_integer(var, PREFERENCE_MEDIUM);
    if (gateway->lifetime == UNKNOWN_LIFETIME)
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, gateway->lifetime);
}

void
netsnmp_mirror_serve_default_router_table(void)
{
    static const oid entry[] = { SNMP_OID_MIB2, 4, 37, 1 };
    static const netsnmp_mirror_table table = {
        .name = "ipDefaultRouterTable",
        .entry = entry,
        .entry_length = OID_LENGTH(entry),
        .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_LIFETIME, COLUMN_PREFERENCE),
        .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
        .seek = seek,
        .get_column = get_column
    };

    netsnmp_mirror_serve(&table);
}
