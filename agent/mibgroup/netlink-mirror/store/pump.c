#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/library/fd_event_manager.h>

#include <errno.h>
#include <poll.h>

#include "agent_global_vars.h"

#include "../kernel/reader.h"
#include "../kernel/worker.h"
#include "../mirror.h"
#include "../timer.h"
#include "live_routes.h"
#include "objects.h"
#include "pump.h"

/* How long events may keep the main loop from requests, each time round. */
#define SLICE NETSNMP_MIRROR_MS(1)
#define CATCH_UP_PATIENCE NETSNMP_MIRROR_MS(200)
#define THREAD_RETRY NETSNMP_MIRROR_MS(100)
#define RETRY_DELAY NETSNMP_MIRROR_MS(500)
#define WAIT_STEP_MS 50
/* Stock's cache time-out, unless dumps would then take over 2% of the time. */
#define NEIGHBOUR_MAX_AGE NETSNMP_MIRROR_MS(5000)
#define REST_PER_DUMP 50

static const char *const store_names[NETSNMP_MIRROR_STORES] = {
    "links", "addresses", "routes", "neighbours"
};

static const char *const reasons[] = {
    "first load",
    "events were lost in an overrun",
    "the kernel may have made unannounced changes",
    "audit of a result that may be inexact",
    "the last attempt failed or was disturbed",
    "some states have no event"
};

static netsnmp_mirror_queue *queue;
static netsnmp_mirror_reader *reader;
static netsnmp_mirror_worker *reader_thread;
static int      threaded;

static netsnmp_mirror_batch batch;
static netsnmp_mirror_report batch_report;
/* The reader's report as of the events applied so far. */
static netsnmp_mirror_report report;
static netsnmp_mirror_merge merge;
static netsnmp_mirror_snapshot merging;
static const netsnmp_mirror_counters *announced_counters;

/* Sets of stores.  A doubted one is wrong until its next snapshot. */
static unsigned followed, loaded, doubted, to_retry;
/* A route snapshot is on its way, and covers the events applied until then. */
static int      routes_coming;
static uint64_t neighbours_fresh_until;
static netsnmp_mirror_status statistics[NETSNMP_MIRROR_STORES];

static void
order_retries(void)
{
    netsnmp_mirror_orders orders = { 0 };

    orders.retry = to_retry;
    to_retry = 0;
    netsnmp_mirror_queue_order(queue, &orders);
}

static void
failed_to_apply(int store)
{
    static netsnmp_mirror_timer timer = { order_retries, 0, NULL };

    if (!(to_retry & NETSNMP_MIRROR_BIT(store)))
        netsnmp_mirror_complain("cannot keep", store_names[store], ENOMEM);
    to_retry |= NETSNMP_MIRROR_BIT(store);
    doubted |= NETSNMP_MIRROR_BIT(store);
    netsnmp_mirror_timer_set(&timer, RETRY_DELAY);
}

void
netsnmp_mirror_audit(int store)
{
    netsnmp_mirror_orders orders = { 0 };

    orders.audit = NETSNMP_MIRROR_BIT(store);
    netsnmp_mirror_queue_order(queue, &orders);
}

static void
doubt_routes(int urgent)
{
    netsnmp_mirror_orders orders = { 0 };

    if (routes_coming)
        return;
    if (!urgent) {
        netsnmp_mirror_audit(NETSNMP_MIRROR_ROUTES);
        return;
    }
    routes_coming = 1;
    orders.unannounced = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES);
    doubted |= orders.unannounced;
    netsnmp_mirror_queue_order(queue, &orders);
}

static size_t
rows_in(int store)
{
    const netsnmp_mirror_routes *routes = netsnmp_mirror_live_routes();

    if (store != NETSNMP_MIRROR_ROUTES)
        return netsnmp_mirror_count(store);
    return routes ? netsnmp_mirror_routes_size(routes) : 0;
}

