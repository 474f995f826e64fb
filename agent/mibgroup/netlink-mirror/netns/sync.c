/*
 * A first load, a resync and an audit are one thing: a worker dumps the store,
 * the events of that time are replayed on the dump, and the result is merged.
 * An audit expects no difference, and counts each as a repair.
 *
 * A dump begins and ends only when its channel has run empty.  After an overrun
 * the kernel drops events until then, and an old event, replayed without those
 * lost after it, would undo them.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "../base/reader.h"
#include "netns.h"

#define MAX_EVENT_BYTES ((size_t) 64 * 1024 * 1024)
/* These keep a host that never calms down from spending a core on dumps. */
#define LONGEST_PAUSE NETSNMP_MIRROR_MS(500)
#define RETRY_PAUSE NETSNMP_MIRROR_MS(500)
#define SHORTEST_AUDIT_PERIOD NETSNMP_MIRROR_SECONDS(3)
/* 0.2% of a core, with room for freeing the dump, which is not timed. */
#define AUDIT_PERIOD_PER_CPU 600
/* A read after this pause begins a new poll, whose audits may take 1% of a core. */
#define PAUSE_BETWEEN_POLLS NETSNMP_MIRROR_SECONDS(3)
#define POLL_AUDIT_PERIOD_PER_CPU 100
/* It waits for one that took no more CPU than this, for twice that and a margin. */
#define COSTLIEST_AWAITED_AUDIT NETSNMP_MIRROR_MS(300)
#define AUDIT_WAIT_MARGIN NETSNMP_MIRROR_MS(150)
/* With a place: how long a dump serves, and how seldom a costly one is repeated. */
#define FRESH_TIME NETSNMP_MIRROR_SECONDS(1)
#define DUMP_PAUSE_PER_CPU 10
#define SHORTEST_DUMP_PAUSE NETSNMP_MIRROR_MS(50)
#define REFUSAL_TIME NETSNMP_MIRROR_SECONDS(10)

static const char *const reasons[] = {
    [NETSNMP_MIRROR_AUDIT] = "it is being read",
    [NETSNMP_MIRROR_SECOND_AUDIT] = "the last audit was disturbed",
    [NETSNMP_MIRROR_DISTURBED] = "the last dump was disturbed",
    [NETSNMP_MIRROR_UNANNOUNCED] = "the kernel may have made unannounced changes",
    [NETSNMP_MIRROR_EVENTS_LOST] = "events were lost in an overrun",
    [NETSNMP_MIRROR_RETRY] = "the last attempt failed",
    [NETSNMP_MIRROR_FIRST_LOAD] = "first load"
};

static int
is_resync(enum netsnmp_mirror_reason reason)
{
    return reason > NETSNMP_MIRROR_SECOND_AUDIT;
}

int
netsnmp_mirror_sync_is_reloading(const netsnmp_mirror_sync *sync)
{
    return sync->dump && is_resync(sync->reason);
}

static size_t
rows_in(netsnmp_mirror_netns *netns, int store)
{
    if (store != NETSNMP_MIRROR_ROUTES)
        return netsnmp_mirror_count(netsnmp_mirror_objects_of(netns, store));
    return netsnmp_mirror_routes_size(netns->routes, NETSNMP_MIRROR_IPV4) +
        netsnmp_mirror_routes_size(netns->routes, NETSNMP_MIRROR_IPV6);
}

void
netsnmp_mirror_sync_want(netsnmp_mirror_sync *sync, enum netsnmp_mirror_reason reason)
{
    if (reason > sync->wanted)
        sync->wanted = reason;
    netsnmp_mirror_pump_soon(sync->netns, sync->store);
}

/* Only a later read has it tried again. */
static void
fail_in_place(netsnmp_mirror_sync *sync, const char *what, int error)
{
    netsnmp_mirror_complain(sync->netns, &sync->limiter, what,
                            netsnmp_mirror_store_name(sync->store), error);
    sync->error = error;
    sync->wanted = NETSNMP_MIRROR_NO_REASON;
    sync->audit_due = sync->not_before = netsnmp_mirror_now() +
        (error == NETSNMP_MIRROR_TOO_MANY_ROWS ? REFUSAL_TIME : RETRY_PAUSE);
    netsnmp_mirror_progress(sync->netns);
}

