#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include "route_rows.h"

#define PREFIX_SIZE offsetof(netsnmp_mirror_route_key, family)
/* Routes that come and go split gaps without end. */
#define MOST_GAPS 65536

/* Gaps do not overlap, and are sorted by their ends. */
typedef struct gap {
    uint8_t         family, tree;
    uint8_t         before[PREFIX_SIZE], after[PREFIX_SIZE];
} gap;

typedef struct route_gaps {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *gaps;
} route_gaps;

static gap
gap_at(int tree, const netsnmp_mirror_route_key *key)
{
    gap             made = { .family = key->family, .tree = (uint8_t) tree };

    memcpy(made.after, key, PREFIX_SIZE);
    memcpy(made.before, key, PREFIX_SIZE);
    return made;
}

/* One that shares a prefix with the other, or holds the one that the other stands at. */
static gap     *
overlapping(const route_gaps *self, const gap *other)
{
    netsnmp_btree_cursor cursor;
    gap             from = *other, *found;

    memcpy(from.before, other->after, PREFIX_SIZE);
    found = self ? netsnmp_btree_seek(self->gaps, &from, &cursor) : NULL;
    if (found && memcmp(found, &from, offsetof(gap, after)) == 0)
        found = netsnmp_btree_next(&cursor);
    return found && found->family == other->family && found->tree == other->tree &&
        memcmp(found->after, other->before, PREFIX_SIZE) < 0 ? found : NULL;
}

static void
forget(void *follower)
{
    netsnmp_btree_clear(((route_gaps *) follower)->gaps);
}

/* Without memory it is only not noted. */
static void
add(route_gaps *self, const gap *made)
{
    if (netsnmp_btree_size(self->gaps) >= MOST_GAPS)
        forget(self);
    netsnmp_btree_put(self->gaps, made);
}

static int
makes_a_row(const netsnmp_mirror_netns *netns, const netsnmp_mirror_route_key *key)
{
    netsnmp_mirror_route_cursor route;
    netsnmp_mirror_route_row row;
    int             more, shown = 0;
    unsigned        n;

    for (more = netsnmp_mirror_first_with_prefix(netns->routes, key, key->link, &route);
         more && shown <= 0 && (!key->link || route.key.link == key->link);
         more = netsnmp_mirror_next_with_prefix(&route))
        for (n = 0; (shown = netsnmp_mirror_route_row_at(netns, &route, n, &row)) == 0; n++)
            continue;
    return shown > 0;
}

static void
routes_changing(void *follower, const netsnmp_mirror_route_key *key, int sign)
{
    route_gaps     *self = follower;
    gap             first, *second;

    if (!key)
        forget(self);
    if (!key || sign < 0)
        return;
    first = gap_at(netsnmp_mirror_tree_of_table(key->table) == NETSNMP_MIRROR_MAIN_TABLE ?
                   NETSNMP_MIRROR_MAIN_TABLE : NETSNMP_MIRROR_OTHER_TABLES, key);
    second = overlapping(self, &first);
    if (!second || !makes_a_row(self->follower.netns, key))
        return;
    memcpy(first.after, second->after, PREFIX_SIZE);
    memcpy(second->after, key, PREFIX_SIZE);
    add(self, &first);
}

static const netsnmp_mirror_follower_type gaps_type = {
    .size = sizeof(route_gaps),
    .trees = { { offsetof(route_gaps, gaps), sizeof(gap), offsetof(gap, after) } },
    .refresh = forget,
    .link_changed = netsnmp_mirror_refresh_if_routes_crossed,
    .routes_changing = routes_changing
};

void
netsnmp_mirror_note_gap(netsnmp_mirror_netns *netns, int tree,
                        const netsnmp_mirror_route_key *after,
                        const netsnmp_mirror_route_key *before)
{
    route_gaps     *self = netsnmp_mirror_follow(netns, &gaps_type, NULL);
    gap             made = gap_at(tree, after), *found;

    if (before)
        memcpy(made.before, before, PREFIX_SIZE);
    else
        memset(made.before, UINT8_MAX, PREFIX_SIZE);
    if (!self || memcmp(made.after, made.before, PREFIX_SIZE) >= 0)
        return;
    while ((found = overlapping(self, &made)) != NULL) {
        const gap       other = *found;

        if (memcmp(other.after, made.after, PREFIX_SIZE) < 0)
            memcpy(made.after, other.after, PREFIX_SIZE);
        if (memcmp(other.before, made.before, PREFIX_SIZE) > 0)
            memcpy(made.before, other.before, PREFIX_SIZE);
        netsnmp_btree_remove(self->gaps, &other);
    }
    add(self, &made);
}

int
netsnmp_mirror_skip_gap(const netsnmp_mirror_netns *netns, netsnmp_mirror_route_cursor *route)
{
    const gap       here = gap_at(route->tree, &route->key);
    const gap      *found = overlapping(netsnmp_mirror_follower_of(netns, &gaps_type, NULL), &here);
    netsnmp_mirror_route_key end = { .family = route->key.family };

    if (!found)
        return netsnmp_mirror_routes_next(route);
    memcpy(&end, found->before, PREFIX_SIZE);
    return netsnmp_mirror_routes_seek(netns->routes, route->tree, &end, route);
}