static void
snapshot_applied(int store, const netsnmp_mirror_snapshot *snapshot,
                 size_t rows_freed)
{
    uint64_t        now = netsnmp_mirror_now(), length = now - snapshot->began;
    uint32_t        ms = (uint32_t) (length / NETSNMP_MIRROR_MS(1));
    int             resync = (loaded & NETSNMP_MIRROR_BIT(store)) &&
        snapshot->reason != NETSNMP_MIRROR_REREAD;

    if (store == NETSNMP_MIRROR_NEIGHBOURS)
        neighbours_fresh_until =
            now + SNMP_MAX(NEIGHBOUR_MAX_AGE, REST_PER_DUMP * length);
    if (resync) {
        statistics[store].resyncs++;
        statistics[store].last_resync = (uint32_t) netsnmp_get_agent_uptime();
        statistics[store].last_resync_ms = ms;
    }
    DEBUGMSGTL(("netlinkMirror", "%s of %s: %s; %lu rows, %u passes, %u ms\n",
                resync ? "resync" : "load",
                store_names[store], reasons[snapshot->reason],
                (unsigned long) rows_in(store), snapshot->passes, ms));
    loaded |= NETSNMP_MIRROR_BIT(store);
    doubted &= ~NETSNMP_MIRROR_BIT(store) | to_retry;
    netsnmp_mirror_trim(rows_freed);
}

static void
take_snapshot(int store, const netsnmp_mirror_snapshot *snapshot)
{
    if (store == NETSNMP_MIRROR_ROUTES) {
        size_t          old_rows = rows_in(store);

        routes_coming = 0;
        netsnmp_mirror_live_routes_replace(snapshot->contents);
        snapshot_applied(store, snapshot, old_rows);
        return;
    }
    memset(&merge, 0, sizeof(merge));
    merge.store = store;
    merge.facts = snapshot->contents;
    merging = *snapshot;
}

static void
continue_merge(void)
{
    if (netsnmp_mirror_merge_some(&merge))
        return;
    netsnmp_btree_free(merge.facts);
    merge.facts = NULL;
    if (merge.failed)
        failed_to_apply(merge.store);
    snapshot_applied(merge.store, &merging, rows_in(merge.store));
}

static void
apply(const netsnmp_mirror_event *event)
{
    const void     *record = NETSNMP_MIRROR_RECORD(event);
    const netsnmp_mirror_link_news *news = record;
    int             rc = 0;

    if (event->type == NETSNMP_MIRROR_SNAPSHOT_EVENT) {
        take_snapshot(event->store, record);
        return;
    }
    /* The first snapshot will hold it. */
    if (!(loaded & NETSNMP_MIRROR_BIT(event->store)))
        return;

    if (event->store == NETSNMP_MIRROR_LINKS && news->has_counters)
        announced_counters = &news->counters;
    if (event->store == NETSNMP_MIRROR_ROUTES)
        rc = netsnmp_mirror_live_routes_apply(event);
    else if (event->flags & NETSNMP_MIRROR_REMOVED)
        netsnmp_mirror_remove(event->store, record);
    else
        rc = netsnmp_mirror_put(event->store, record);
    announced_counters = NULL;
    statistics[event->store].events++;
    if (rc < 0)
        failed_to_apply(event->store);
}

static void
adopt_report(void)
{
    int             store;

    for (store = 0; store < NETSNMP_MIRROR_STORES; store++)
        if (batch_report.failures[store] != report.failures[store] &&
            (loaded & NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS)))
            netsnmp_mirror_complain("cannot read", store_names[store],
                                    batch_report.error[store]);
    report = batch_report;
}

static int
backlog(void)
{
    return merge.facts || batch.taken != batch.used;
}

static void
pump(int fd, void *context)
{
    uint64_t        deadline = netsnmp_mirror_now() + SLICE;
    int             resumed = backlog();

    (void) fd, (void) context;
    if (!resumed) {
        netsnmp_mirror_queue_collect(queue, &batch, &batch_report);
        if (batch_report.stale & ~report.stale &
            NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES))
            routes_coming = 1;
    }
    while (backlog() && netsnmp_mirror_now() < deadline) {
        if (merge.facts)
            continue_merge();
        else
            apply(netsnmp_mirror_batch_take(&batch));
    }
    /* The wake-up stays set until a later turn collects again. */
    if (!backlog())
        adopt_report();
    else if (!resumed)
        netsnmp_mirror_queue_wake_main(queue);
}

static void
wait_and_pump(void)
{
    struct pollfd   woken = { netsnmp_mirror_queue_main_fd(queue), POLLIN, 0 };

    if (threaded)
        poll(&woken, 1, WAIT_STEP_MS);
    else if (!backlog())
        netsnmp_mirror_reader_step(reader, WAIT_STEP_MS);
    pump(-1, NULL);
}

static uint32_t
failures_of(unsigned stores)
{
    uint32_t        failures = 0;
    int             store;

    for (store = 0; store < NETSNMP_MIRROR_STORES; store++)
        if (stores & NETSNMP_MIRROR_BIT(store))
            failures += report.failures[store];
    return failures;
}

