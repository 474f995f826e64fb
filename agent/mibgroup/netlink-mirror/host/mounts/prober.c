#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <errno.h>
#include <pthread.h>

#include "prober.h"

/* For mounts that are unlikely to block, and for each of the other hazards. */
#define FEW_SLOTS 4
#define MANY_SLOTS 14

#define TICK NETSNMP_MIRROR_MS(10)
#define SLOW_TICK NETSNMP_MIRROR_MS(250)
/* A call that takes this long has blocked: the rest of its batch goes elsewhere. */
#define BLOCKED_TIME NETSNMP_MIRROR_MS(30)
/* No call is killed sooner.  Each kill doubles a mount's next turn, up to 5 s. */
#define FIRST_TURN NETSNMP_MIRROR_MS(80)
#define MOST_DOUBLINGS 6
/* Requests wait no longer for a mount that has blocked. */
#define CALL_WAIT NETSNMP_MIRROR_MS(400)
#define HUNG_TIME NETSNMP_MIRROR_SECONDS(1)
#define LOG_PAUSE NETSNMP_MIRROR_SECONDS(600)
#define LOGGED_PATH_SIZE 1024
/* In each LOG_PAUSE.  The other mounts are named later. */
#define MOST_FAILURES_LOGGED 10

/* A ring through its head. */
typedef struct queue {
    netsnmp_mirror_probe head;
} queue;

/* A worker's worth of calls. */
typedef struct slot {
    netsnmp_mirror_prober *prober;
    netsnmp_mirror_job job;
    netsnmp_mirror_statfs *batch;
    netsnmp_mirror_probe **probes;      /* NULL for one that was cancelled */
    int             hazard;
    unsigned        count, collected;
    uint64_t        calling_since;      /* when the call at hand was first seen, or 0 */
    uint64_t        killed_at;
} slot;

typedef struct pool {
    slot           *slots, *end;
    queue           waiting, retries;
} pool;

struct netsnmp_mirror_prober {
    netsnmp_mirror_netns *netns;
    pthread_t       main_thread;
    netsnmp_mirror_workers *workers;
    netsnmp_mirror_watch finished;
    netsnmp_mirror_timer timer;
    pool            pools[NETSNMP_MIRROR_HAZARDS];
    slot            slots[FEW_SLOTS + (NETSNMP_MIRROR_HAZARDS - 1) * MANY_SLOTS];
    int             helper;
    netsnmp_mirror_limiter failures;
};

static netsnmp_mirror_probe *
first_in(queue *line)
{
    return line->head.next == &line->head ? NULL : line->head.next;
}

/* Counts no further than a batch for every slot. */
static unsigned
length_of(const queue *line)
{
    const netsnmp_mirror_probe *probe = line->head.next;
    unsigned        length = 0;

    for (; probe != &line->head && length < MANY_SLOTS * 64; probe = probe->next)
        length++;
    return length;
}

static void
withdraw(netsnmp_mirror_probe *probe)
{
    if (probe->next) {
        probe->previous->next = probe->next;
        probe->next->previous = probe->previous;
    }
    if (probe->place)
        *probe->place = NULL;
    probe->previous = probe->next = NULL;
    probe->place = NULL;
}

static void
enqueue(netsnmp_mirror_prober *prober, netsnmp_mirror_probe *probe, int at_front)
{
    pool           *its = &prober->pools[probe->hazard];
    queue          *line = probe->kills ? &its->retries : &its->waiting;

    withdraw(probe);
    probe->previous = at_front ? &line->head : line->head.previous;
    probe->next = probe->previous->next;
    probe->previous->next = probe->next->previous = probe;
}

/* Whoever may mount chooses the path, so it cannot be let end a line. */
void
netsnmp_mirror_probe_log(const netsnmp_mirror_probe *probe, const char *what, const char *detail)
{
    char            path[LOGGED_PATH_SIZE];
    const u_char   *from = (const u_char *) probe->path;
    size_t          length = 0;

    for (path[0] = '\0'; *from && length + sizeof("\\000") <= sizeof(path); from++)
        length += (size_t) snprintf(path + length, sizeof(path) - length,
                                    *from < ' ' || *from > '~' || *from == '\\' ||
                                    *from == '"' ? "\\%03o" : "%c", *from);
    snmp_log(LOG_WARNING, "netlink mirror: the mount \"%s\" %s%s\n", path, what, detail);
}

