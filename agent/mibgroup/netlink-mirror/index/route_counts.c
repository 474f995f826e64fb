/* Rows can share an index only within one prefix of one table. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../base/hash.h"
#include "../request/values.h"
#include "if_kept.h"
#include "route_rows.h"

#define COUNT_STEP 256

/* Its subject is the view. */
typedef struct route_count {
    netsnmp_mirror_follower follower;
    enum { UNKNOWN, COUNTING, KNOWN } state;
    long            rows;
    long            last_known;
    int             has_been_known;
    netsnmp_mirror_route_cursor next;   /* while counting: a tree and a prefix */
    netsnmp_mirror_timer timer;

    /* The rows of one prefix.  Mostly there is one, and nothing to compare. */
    size_t          tallied;
    netsnmp_mirror_route_row first;
    netsnmp_mirror_array digests;
} route_count;

static void
digest_row(route_count *self, const netsnmp_mirror_route_row *row)
{
    const netsnmp_mirror_route_view *view = self->follower.subject;
    netsnmp_mirror_index index;
    uint32_t        ids[MAX_OID_LEN];
    uint64_t       *digest = netsnmp_mirror_array_add(&self->digests, sizeof(*digest));
    size_t          i;

    index.length = 0;
    view->make_index(row, &index);
    for (i = 0; i < index.length; i++)
        ids[i] = (uint32_t) index.id[i];
    if (digest)
        *digest = netsnmp_mirror_hash(0, ids, index.length * sizeof(ids[0]));
    else
        self->state = UNKNOWN;
}

static void
tally(route_count *self, const netsnmp_mirror_route_cursor *route)
{
    netsnmp_mirror_route_row later;
    unsigned        n = 0;
    int             shown;

    while ((shown = netsnmp_mirror_route_row_at(self->follower.netns, route, n++,
                                                self->tallied ? &later : &self->first)) >= 0) {
        if (shown && self->tallied == 1)
            digest_row(self, &self->first);
        if (shown && self->tallied)
            digest_row(self, &later);
        self->tallied += (size_t) shown;
    }
}

static int
compare_digests(const void *one, const void *other)
{
    uint64_t        a = *(const uint64_t *) one, b = *(const uint64_t *) other;

    return (a > b) - (a < b);
}

/* The number of distinct indexes; the tally is then ready for another prefix. */
static long
close_tally(route_count *self)
{
    const uint64_t *digests = self->digests.records;
    long            distinct = self->tallied != 0;
    size_t          i;

    netsnmp_mirror_array_sort(&self->digests, sizeof(*digests), compare_digests);
    for (i = 1; i < self->digests.count; i++)
        distinct += digests[i] != digests[i - 1];
    self->tallied = self->digests.count = 0;
    return distinct;
}

static void
tally_links(route_count *self, const netsnmp_mirror_route_key *key, uint32_t first,
            uint32_t last)
{
    netsnmp_mirror_route_cursor route;
    int             more;

    for (more = netsnmp_mirror_first_with_prefix(self->follower.netns->routes, key, first,
                                                 &route);
         more && route.key.link <= last; more = netsnmp_mirror_next_with_prefix(&route))
        tally(self, &route);
}

static int
is_counted(const route_count *self, const netsnmp_mirror_route_key *key)
{
    const netsnmp_mirror_route_view *view = self->follower.subject;
    const netsnmp_mirror_route_key *next = &self->next.key;
    int             tree = netsnmp_mirror_tree_of_table(key->table);

    if (self->state == UNKNOWN || key->family > view->last_family ||
        (tree != NETSNMP_MIRROR_MAIN_TABLE &&
         !netsnmp_mirror_shows_other_tables(self->follower.netns, view, key->family)))
        return 0;
    if (self->state == KNOWN)
        return 1;
    if (key->family != next->family)
        return key->family < next->family;
    if (tree != self->next.tree)
        return tree < self->next.tree;
    if (tree != NETSNMP_MIRROR_MAIN_TABLE && key->table != next->table)
        return key->table < next->table;
    return netsnmp_mirror_compare_prefixes(key, next) < 0;
}

/* Counts the rows that a route with this key could share an index with. */
static void
routes_changing(void *follower, const netsnmp_mirror_route_key *key, int sign)
{
    route_count    *self = follower;
    const netsnmp_mirror_route_view *view = self->follower.subject;

    if (!key)
        self->state = UNKNOWN;
    if (!key || !is_counted(self, key))
        return;
    if (key->link && view->by_link) {
        tally_links(self, key, 0, 0);
        tally_links(self, key, key->link, key->link);
    } else {
        tally_links(self, key, 0, UINT32_MAX);
    }
    self->rows += sign * close_tally(self);
}