/* Neighbours turn INCOMPLETE or DELAY with no event.  Nobody waits for this. */
static void
reread_old_neighbours(void)
{
    netsnmp_mirror_orders orders = { 0 };

    if (netsnmp_mirror_now() < neighbours_fresh_until)
        return;
    neighbours_fresh_until = NETSNMP_MIRROR_NEVER;
    orders.reread = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_NEIGHBOURS);
    netsnmp_mirror_queue_order(queue, &orders);
}

int
netsnmp_mirror_need(unsigned stores)
{
    if (stores & loaded & NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_NEIGHBOURS))
        reread_old_neighbours();
    if (stores & ~followed) {
        netsnmp_mirror_orders orders = { 0 };
        uint32_t        failures = failures_of(stores);

        orders.follow = stores;
        followed |= stores;
        netsnmp_mirror_queue_order(queue, &orders);
        while ((stores & ~loaded) && failures_of(stores) == failures &&
               netsnmp_running)
            wait_and_pump();
    }
    return !(stores & ~loaded);
}

void
netsnmp_mirror_catch_up(void)
{
    static unsigned mark;
    uint64_t        deadline = netsnmp_mirror_now() + CATCH_UP_PATIENCE;
    netsnmp_mirror_orders orders = { 0 };

    mark = mark % 0x7fffffff + 1;
    orders.mark = mark;
    netsnmp_mirror_queue_order(queue, &orders);
    while (report.mark != mark && netsnmp_mirror_now() < deadline)
        wait_and_pump();
}

const netsnmp_mirror_counters *
netsnmp_mirror_announced_counters(void)
{
    return announced_counters;
}

void
netsnmp_mirror_get_status(int store, netsnmp_mirror_status *status)
{
    unsigned        unsure = ~loaded | doubted | report.stale | batch_report.stale;

    if (merge.facts && merging.reason != NETSNMP_MIRROR_REREAD)
        unsure |= NETSNMP_MIRROR_BIT(merge.store);
    if (netsnmp_mirror_live_routes_unsettled())
        unsure |= NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES);
    *status = statistics[store];
    status->followed = !!(followed & NETSNMP_MIRROR_BIT(store));
    status->in_sync = !(unsure & NETSNMP_MIRROR_BIT(store));
    status->rows = rows_in(store);
    status->overruns = batch_report.overruns[store];
}

static void
release(void)
{
    unregister_readfd(netsnmp_mirror_queue_main_fd(queue));
    netsnmp_mirror_reader_close(reader);
    netsnmp_mirror_queue_free(queue);
    reader = NULL;
    queue = NULL;
}

int
netsnmp_mirror_pump_open(void)
{
    int             rc;

    queue = netsnmp_mirror_queue_new();
    if (!queue)
        return -errno;
    netsnmp_mirror_live_routes_setup(doubt_routes);
    rc = netsnmp_mirror_reader_open(&reader, queue);
    if (rc == 0 && register_readfd(netsnmp_mirror_queue_main_fd(queue), pump,
                                   NULL) != FD_REGISTERED_OK)
        rc = -EMFILE;
    if (rc == 0 &&
        !netsnmp_mirror_need(NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS)))
        rc = report.error[NETSNMP_MIRROR_LINKS] ?
            -report.error[NETSNMP_MIRROR_LINKS] : -EINTR;
    if (rc < 0) {
        release();
        followed = 0;
    }
    return rc;
}

static void
read_until_stopped(void *context)
{
    while (netsnmp_mirror_reader_step(context, -1))
        continue;
}

void
netsnmp_mirror_pump_start(void)
{
    static netsnmp_mirror_timer retry = { netsnmp_mirror_pump_start, 0, NULL };
    uint64_t        deadline = netsnmp_mirror_now() + 10 * SLICE;

    netsnmp_mirror_workers_allow();
    threaded =
        netsnmp_mirror_worker_run(&reader_thread, read_until_stopped, reader) == 0;
    if (threaded)
        return;
    /* A limit on tasks or memory: keep up from here until it lifts. */
    netsnmp_mirror_complain("cannot start", "its thread", EAGAIN);
    do {
        netsnmp_mirror_reader_step(reader, 0);
        pump(-1, NULL);
    } while (report.stale && netsnmp_mirror_now() < deadline);
    netsnmp_mirror_timer_set(&retry, THREAD_RETRY);
}

void
netsnmp_mirror_pump_close(void)
{
    netsnmp_mirror_orders orders = { 0 };

    orders.stop = 1;
    netsnmp_mirror_queue_order(queue, &orders);
    if (netsnmp_mirror_workers_stop())
        release();
}