static void
fail(netsnmp_mirror_sync *sync, const char *what, int error)
{
    if (sync->netns->place) {
        fail_in_place(sync, what, error);
        return;
    }
    /* Without links the agent falls back, and says why by itself. */
    if (sync->netns->syncs[NETSNMP_MIRROR_LINKS].loaded &&
        sync->wanted != NETSNMP_MIRROR_RETRY)
        netsnmp_mirror_complain(sync->netns, &sync->limiter, what,
                                netsnmp_mirror_store_name(sync->store), error);
    if (sync->wanted != NETSNMP_MIRROR_RETRY)
        sync->not_before = netsnmp_mirror_now() + RETRY_PAUSE;
    sync->error = error;
    netsnmp_mirror_sync_want(sync, NETSNMP_MIRROR_RETRY);
    netsnmp_mirror_progress(sync->netns);
}

void
netsnmp_mirror_sync_event(netsnmp_mirror_sync *sync, const netsnmp_mirror_event *event)
{
    if (event->flags & NETSNMP_MIRROR_HOPS_LOST)
        netsnmp_mirror_limit_reached(sync->netns, NETSNMP_MIRROR_TOO_MANY_HOPS);
    if (sync->dump) {
        void           *kept = sync->meanwhile.count > MAX_EVENT_BYTES ? NULL :
            netsnmp_mirror_array_extend(&sync->meanwhile, 1, event->size);

        if (kept)
            memcpy(kept, event, event->size);
        sync->incomplete |= !kept;
        sync->disturbed |= netsnmp_mirror_disturbs_dump(event);
    }
    if (sync->loaded && netsnmp_mirror_apply(sync->netns, event) < 0)
        fail(sync, "cannot keep", ENOMEM);
}

static void
end_dump(netsnmp_mirror_sync *sync, size_t rows)
{
    netsnmp_mirror_discard(sync->netns, rows, netsnmp_mirror_dump_free, sync->dump);
    free(sync->meanwhile.records);
    netsnmp_btree_free(sync->touched);
    sync->meanwhile = (netsnmp_mirror_array) { 0 };
    sync->replayed = 0;
    sync->dump = NULL;
    sync->touched = NULL;
    sync->merging = sync->repairing = sync->incomplete = sync->abandoned = 0;
    netsnmp_mirror_pump_soon(sync->netns, sync->store);
}

/*
 * Merging
 */

/* Returns 1 while there is more to do. */
static int
replay_one(netsnmp_mirror_sync *sync)
{
    const netsnmp_mirror_event *event;

    if (sync->replayed == sync->meanwhile.count)
        return sync->store == NETSNMP_MIRROR_ROUTES &&
            netsnmp_mirror_routes_purge(sync->dump->contents, 1024);
    event = (void *) ((char *) sync->meanwhile.records + sync->replayed);
    sync->replayed += event->size;
    /* Replaying a replacement is ambiguous where a prefix has several routes. */
    if (netsnmp_mirror_dump_apply(sync->dump, event) < 0 ||
        (sync->touched && event->type == NETSNMP_MIRROR_ROUTE_EVENT &&
         netsnmp_mirror_touch_prefix(sync->touched, NETSNMP_MIRROR_RECORD(event)) < 0))
        sync->incomplete = 1;
    return 1;
}

static void
renumber_some(netsnmp_mirror_sync *sync)
{
    netsnmp_mirror_stable *stable = sync->netns->stable;
    int             rc = stable->take_dump(stable, sync->dump, sync->merge.may_skip);

    sync->renumbering = rc > 0;
    sync->incomplete = rc < 0;
    sync->merge.dump = sync->dump->contents;
}

