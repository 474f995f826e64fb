#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "netns.h"

/* Long enough for the deletions that do get announced to follow their cause. */
#define SETTLING_TIME NETSNMP_MIRROR_MS(50)
#define PURGE_STEP 256
#define REFRESH_DELAY NETSNMP_MIRROR_MS(500)
#define WORTH_TRIMMING 1000

netsnmp_mirror_objects *
netsnmp_mirror_objects_of(netsnmp_mirror_netns *netns, int store)
{
    if (store == NETSNMP_MIRROR_LINKS)
        return &netns->links;
    if (store == NETSNMP_MIRROR_FDB)
        return &netns->fdb;
    return store == NETSNMP_MIRROR_ADDRESSES ? &netns->addresses : &netns->neighbours;
}

const netsnmp_mirror_link *
netsnmp_mirror_link_at(const netsnmp_mirror_netns *netns, uint32_t if_index)
{
    return netsnmp_mirror_find(&netns->links, NETSNMP_MIRROR_KEY32(if_index));
}

uint32_t
netsnmp_mirror_kernel_index(const netsnmp_mirror_netns *netns, uint32_t if_index)
{
    const netsnmp_mirror_link *link;
    uint32_t        unused = INT32_MAX;

    if (!netns->stable || !if_index)
        return if_index;
    link = netsnmp_mirror_link_at(netns, if_index);
    while (!link && netsnmp_mirror_if_index(netns->stable, unused))
        unused--;
    return link ? link->kernel_index : unused;
}

uint32_t
netsnmp_mirror_stamp(const netsnmp_mirror_netns *netns, int store)
{
    uint32_t        uptime =
        netns->syncs[store].loaded ? (uint32_t) netsnmp_get_agent_uptime() : 0;

    return uptime ? uptime : netns->syncs[store].loaded != 0;
}

void
netsnmp_mirror_submit(netsnmp_mirror_netns *netns, netsnmp_mirror_job *job)
{
    int             rc;

    job->place = netns->place;
    job->stable = netns->stable;
    job->count = &netns->pending_jobs;
    netns->pending_jobs++;
    rc = netsnmp_mirror_workers_submit(netns->loop->workers, job);
    if (rc < 0)
        netsnmp_mirror_complain(netns, &netns->thread_limiter, "cannot start", "its thread", -rc);
}

void
netsnmp_mirror_discard(netsnmp_mirror_netns *netns, size_t records,
                       void (*release)(void *), void *garbage)
{
    if (records > WORTH_TRIMMING)
        netsnmp_mirror_workers_discard(netns->loop->workers, release, garbage);
    else if (release)
        release(garbage);
}

/*
 * Routes that leave with no event
 */

static void
plan_settling(netsnmp_mirror_netns *netns)
{
    if (!netns->settle_timer.due && netsnmp_mirror_routes_unsettled(netns->routes))
        netsnmp_mirror_timer_set(netns->loop, &netns->settle_timer, SETTLING_TIME);
}

static void
purge(void *context)
{
    netsnmp_mirror_netns *netns = context;
    uint64_t        deadline = netsnmp_mirror_now() + NETSNMP_MIRROR_SLICE;

    while (netsnmp_mirror_routes_purge(netns->routes, PURGE_STEP)) {
        if (netsnmp_mirror_now() >= deadline) {
            netsnmp_mirror_timer_set(netns->loop, &netns->purge_timer, 0);
            return;
        }
    }
}

static void
settle(void *context)
{
    netsnmp_mirror_netns *netns = context;
    netsnmp_mirror_sync *sync = &netns->syncs[NETSNMP_MIRROR_ROUTES];

    /* The events that would clear a suspect are held back during a merge. */
    if (sync->merging) {
        plan_settling(netns);
        return;
    }
    /* A route that needs a lost address may still be in a dump, or in its channel. */
    if (netsnmp_mirror_sync_is_reloading(sync) ||
        !netsnmp_mirror_catch_up_on(netns, NETSNMP_MIRROR_ROUTES))
        plan_settling(netns);
    else if (netsnmp_mirror_routes_settle(netns->routes))
        netsnmp_mirror_sync_want(sync, NETSNMP_MIRROR_UNANNOUNCED);
    purge(netns);
}