static void
set_hung(netsnmp_mirror_prober *prober, netsnmp_mirror_probe *probe, uint8_t hung)
{
    prober->netns->hung_mounts += (uint32_t) (hung - probe->hung);
    probe->hung = hung;
    netsnmp_mirror_loop_progress(prober->netns->loop);
    if (!hung) {
        probe->blocked_since = probe->blocked_for = 0;
        probe->kills = 0;
    }
}

/* Once, until the mount has given figures again. */
static void
log_failure(netsnmp_mirror_prober *prober, netsnmp_mirror_probe *probe, int error)
{
    /* A path that is not there has just been unmounted, unless it stays so. */
    int             may_be_gone = error == ENOENT && !probe->was_missing;

    probe->was_missing = error == ENOENT;
    if (probe->space.block_size) {
        probe->failure_logged = 0;
        return;
    }
    if (may_be_gone || probe->failure_logged ||
        !netsnmp_mirror_may_log(&prober->failures, MOST_FAILURES_LOGGED, LOG_PAUSE))
        return;
    probe->failure_logged = 1;
    /* FUSE answers with zeros a user whom it does not let in. */
    netsnmp_mirror_probe_log(probe, "gives no figures: ",
                             error ? strerror(error) : "it reports no block size to this user");
}

static void
collect(slot *self, unsigned returned, uint64_t now)
{
    for (; self->collected < returned; self->collected++, self->calling_since = 0) {
        netsnmp_mirror_probe *probe = self->probes[self->collected];
        int             error;

        if (!probe)
            continue;
        withdraw(probe);
        error = netsnmp_mirror_statfs_result(self->batch, self->collected, &probe->space);
        probe->answered = now;
        set_hung(self->prober, probe, 0);
        log_failure(self->prober, probe, error);
    }
}

/* Takes back the calls from there on. */
static void
requeue(slot *self, unsigned from)
{
    for (; self->count > from; self->count--) {
        netsnmp_mirror_probe *probe = self->probes[self->count - 1];

        if (probe)
            enqueue(self->prober, probe, !probe->kills);
    }
}

/* The probe whose call is under way, or NULL. */
static netsnmp_mirror_probe *
at_hand(const slot *self)
{
    return self->collected < self->count ? self->probes[self->collected] : NULL;
}

static int
is_blocked(const slot *self, uint64_t now)
{
    return self->job.pending && self->calling_since && now - self->calling_since >= BLOCKED_TIME;
}

static void
kill_call(slot *self, uint64_t now)
{
    netsnmp_mirror_probe *probe = at_hand(self);

    if (probe && probe->kills < MOST_DOUBLINGS)
        probe->kills++;
    self->killed_at = now;
    netsnmp_mirror_statfs_kill(self->batch);
}

static void
watch_slot(slot *self, uint64_t now)
{
    netsnmp_mirror_probe *probe;
    int             calling;

    collect(self, netsnmp_mirror_statfs_progress(self->batch, &calling), now);
    if (calling && !self->calling_since)
        self->calling_since = now;
    if (!is_blocked(self, now))
        return;
    requeue(self, netsnmp_mirror_statfs_curtail(self->batch));
    probe = at_hand(self);
    if (!probe) {
        /* What is unmounted lazily stays until nobody waits for it. */
        if (!self->killed_at)
            kill_call(self, now);
        return;
    }
    if (!probe->blocked_since) {
        probe->blocked_since = self->calling_since;
        netsnmp_mirror_loop_progress(self->prober->netns->loop);
    }
    if (!probe->hung && probe->blocked_for + now - self->calling_since >= HUNG_TIME) {
        set_hung(self->prober, probe, 1);
        probe->answered = 0;
        if (netsnmp_mirror_may_log(&probe->hangs, 1, LOG_PAUSE))
            netsnmp_mirror_probe_log(probe, "does not answer; ",
                                     "its figures are left out until it does");
    }
}

static void
run_batch(void *context)
{
    slot           *self = context;

    /* Where there can be no thread, a job runs on the main one. */
    if (!self->hazard || !pthread_equal(pthread_self(), self->prober->main_thread))
        netsnmp_mirror_statfs_run(self->batch);
}

static void
finish_batch(void *context)
{
    slot           *self = context;
    int             calling;
    unsigned        returned = netsnmp_mirror_statfs_progress(self->batch, &calling);
    uint64_t        now = netsnmp_mirror_now();

    collect(self, returned, now);
    if (at_hand(self) && self->calling_since)
        at_hand(self)->blocked_for += now - self->calling_since;
    /* What could not even begin is left to the next request, or it would spin. */
    for (; !returned && !calling && self->count; self->count--)
        if (self->probes[self->count - 1])
            withdraw(self->probes[self->count - 1]);
    requeue(self, returned);
    netsnmp_mirror_timer_set(self->prober->netns->loop, &self->prober->timer, 0);
}