static int
merge_some(netsnmp_mirror_sync *sync)
{
    netsnmp_mirror_netns *netns = sync->netns;
    netsnmp_mirror_objects *objects = netsnmp_mirror_objects_of(netns, sync->store);

    if (replay_one(sync))
        return 1;
    if (sync->incomplete)
        return 0;
    if (sync->renumbering) {
        renumber_some(sync);
        return 1;
    }
    if (sync->store != NETSNMP_MIRROR_ROUTES) {
        objects->stamp = netsnmp_mirror_stamp(netns, sync->store);
        return netsnmp_mirror_merge_some(objects, &sync->merge);
    }
    /* A resync takes the dump as it is, unless that may lack something. */
    return (!is_resync(sync->reason) ||
            (sync->loaded && (sync->dump->cut_families || sync->dump->lacks_ipv6 ||
                              sync->dump->interrupted))) &&
        netsnmp_mirror_audit_routes(netns->routes, &sync->audit);
}

/* Returns -1 when out of memory.  The old routes are left in the dump, to be freed. */
static int
adopt_routes(netsnmp_mirror_sync *sync)
{
    netsnmp_mirror_routes *dumped = sync->dump->contents;
    const uint64_t *suspect;
    netsnmp_btree_cursor cursor;

    if (!is_resync(sync->reason) && !sync->audit.differences)
        return 0;
    for (suspect = netsnmp_btree_seek(sync->netns->routes->suspects, NULL, &cursor);
         suspect; suspect = netsnmp_btree_next(&cursor))
        if (!netsnmp_btree_insert(dumped->suspects, suspect, NULL))
            return -1;
    sync->dump->contents = netsnmp_mirror_swap_routes(sync->netns, dumped);
    return 0;
}

static void
plan_next(netsnmp_mirror_sync *sync, uint64_t now)
{
    int             inexact = sync->disturbed ||
        (sync->store == NETSNMP_MIRROR_ROUTES && sync->meanwhile.count);
    uint64_t        period = AUDIT_PERIOD_PER_CPU * sync->dump->cpu;

    if (sync->netns->place) {
        period = DUMP_PAUSE_PER_CPU * sync->dump->cpu;
        sync->not_before = now + SNMP_MAX(period, SHORTEST_DUMP_PAUSE);
        sync->audit_due = now + SNMP_MAX(period, FRESH_TIME);
        return;
    }
    sync->not_before = now + SNMP_MIN(now - sync->began, LONGEST_PAUSE);
    sync->last_dump_end = now;
    sync->last_dump_cpu = sync->dump->cpu;
    if (sync->reason == NETSNMP_MIRROR_SECOND_AUDIT)
        sync->audit_due += period;
    else
        sync->audit_due = now + SNMP_MAX(period, SHORTEST_AUDIT_PERIOD);
    sync->audit_reason = NETSNMP_MIRROR_AUDIT;

    if (sync->merge.unproven || sync->audit.unproven) {
        netsnmp_mirror_sync_want(sync, NETSNMP_MIRROR_SECOND_AUDIT);
    } else if (sync->disturbed && sync->dump->passes == 1 && is_resync(sync->reason)) {
        netsnmp_mirror_sync_want(sync, NETSNMP_MIRROR_DISTURBED);
    } else if (inexact && sync->reason > NETSNMP_MIRROR_DISTURBED) {
        /* However large the store, this result is checked soon. */
        sync->audit_due = now + SHORTEST_AUDIT_PERIOD;
        sync->audit_reason = NETSNMP_MIRROR_DISTURBED;
    }
}

static void
finish(netsnmp_mirror_sync *sync, size_t rows_before)
{
    netsnmp_mirror_netns *netns = sync->netns;
    uint64_t        now = netsnmp_mirror_now();
    uint32_t        ms = (uint32_t) ((now - sync->began) / NETSNMP_MIRROR_MS(1));
    size_t          rows = rows_in(netns, sync->store);
    const char     *what = "load";

    if (!is_resync(sync->reason)) {
        what = "audit";
        sync->status.audits++;
    } else if (sync->loaded) {
        what = "resync";
        sync->status.resyncs++;
        sync->status.last_resync = (uint32_t) netsnmp_get_agent_uptime();
        sync->status.last_resync_ms = ms;
    }
    netsnmp_mirror_trace_dump(sync, what, reasons[sync->reason], rows, ms);
    sync->loaded = 1;
    sync->error = 0;
    plan_next(sync, now);
    end_dump(sync, SNMP_MAX(rows, rows_before));
    netsnmp_mirror_progress(netns);
}