static void
lose_ipv4_address(netsnmp_mirror_netns *netns, const netsnmp_mirror_address *address)
{
    netsnmp_mirror_sync *sync = &netns->syncs[NETSNMP_MIRROR_ROUTES];
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_address *other =
        netsnmp_mirror_first_on(&netns->addresses, address->if_index, &cursor);
    int             last = !other || other->if_index != address->if_index ||
        other->family != NETSNMP_MIRROR_IPV4;

    if (!sync->status.followed)
        return;
    if (netsnmp_mirror_routes_lose_address(netns->routes, address, last) < 0)
        netsnmp_mirror_sync_want(sync, NETSNMP_MIRROR_UNANNOUNCED);
    plan_settling(netns);
}

/*
 * Followers
 */

static void
routes_changing(void *context, const netsnmp_mirror_route_key *key, int sign)
{
    netsnmp_mirror_follower *follower = ((netsnmp_mirror_netns *) context)->followers;

    for (; follower; follower = follower->next)
        if (follower->type->routes_changing)
            follower->type->routes_changing(follower, key, sign);
}

static void
object_changed(void *context, const void *before, void *after)
{
    netsnmp_mirror_sync *sync = context;
    netsnmp_mirror_netns *netns = sync->netns;
    netsnmp_mirror_follower *follower;

    if (sync->repairing)
        netsnmp_mirror_object_repaired(sync, before, after);
    if (sync->store == NETSNMP_MIRROR_NEIGHBOURS)
        return;
    if (sync->store == NETSNMP_MIRROR_LINKS && after)
        ((netsnmp_mirror_link *) after)->hidden = (uint8_t) netns->settings->hides(after);
    /* The dump of forwarding entries goes link by link, and resumes by count. */
    if (sync->store == NETSNMP_MIRROR_LINKS && !(before && after))
        netns->syncs[NETSNMP_MIRROR_FDB].disturbed = 1;
    if (sync->store == NETSNMP_MIRROR_ADDRESSES && !after &&
        ((const netsnmp_mirror_address *) before)->family == NETSNMP_MIRROR_IPV4)
        lose_ipv4_address(netns, before);

    for (follower = netns->followers; follower; follower = follower->next) {
        netsnmp_mirror_watcher *watcher =
            sync->store == NETSNMP_MIRROR_LINKS ? follower->type->link_changed :
            sync->store == NETSNMP_MIRROR_FDB ? follower->type->fdb_changed :
            follower->type->address_changed;

        if (watcher)
            watcher(follower, before, after);
    }
}

#define MEMBER(follower, described) ((void *) ((char *) (follower) + (described).offset))
#define EACH_OF(list, i) for ((i) = 0; (i) < sizeof(list) / sizeof((list)[0]) && (list)[i].offset; (i)++)

/* Returns 0 when out of memory. */
static int
make_members(netsnmp_mirror_follower *follower)
{
    const netsnmp_mirror_follower_type *type = follower->type;
    size_t          i;

    EACH_OF(type->timers, i)
        *(netsnmp_mirror_timer *) MEMBER(follower, type->timers[i]) =
            NETSNMP_MIRROR_TIMER(type->timers[i].expired, follower);
    EACH_OF(type->trees, i) {
        netsnmp_btree **tree = MEMBER(follower, type->trees[i]);

        *tree = netsnmp_btree_create(type->trees[i].record_size, type->trees[i].key_size);
        if (!*tree)
            return 0;
    }
    return 1;
}

static void
free_follower(netsnmp_mirror_follower *follower, int was_opened)
{
    const netsnmp_mirror_follower_type *type = follower->type;
    size_t          i;

    if (was_opened && type->close)
        type->close(follower);
    EACH_OF(type->timers, i)
        netsnmp_mirror_timer_cancel(follower->netns->loop, MEMBER(follower, type->timers[i]));
    EACH_OF(type->trees, i)
        netsnmp_btree_free(*(netsnmp_btree **) MEMBER(follower, type->trees[i]));
    free(follower);
}