static void
start_batch(slot *self, queue *line, unsigned most)
{
    netsnmp_mirror_prober *prober = self->prober;
    netsnmp_mirror_probe *probe;
    int             rc;

    if (!self->batch)
        self->batch = netsnmp_mirror_statfs_new(prober->helper);
    if (!self->probes)
        self->probes = calloc(NETSNMP_MIRROR_STATFS_CALLS, sizeof(netsnmp_mirror_probe *));
    if (!self->batch || !self->probes) {
        netsnmp_mirror_complain(prober->netns, &prober->netns->memory_limiter, "cannot ask",
                                "the mounts", ENOMEM);
        return;
    }
    netsnmp_mirror_statfs_clear(self->batch);
    self->count = self->collected = 0;
    self->calling_since = self->killed_at = 0;
    while (self->count < most && (probe = first_in(line)) != NULL &&
           netsnmp_mirror_statfs_add(self->batch, probe->path)) {
        withdraw(probe);
        probe->place = &self->probes[self->count++];
        *probe->place = probe;
    }
    if (netsnmp_mirror_workers_allowed(prober->netns->loop->workers))
        netsnmp_mirror_workers_allow(prober->workers);
    rc = netsnmp_mirror_workers_submit(prober->workers, &self->job);
    if (rc < 0)
        netsnmp_mirror_complain(prober->netns, &prober->netns->thread_limiter, "cannot start",
                                "its thread", -rc);
}

/* Kills blocked calls, for as many probes as find no slot. */
static void
make_room(pool *its, uint64_t now)
{
    unsigned        waiting = length_of(&its->waiting), retries = length_of(&its->retries);
    slot           *self;

    /* Those just killed are as good as free. */
    for (self = its->slots; self < its->end; self++)
        if (self->job.pending && self->killed_at && now - self->killed_at < BLOCKED_TIME) {
            retries -= retries && !waiting;
            waiting -= waiting != 0;
        }
    for (self = its->slots; self < its->end && (waiting || retries); self++) {
        const netsnmp_mirror_probe *probe = at_hand(self);

        if (!is_blocked(self, now) || self->killed_at || !probe ||
            now - self->calling_since < FIRST_TURN)
            continue;
        if (waiting) {
            waiting--;
            kill_call(self, now);
        } else if (now - self->calling_since >= FIRST_TURN << probe->kills) {
            retries--;
            kill_call(self, now);
        }
    }
}

static void
fill_slots(pool *its)
{
    slot           *self;

    for (self = its->slots; self < its->end; self++) {
        if (self->job.pending)
            continue;
        /* Servers take their time, so theirs are asked side by side. */
        if (first_in(&its->waiting))
            start_batch(self, &its->waiting, self->hazard ?
                        length_of(&its->waiting) / MANY_SLOTS + 1 : NETSNMP_MIRROR_STATFS_CALLS);
        else if (first_in(&its->retries))
            start_batch(self, &its->retries, 1);
    }
}

/* Every slot has a call that has outlived its killing. */
static int
is_jammed(const pool *its, uint64_t now)
{
    const slot     *self;

    for (self = its->slots; self < its->end; self++)
        if (!self->job.pending || !self->killed_at || now < self->killed_at + CALL_WAIT)
            return 0;
    return 1;
}

/* How soon the pool must be looked at again; never, if all that it has is hung. */
static uint64_t
next_tick(pool *its, uint64_t now)
{
    const slot     *self;

    for (self = its->slots; self < its->end; self++) {
        const netsnmp_mirror_probe *probe = at_hand(self);

        if (self->job.pending &&
            (probe ? !probe->hung || !is_blocked(self, now) : !self->killed_at))
            return TICK;
    }
    if (first_in(&its->waiting) && !is_jammed(its, now))
        return TICK;
    return first_in(&its->waiting) || first_in(&its->retries) ? SLOW_TICK : NETSNMP_MIRROR_NEVER;
}