static void
merge_slice(netsnmp_mirror_sync *sync)
{
    uint64_t        deadline = netsnmp_mirror_now() + NETSNMP_MIRROR_SLICE;
    uint64_t        cpu = netsnmp_mirror_thread_cpu();
    size_t          rows = rows_in(sync->netns, sync->store);
    int             more;

    while ((more = merge_some(sync)) && netsnmp_mirror_now() < deadline)
        continue;
    /* Building the rows for the first time is no part of an audit's cost. */
    if (sync->loaded)
        sync->dump->cpu += netsnmp_mirror_thread_cpu() - cpu;
    if (more) {
        netsnmp_mirror_timer_set(sync->netns->loop, &sync->timer, 0);
    } else if (sync->incomplete || sync->merge.failed || sync->audit.failed ||
               (sync->store == NETSNMP_MIRROR_ROUTES && adopt_routes(sync) < 0)) {
        end_dump(sync, rows);
        fail(sync, "cannot keep", ENOMEM);
    } else {
        finish(sync, rows);
    }
}

static void
begin_merge(netsnmp_mirror_sync *sync)
{
    const netsnmp_mirror_dump *dump = sync->dump;
    int             may_skip = sync->disturbed && sync->reason == NETSNMP_MIRROR_AUDIT;

    sync->merging = 1;
    sync->renumbering =
        sync->netns->stable && sync->store == NETSNMP_MIRROR_LINKS && !sync->netns->place;
    sync->repairing = !is_resync(sync->reason);
    sync->merge = (netsnmp_mirror_merge) { .dump = dump->contents, .may_skip = may_skip };
    netsnmp_mirror_timer_set(sync->netns->loop, &sync->timer, 0);
    if (sync->store != NETSNMP_MIRROR_ROUTES)
        return;

    if (dump->hops_lost)
        netsnmp_mirror_limit_reached(sync->netns, NETSNMP_MIRROR_TOO_MANY_HOPS);
    if (dump->cut_families)
        netsnmp_mirror_limit_reached(sync->netns, NETSNMP_MIRROR_ROUTE_TOO_LARGE);
    /* A lost address, which comes on another channel, may explain a difference. */
    netsnmp_mirror_catch_up(sync->netns);
    if (sync->repairing) {
        sync->touched = netsnmp_btree_create(NETSNMP_MIRROR_PREFIX_KEY_SIZE,
                                             NETSNMP_MIRROR_PREFIX_KEY_SIZE);
        sync->incomplete |= !sync->touched;
    }
    sync->audit = (netsnmp_mirror_route_audit) {
        .dump = dump->contents, .touched = sync->touched, .may_skip = may_skip,
        .cut_families = dump->cut_families, .lacks_ipv6 = dump->lacks_ipv6, .context = sync
    };
    if (sync->repairing && !netsnmp_btree_size(sync->netns->routes->suspects))
        sync->audit.differs = netsnmp_mirror_route_repaired;
}

/*
 * Dumping
 */

static void
read_pass(void *context)
{
    netsnmp_mirror_dump_read(((netsnmp_mirror_sync *) context)->dump);
}

static void
pass_read(void *context)
{
    netsnmp_mirror_sync *sync = context;

    if (sync->abandoned)
        end_dump(sync, netsnmp_btree_size(sync->dump->contents));
    netsnmp_mirror_pump_soon(sync->netns, sync->store);
}

static void
begin_pass(netsnmp_mirror_sync *sync)
{
    sync->disturbed = 0;
    netsnmp_mirror_submit(sync->netns, &sync->job);
}