static void
next_tree(route_count *self)
{
    const netsnmp_mirror_route_view *view = self->follower.subject;
    uint8_t         family = self->next.key.family;
    int             others = self->next.tree == NETSNMP_MIRROR_MAIN_TABLE &&
        netsnmp_mirror_shows_other_tables(self->follower.netns, view, family);

    memset(&self->next, 0, sizeof(self->next));
    self->next.key.family = others ? family : family + 1;
    self->next.tree = others ? NETSNMP_MIRROR_BY_TABLE : NETSNMP_MIRROR_MAIN_TABLE;
    if (self->next.key.family > view->last_family && self->state == COUNTING)
        self->state = KNOWN;
}

static void
count_some(route_count *self)
{
    netsnmp_mirror_route_cursor *at = &self->next;
    int             step, more;

    at->key.link = at->key.position = 0;
    more = netsnmp_mirror_routes_seek(self->follower.netns->routes, at->tree, &at->key, at);
    for (step = 0; more && step < COUNT_STEP; step++) {
        netsnmp_mirror_route_key prefix = at->key;

        do {
            tally(self, at);
            more = netsnmp_mirror_routes_next(at);
        } while (more && netsnmp_mirror_same_prefix_and_table(&at->key, &prefix));
        self->rows += close_tally(self);
    }
    if (!more)
        next_tree(self);
}

static void
count_slice(void *follower)
{
    route_count    *self = follower;
    uint64_t        deadline = netsnmp_mirror_now() + NETSNMP_MIRROR_SLICE;

    while (self->state == COUNTING && netsnmp_mirror_now() < deadline)
        count_some(self);
    if (self->state == COUNTING)
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->timer, 0);
    else
        netsnmp_mirror_progress(self->follower.netns);
}

static void
close_count(void *follower)
{
    free(((route_count *) follower)->digests.records);
}

static void
forget(void *follower)
{
    routes_changing(follower, NULL, 0);
}

static int
may_have_routes(const netsnmp_mirror_routes *routes, uint32_t if_index)
{
    static const int ways[] = {
        NETSNMP_MIRROR_ON_SOLE_LINK, NETSNMP_MIRROR_ON_IPV4_LINK, NETSNMP_MIRROR_ON_IPV6_LINK,
        NETSNMP_MIRROR_ON_CARRIER
    };
    size_t          i;

    for (i = 0; i < sizeof(ways) / sizeof(ways[0]); i++)
        if (netsnmp_mirror_paths_depend(&routes->paths, ways[i], if_index))
            return 1;
    /* Routes that await a purge depend on nothing, but still have rows. */
    return netsnmp_mirror_routes_unsettled(routes);
}

void
netsnmp_mirror_refresh_if_routes_crossed(void *follower, const void *old, void *new)
{
    const netsnmp_mirror_follower *self = follower;
    const netsnmp_mirror_link *before = old, *after = new;

    if (self->netns->settings->excludes_links &&
        netsnmp_mirror_is_kept(before) != netsnmp_mirror_is_kept(after) &&
        may_have_routes(self->netns->routes, after ? after->if_index : before->if_index))
        self->type->refresh(follower);
}

static const netsnmp_mirror_follower_type count_type = {
    .size = sizeof(route_count),
    .timers = { { offsetof(route_count, timer), count_slice } },
    .close = close_count,
    .refresh = forget,
    .link_changed = netsnmp_mirror_refresh_if_routes_crossed,
    .routes_changing = routes_changing
};

int
netsnmp_mirror_get_route_count(netsnmp_mirror_query *query, const netsnmp_mirror_route_view *view,
                               netsnmp_variable_list *var)
{
    route_count    *self = netsnmp_mirror_follow(query->netns, &count_type, view);

    if (!self)
        return SNMP_ERR_GENERR;
    if (self->state == UNKNOWN) {
        self->state = COUNTING;
        self->rows = 0;
        memset(&self->next, 0, sizeof(self->next));
        self->next.key.family = NETSNMP_MIRROR_IPV4;
        count_slice(self);
    }
    self->has_been_known |= self->state == KNOWN;
    if (self->state == KNOWN)
        self->last_known = self->rows;
    else if (self->state == COUNTING)
        netsnmp_mirror_wait_for_load(query);
    return self->state == UNKNOWN || !self->has_been_known ? SNMP_ERR_GENERR :
        netsnmp_mirror_set_gauge(var, (uint64_t) self->last_known);
}