static void
tick(void *context)
{
    netsnmp_mirror_prober *prober = context;
    uint64_t        now = netsnmp_mirror_now(), delay;
    pool           *its;
    slot           *self;

    for (its = prober->pools; its < prober->pools + NETSNMP_MIRROR_HAZARDS; its++) {
        for (self = its->slots; self < its->end; self++)
            if (self->job.pending)
                watch_slot(self, now);
        fill_slots(its);
        make_room(its, now);
        delay = next_tick(its, now);
        if (delay != NETSNMP_MIRROR_NEVER)
            netsnmp_mirror_timer_set(prober->netns->loop, &prober->timer, delay);
    }
}

void
netsnmp_mirror_probe_start(netsnmp_mirror_prober *prober, netsnmp_mirror_probe *probe)
{
    if (probe->next || probe->place)
        return;
    enqueue(prober, probe, 0);
    netsnmp_mirror_timer_set(prober->netns->loop, &prober->timer, 0);
}

const netsnmp_mirror_space *
netsnmp_mirror_probe_wait(netsnmp_mirror_prober *prober, netsnmp_mirror_probe *probe,
                          netsnmp_mirror_query *query)
{
    if (probe->hung || is_jammed(&prober->pools[probe->hazard], query->now))
        return NULL;
    if (probe->next && !probe->kills)
        enqueue(prober, probe, 1);
    if (probe->blocked_since)
        netsnmp_mirror_wait_for_sample(query, probe->blocked_since + CALL_WAIT);
    else if (probe->hazard || probe->answered)
        netsnmp_mirror_wait_for_sample(query, NETSNMP_MIRROR_NEVER);
    else
        /* Only a busy machine keeps it, and a walk would miss a sound mount. */
        netsnmp_mirror_wait_for_load(query);
    return probe->answered ? &probe->space : NULL;
}

void
netsnmp_mirror_probe_cancel(netsnmp_mirror_prober *prober, netsnmp_mirror_probe *probe)
{
    if (probe->place)
        netsnmp_mirror_timer_set(prober->netns->loop, &prober->timer, 0);
    withdraw(probe);
    if (probe->blocked_since)
        set_hung(prober, probe, 0);
    probe->answered = probe->hangs.until = 0;
    probe->was_missing = probe->failure_logged = 0;
}

static void
collect_jobs(void *workers)
{
    netsnmp_mirror_workers_collect(workers);
}

netsnmp_mirror_prober *
netsnmp_mirror_prober_new(netsnmp_mirror_netns *netns, int helper)
{
    netsnmp_mirror_prober *prober = calloc(1, sizeof(*prober));
    slot           *self;
    int             i;

    if (!prober)
        return NULL;
    prober->netns = netns;
    prober->helper = helper;
    prober->main_thread = pthread_self();
    prober->timer = NETSNMP_MIRROR_TIMER(tick, prober);
    for (i = 0; i < NETSNMP_MIRROR_HAZARDS; i++) {
        pool           *its = &prober->pools[i];

        its->slots = i ? its[-1].end : prober->slots;
        its->end = its->slots + (i ? MANY_SLOTS : FEW_SLOTS);
        its->waiting.head.next = its->waiting.head.previous = &its->waiting.head;
        its->retries.head.next = its->retries.head.previous = &its->retries.head;
        for (self = its->slots; self < its->end; self++) {
            self->prober = prober;
            self->hazard = i;
            self->job = NETSNMP_MIRROR_JOB(run_batch, finish_batch, self);
        }
    }
    prober->workers = netsnmp_mirror_workers_new();
    if (prober->workers) {
        prober->finished.readable = collect_jobs;
        prober->finished.context = prober->workers;
        prober->finished.fd = netsnmp_mirror_workers_fd(prober->workers);
        if (netsnmp_mirror_loop_watch(netns->loop, &prober->finished, 1) == 0)
            return prober;
        netsnmp_mirror_workers_free(prober->workers);
    }
    free(prober);
    return NULL;
}

void
netsnmp_mirror_prober_free(netsnmp_mirror_prober *prober)
{
    slot           *self, *end = prober->pools[NETSNMP_MIRROR_HAZARDS - 1].end;

    netsnmp_mirror_timer_cancel(prober->netns->loop, &prober->timer);
    netsnmp_mirror_loop_watch(prober->netns->loop, &prober->finished, 0);
    for (self = prober->slots; self < end; self++)
        if (self->job.pending)
            netsnmp_mirror_statfs_kill(self->batch);
    /* A worker that is still stuck keeps it all. */
    if (!netsnmp_mirror_workers_free(prober->workers))
        return;
    for (self = prober->slots; self < end; self++) {
        netsnmp_mirror_statfs_free(self->batch);
        free(self->probes);
    }
    free(prober);
}