static void
begin_dump(netsnmp_mirror_sync *sync, uint64_t now)
{
    int             rc = sync->loaded ? 0 : netsnmp_mirror_pump_join(sync->netns, sync->store);

    sync->reason = sync->wanted;
    sync->wanted = NETSNMP_MIRROR_NO_REASON;
    sync->began = now;
    if (rc == 0)
        sync->dump = netsnmp_mirror_dump_new(sync->store);
    if (!sync->dump) {
        fail(sync, "cannot read", rc < 0 ? -rc : ENOMEM);
        return;
    }
    sync->dump->all_tables = sync->all_tables =
        NETSNMP_MIRROR_SHOWS(sync->netns->settings, ALL_TABLES);
    sync->dump->link_count = rows_in(sync->netns, NETSNMP_MIRROR_LINKS);
    begin_pass(sync);
}

static void
end_pass(netsnmp_mirror_sync *sync)
{
    int             error = sync->incomplete ? ENOMEM : -sync->dump->error;
    /* An audit asks again only if it misses something; a first load is awaited. */
    int             one_pass = sync->reason == NETSNMP_MIRROR_AUDIT ||
        (!sync->loaded && sync->store != NETSNMP_MIRROR_LINKS);

    sync->disturbed |= sync->dump->interrupted;
    if (error || (is_resync(sync->wanted) && !is_resync(sync->reason))) {
        end_dump(sync, rows_in(sync->netns, sync->store));
        if (error)
            fail(sync, "cannot read", error);
    } else if (sync->disturbed && !one_pass && sync->dump->passes < NETSNMP_MIRROR_MAX_PASSES) {
        begin_pass(sync);
    } else {
        begin_merge(sync);
    }
}

void
netsnmp_mirror_sync_drained(netsnmp_mirror_sync *sync)
{
    uint64_t        now;

    if (sync->dump && !sync->job.pending && !sync->merging)
        end_pass(sync);
    if (sync->dump || !sync->wanted)
        return;
    now = netsnmp_mirror_now();
    if (now >= sync->not_before)
        begin_dump(sync, now);
    else
        netsnmp_mirror_timer_set(sync->netns->loop, &sync->timer, sync->not_before - now);
}

static void
timer_expired(void *context)
{
    netsnmp_mirror_sync *sync = context;

    if (sync->merging)
        merge_slice(sync);
    else if (sync->netns->place)
        netsnmp_mirror_sync_drained(sync);
    else
        netsnmp_mirror_pump_soon(sync->netns, sync->store);
}

static int
need_in_place(netsnmp_mirror_netns *netns, unsigned stores, uint64_t now)
{
    netsnmp_mirror_sync *sync = netns->syncs;
    int             state = 1;

    /* Any table may look at the links, as the agent's own instance always has them. */
    for (stores |= NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS); stores; stores >>= 1, sync++) {
        int             is_stale = now >= sync->audit_due;

        if (!(stores & 1))
            continue;
        sync->status.followed = 1;
        if (is_stale && !sync->wanted && !sync->dump)
            netsnmp_mirror_sync_want(sync, sync->loaded ? NETSNMP_MIRROR_UNANNOUNCED :
                                     NETSNMP_MIRROR_FIRST_LOAD);
        if (state >= 0 && (is_stale || sync->error))
            state = is_stale ? 0 : -1;
    }
    return state;
}

int
netsnmp_mirror_need(netsnmp_mirror_netns *netns, unsigned stores, uint64_t now)
{
    netsnmp_mirror_sync *sync = netns->syncs;
    int             state = 1;

    if (netns->place)
        return need_in_place(netns, stores, now);
    /* Routes go with a link's last address. */
    if ((stores & NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES)) &&
        !netns->syncs[NETSNMP_MIRROR_ADDRESSES].status.followed)
        stores |= NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ADDRESSES);
    for (; stores; stores >>= 1, sync++) {
        if (!(stores & 1))
            continue;
        if (!sync->status.followed) {
            sync->status.followed = 1;
            netsnmp_mirror_sync_want(sync, NETSNMP_MIRROR_FIRST_LOAD);
        } else if (now >= sync->audit_due && !sync->wanted && !sync->dump) {
            netsnmp_mirror_sync_want(sync, sync->audit_reason);
        }
        if (!sync->loaded && state >= 0)
            state = sync->error ? -1 : 0;
    }
    return state;
}