void           *
netsnmp_mirror_follower_of(const netsnmp_mirror_netns *netns,
                           const netsnmp_mirror_follower_type *type, const void *subject)
{
    netsnmp_mirror_follower *follower = netns->followers;

    while (follower && (follower->type != type || follower->subject != subject))
        follower = follower->next;
    return follower;
}

void           *
netsnmp_mirror_follow(netsnmp_mirror_netns *netns,
                      const netsnmp_mirror_follower_type *type, const void *subject)
{
    netsnmp_mirror_follower *follower = netsnmp_mirror_follower_of(netns, type, subject);
    netsnmp_mirror_follower **end;
    int             has_members;

    if (follower)
        return follower;
    follower = calloc(1, type->size);
    if (!follower)
        return NULL;
    follower->type = type;
    follower->subject = subject;
    follower->netns = netns;
    has_members = make_members(follower);
    if (!has_members || (type->open && type->open(follower) < 0)) {
        free_follower(follower, has_members);
        return NULL;
    }
    /* After those that it has just made itself depend on. */
    for (end = &netns->followers; *end; end = &(*end)->next)
        continue;
    *end = follower;
    if (type->refresh)
        type->refresh(follower);
    return follower;
}

void
netsnmp_mirror_replay_links(void *follower)
{
    const netsnmp_mirror_follower *self = follower;

    netsnmp_mirror_replay(&self->netns->links, self->type->link_changed, follower);
}

void
netsnmp_mirror_replay_addresses(void *follower)
{
    const netsnmp_mirror_follower *self = follower;

    netsnmp_mirror_replay(&self->netns->addresses, self->type->address_changed, follower);
}

int
netsnmp_mirror_include(void *follower, netsnmp_btree *set, const void *key, int is_member)
{
    int             created;

    if (!is_member)
        return netsnmp_btree_remove(set, key);
    if (!netsnmp_btree_insert(set, key, &created))
        netsnmp_mirror_out_of_memory(((netsnmp_mirror_follower *) follower)->netns);
    return created;
}

static void
apply_filters(void *netns, const void *before, void *link)
{
    (void) before;
    ((netsnmp_mirror_link *) link)->hidden =
        (uint8_t) ((netsnmp_mirror_netns *) netns)->settings->hides(link);
}

void
netsnmp_mirror_refresh(netsnmp_mirror_netns *netns)
{
    netsnmp_mirror_sync *routes = &netns->syncs[NETSNMP_MIRROR_ROUTES];
    netsnmp_mirror_follower *follower;

    if ((routes->loaded || routes->dump) &&
        routes->all_tables != NETSNMP_MIRROR_SHOWS(netns->settings, ALL_TABLES))
        netsnmp_mirror_sync_want(routes, NETSNMP_MIRROR_UNANNOUNCED);
    netsnmp_mirror_replay(&netns->links, apply_filters, netns);
    for (follower = netns->followers; follower; follower = follower->next)
        if (follower->type->refresh)
            follower->type->refresh(follower);
}

static void
refresh_again(void *netns)
{
    netsnmp_mirror_refresh(netns);
}

void
netsnmp_mirror_out_of_memory(netsnmp_mirror_netns *netns)
{
    if (!netns->refresh_timer.due)
        netsnmp_mirror_complain(netns, &netns->memory_limiter, "cannot update", "the tables",
                                ENOMEM);
    netsnmp_mirror_timer_set(netns->loop, &netns->refresh_timer, REFRESH_DELAY);
}

/*
 * The stores
 */

