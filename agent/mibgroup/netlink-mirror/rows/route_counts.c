#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../handler/codec.h"
#include "../mirror.h"
#include "../store/live_routes.h"
#include "route_counts.h"

/* The rows of one prefix.  Mostly there is one, and nothing to compare. */
struct tally {
    const netsnmp_mirror_route_view *view;
    netsnmp_mirror_route_row first;
    size_t          rows;
    int             failed;
};

static netsnmp_mirror_route_count *counts;
static uint64_t *digests;
static size_t   digest_room;

static void
digest_row(struct tally *tally, size_t n, const netsnmp_mirror_route_row *row)
{
    netsnmp_mirror_index index;

    if (n >= digest_room) {
        uint64_t       *more = realloc(digests, 2 * (n + 8) * sizeof(*more));

        if (!more) {
            tally->failed = 1;
            return;
        }
        digests = more;
        digest_room = 2 * (n + 8);
    }
    index.length = 0;
    tally->view->make_index(row, &index);
    digests[n] = netsnmp_mirror_digest(0, index.id, index.length * sizeof(oid));
}

static void
add_route(struct tally *tally, const netsnmp_mirror_route_cursor *route)
{
    netsnmp_mirror_route_row later;
    unsigned        n = 0;
    int             shown;

    while ((shown = netsnmp_mirror_route_row_at(route, n++, tally->rows ?
                                                &later : &tally->first)) >= 0) {
        if (shown && tally->rows == 1)
            digest_row(tally, 0, &tally->first);
        if (shown && tally->rows)
            digest_row(tally, tally->rows, &later);
        tally->rows += (size_t) shown;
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
close_tally(struct tally *tally)
{
    size_t          rows = tally->rows, i;
    long            distinct = rows != 0;

    tally->rows = 0;
    if (rows < 2 || tally->failed)
        return distinct;
    qsort(digests, rows, sizeof(*digests), compare_digests);
    for (i = 1; i < rows; i++)
        distinct += digests[i] != digests[i - 1];
    return distinct;
}

static int
same_prefix(const netsnmp_mirror_place *one, const netsnmp_mirror_place *other)
{
    return netsnmp_mirror_compare_prefixes(one, other) == 0;
}

static void
add_lanes(struct tally *tally, int shelf, netsnmp_mirror_place place,
          uint32_t first, uint32_t last)
{
    netsnmp_mirror_route_cursor route;
    int             more;

    place.lane = first;
    for (more = netsnmp_mirror_routes_seek(netsnmp_mirror_live_routes(), shelf,
                                           &place, &route);
         more && same_prefix(&route.place, &place) && route.place.lane <= last;
         more = netsnmp_mirror_routes_next(&route))
        add_route(tally, &route);
}

/* Counts the rows that a route at this place could share an index with. */
static void
count_change(netsnmp_mirror_route_count *count, const netsnmp_mirror_place *place,
             int sign)
{
    struct tally    tally = { .view = count->view };
    int             shelf;

    for (shelf = 0; shelf < NETSNMP_MIRROR_SHELVES; shelf++) {
        if (!netsnmp_mirror_shelf_shown(place->family, shelf))
            continue;
        if (place->lane && count->view->lanes_in_order) {
            add_lanes(&tally, shelf, *place, 0, 0);
            add_lanes(&tally, shelf, *place, place->lane, place->lane);
        } else {
            add_lanes(&tally, shelf, *place, 0, UINT32_MAX);
        }
        count->rows += sign * close_tally(&tally);
    }
    count->known = !tally.failed;
}

static void
route_changing(const netsnmp_mirror_place *place, int sign)
{
    netsnmp_mirror_route_count *count;

    for (count = counts; count; count = count->next) {
        if (!place)
            count->known = 0;
        else if (count->known && place->family <= count->view->last_family)
            count_change(count, place, sign);
    }
}

static void
forget_counts(void)
{
    route_changing(NULL, 0);
}

static long
count_shelf(struct tally *tally, int family, int shelf)
{
    netsnmp_mirror_place prefix = { .family = (uint8_t) family };
    netsnmp_mirror_route_cursor route;
    long            rows = 0;
    int             more;

    for (more = netsnmp_mirror_routes_seek(netsnmp_mirror_live_routes(), shelf,
                                           &prefix, &route);
         more; more = netsnmp_mirror_routes_next(&route)) {
        if (!same_prefix(&route.place, &prefix))
            rows += close_tally(tally);
        prefix = route.place;
        add_route(tally, &route);
    }
    return rows + close_tally(tally);
}

static void
count_all(netsnmp_mirror_route_count *count)
{
    struct tally    tally = { .view = count->view };
    int             family, shelf;

    count->rows = 0;
    for (family = NETSNMP_MIRROR_IPV4; family <= count->view->last_family; family++)
        for (shelf = 0; shelf < NETSNMP_MIRROR_SHELVES; shelf++)
            if (netsnmp_mirror_shelf_shown(family, shelf))
                count->rows += count_shelf(&tally, family, shelf);
    count->known = !tally.failed;
}

int
netsnmp_mirror_get_route_count(netsnmp_mirror_route_count *count,
                               netsnmp_variable_list *var)
{
    if (!count->listed) {
        count->listed = 1;
        count->next = counts;
        counts = count;
        netsnmp_mirror_live_routes_observe(route_changing);
        netsnmp_mirror_on_refresh(forget_counts);
    }
    if (!count->known)
        count_all(count);
    if (!count->known)
        return SNMP_ERR_GENERR;
    return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, (uint64_t) count->rows);
}