static void
begin_poll(netsnmp_mirror_sync *sync, uint64_t now)
{
    if (sync->last_dump_cpu > COSTLIEST_AWAITED_AUDIT || now - sync->last_dump_end <
        SNMP_MAX(POLL_AUDIT_PERIOD_PER_CPU * sync->last_dump_cpu, SHORTEST_AUDIT_PERIOD))
        return;
    if (!sync->wanted && !sync->dump)
        netsnmp_mirror_sync_want(sync, sync->audit_reason);
    sync->awaited_until = now + 2 * sync->last_dump_cpu + AUDIT_WAIT_MARGIN;
}

uint64_t
netsnmp_mirror_await_audits(netsnmp_mirror_netns *netns, unsigned stores, uint64_t now)
{
    netsnmp_mirror_sync *sync = netns->syncs;
    uint64_t        until = 0;

    for (; stores && !netns->place; stores >>= 1, sync++) {
        if (!(stores & 1))
            continue;
        if (now - sync->last_poll >= PAUSE_BETWEEN_POLLS)
            begin_poll(sync, now);
        sync->last_poll = now;
        if (!sync->wanted && !sync->dump)
            sync->awaited_until = 0;
        if (sync->awaited_until > now)
            until = SNMP_MAX(until, sync->awaited_until);
    }
    return until;
}

void
netsnmp_mirror_forget_fdb(netsnmp_mirror_netns *netns)
{
    netsnmp_mirror_sync *sync = &netns->syncs[NETSNMP_MIRROR_FDB];
    netsnmp_mirror_objects empty;

    /* For lack of memory it stays followed, which does no harm. */
    if (!sync->status.followed ||
        netsnmp_mirror_objects_open(&empty, sync->store, netns->fdb.watcher, sync) < 0)
        return;
    netsnmp_mirror_discard(netns, netsnmp_mirror_count(&netns->fdb), netsnmp_mirror_free_tree,
                           netns->fdb.tree);
    netns->fdb = empty;
    sync->status.followed = sync->loaded = sync->error = 0;
    sync->wanted = NETSNMP_MIRROR_NO_REASON;
    sync->abandoned = sync->job.pending;
    if (sync->dump && !sync->abandoned)
        end_dump(sync, netsnmp_btree_size(sync->dump->contents));
}

void
netsnmp_mirror_get_status(netsnmp_mirror_netns *netns, int store,
                          netsnmp_mirror_status *status)
{
    const netsnmp_mirror_sync *sync = &netns->syncs[store];

    *status = sync->status;
    status->rows = rows_in(netns, store);
    status->in_sync = sync->loaded && !is_resync(sync->wanted) &&
        !netsnmp_mirror_sync_is_reloading(sync) &&
        !(store == NETSNMP_MIRROR_ROUTES && netsnmp_mirror_routes_in_doubt(netns->routes));
}

void
netsnmp_mirror_sync_open(netsnmp_mirror_netns *netns, int store)
{
    netsnmp_mirror_sync *sync = &netns->syncs[store];

    sync->netns = netns;
    sync->store = store;
    sync->timer = NETSNMP_MIRROR_TIMER(timer_expired, sync);
    sync->job = NETSNMP_MIRROR_JOB(read_pass, pass_read, sync);
}

void
netsnmp_mirror_sync_close(netsnmp_mirror_sync *sync)
{
    netsnmp_mirror_timer_cancel(sync->netns->loop, &sync->timer);
    netsnmp_mirror_dump_free(sync->dump);
    free(sync->meanwhile.records);
    netsnmp_btree_free(sync->touched);
}