int
netsnmp_mirror_apply(netsnmp_mirror_netns *netns, const netsnmp_mirror_event *event)
{
    const void     *record = NETSNMP_MIRROR_RECORD(event);
    const netsnmp_mirror_link_news *news = record;
    netsnmp_mirror_link renumbered;
    netsnmp_mirror_objects *objects;
    int             rc = 0;

    netns->syncs[event->store].status.events++;
    if (event->store == NETSNMP_MIRROR_ROUTES) {
        rc = netsnmp_mirror_routes_apply(netns->routes, event);
        plan_settling(netns);
        return rc < 0 ? -1 : 0;
    }
    if (netns->stable && event->store == NETSNMP_MIRROR_LINKS) {
        renumbered = news->link;
        record = &renumbered;
        rc = netns->stable->take_link(netns->stable, &renumbered,
                                      event->flags & NETSNMP_MIRROR_REMOVED);
        if (rc <= 0)
            return rc;
    }
    objects = netsnmp_mirror_objects_of(netns, event->store);
    objects->stamp = netsnmp_mirror_stamp(netns, event->store);
    if (event->store == NETSNMP_MIRROR_LINKS && news->has_counters)
        netns->announced_counters = &news->counters;
    if (event->flags & NETSNMP_MIRROR_REMOVED)
        netsnmp_mirror_remove(objects, record);
    else
        rc = netsnmp_mirror_put(objects, record);
    netns->announced_counters = NULL;
    return rc < 0 ? rc : 0;
}

netsnmp_mirror_routes *
netsnmp_mirror_swap_routes(netsnmp_mirror_netns *netns, netsnmp_mirror_routes *routes)
{
    netsnmp_mirror_routes *old = netns->routes;

    netns->routes = routes;
    routes->observer = routes_changing;
    routes->context = netns;
    routes_changing(netns, NULL, 0);
    plan_settling(netns);
    return old;
}

netsnmp_mirror_netns *
netsnmp_mirror_netns_new(netsnmp_mirror_loop *loop,
                         const netsnmp_mirror_settings *settings)
{
    netsnmp_mirror_netns *netns = calloc(1, sizeof(*netns));
    netsnmp_mirror_routes *routes;
    int             store, rc = 0;

    if (!netns)
        return NULL;
    netns->loop = loop;
    netns->settings = settings;
    netns->settle_timer = NETSNMP_MIRROR_TIMER(settle, netns);
    netns->purge_timer = NETSNMP_MIRROR_TIMER(purge, netns);
    netns->refresh_timer = NETSNMP_MIRROR_TIMER(refresh_again, netns);
    for (store = 0; store < NETSNMP_MIRROR_STORES; store++) {
        netsnmp_mirror_sync_open(netns, store);
        if (store != NETSNMP_MIRROR_ROUTES)
            rc |= netsnmp_mirror_objects_open(netsnmp_mirror_objects_of(netns, store),
                                              store, object_changed,
                                              &netns->syncs[store]);
    }
    if (rc == 0 && (routes = netsnmp_mirror_routes_new()) != NULL) {
        netsnmp_mirror_swap_routes(netns, routes);
        return netns;
    }
    netsnmp_mirror_netns_free(netns);
    return NULL;
}

void
netsnmp_mirror_netns_free(netsnmp_mirror_netns *netns)
{
    netsnmp_mirror_follower *follower;
    int             store;

    if (!netns)
        return;
    netsnmp_mirror_pump_close(netns);
    while ((follower = netns->followers) != NULL) {
        netns->followers = follower->next;
        free_follower(follower, 1);
    }
    for (store = 0; store < NETSNMP_MIRROR_STORES; store++) {
        netsnmp_mirror_sync_close(&netns->syncs[store]);
        if (store != NETSNMP_MIRROR_ROUTES)
            netsnmp_mirror_objects_close(netsnmp_mirror_objects_of(netns, store));
    }
    netsnmp_mirror_routes_free(netns->routes);
    netsnmp_mirror_timer_cancel(netns->loop, &netns->settle_timer);
    netsnmp_mirror_timer_cancel(netns->loop, &netns->purge_timer);
    netsnmp_mirror_timer_cancel(netns->loop, &netns->refresh_timer);
    netsnmp_mirror_progress(netns);
    free(netns);
}
