#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <pthread.h>

#include "read/mountinfo.h"
#include "prober.h"

/* For mounts that are unlikely to block, and for each of the other hazards. */
#define FEW_SLOTS 4
#define MANY_SLOTS 14
#define SLOTS (FEW_SLOTS + (NETSNMP_MIRROR_HAZARDS - 1) * MANY_SLOTS)
/* Short, since a request for another mount of the server waits for its end. */
#define REMOTE_BATCH 32
/* A server gets no further call while so many have outlived their killing. */
#define MOST_STUCK 2

#define TICK NETSNMP_MIRROR_MS(10)
#define SLOW_TICK NETSNMP_MIRROR_MS(250)
#define BLOCKED_TIME NETSNMP_MIRROR_MS(30)
/* No call is killed sooner.  Each kill doubles a mount's next turn, up to 5 s. */
#define FIRST_TURN NETSNMP_MIRROR_MS(80)
#define MOST_DOUBLINGS 6
/* A call that is still there after this cannot be killed. */
#define KILL_WAIT NETSNMP_MIRROR_MS(150)
/* Neither a request nor the server's other mounts wait longer for a mount that has blocked. */
#define CALL_WAIT NETSNMP_MIRROR_MS(400)
#define HUNG_TIME NETSNMP_MIRROR_SECONDS(1)
/* From the last poll until no call is left. */
#define REST_TIME NETSNMP_MIRROR_SECONDS(10)

typedef netsnmp_mirror_ring ring;
typedef struct prober prober;

/* Of a server's probes, or of the servers that have no slot.  The first goes first. */
enum { UNSUSPECTED, SUSPECTS, QUEUES };

/* It exists while it has a probe or a call. */
typedef struct netsnmp_mirror_server {
    ring            queued, queues[QUEUES];
    prober         *prober;
    uint64_t        key;
    int             hazard;
    struct slot    *call;
    unsigned        stuck;
    int             has_answered, was_killed;
    /* Since its last answer: when a call first blocked, and for how long unsuspected ones did. */
    uint64_t        silent_since, blocked_for;
} server;

typedef struct record {
    uint64_t        key;
    server         *server;
} record;

/* A batch of calls to one server.  Its probes stay in their queue until their call blocks. */
typedef struct slot {
    server         *server;
    netsnmp_mirror_job job;
    netsnmp_mirror_statfs *batch;
    netsnmp_mirror_probe **probes;      /* NULL for one that was taken back */
    int             queue;
    unsigned        count, collected;
    uint64_t        calling_since;      /* when the call at hand was first seen, or 0 */
    uint64_t        killed_at;
} slot;

typedef struct pool {
    slot           *slots, *end;
    ring            queues[QUEUES];
} pool;

struct prober {
    netsnmp_mirror_follower follower;
    pthread_t       main_thread;
    int             helper;
    netsnmp_btree  *servers;
    pool            pools[NETSNMP_MIRROR_HAZARDS];
    slot            slots[SLOTS];
    netsnmp_mirror_timer timer;
    uint64_t        woke, rests_from;
    uint32_t        hung;
    netsnmp_mirror_limiter failures;
};

static void
open_queues(ring *queues)
{
    queues[UNSUSPECTED] = NETSNMP_MIRROR_EMPTY_RING(queues[UNSUSPECTED]);
    queues[SUSPECTS] = NETSNMP_MIRROR_EMPTY_RING(queues[SUSPECTS]);
}

/* The first of the two that is not empty, or QUEUES. */
static int
first_queue(const ring *queues)
{
    return netsnmp_mirror_ring_first(&queues[UNSUSPECTED]) ? UNSUSPECTED :
        netsnmp_mirror_ring_first(&queues[SUSPECTS]) ? SUSPECTS : QUEUES;
}

/*
 * Servers and their probes
 */

static void
tick_in(prober *self, uint64_t delay)
{
    netsnmp_mirror_timer_set(self->follower.netns->loop, &self->timer, delay);
}

static void
note_poll(prober *self, uint64_t now)
{
    if (now >= self->rests_from) {
        self->woke = now;
        tick_in(self, 0);
    }
    self->rests_from = now + REST_TIME;
}

static int
is_jammed(const server *its)
{
    return its->hazard && its->stuck >= MOST_STUCK;
}

/* After any change to it.  It may be freed. */
static void
line_up(server *its)
{
    int             queue = first_queue(its->queues);

    netsnmp_mirror_ring_move(&its->queued, its->call || queue == QUEUES || is_jammed(its) ? NULL :
                             &its->prober->pools[its->hazard].queues[queue]);
    if (!its->call && !its->stuck && queue == QUEUES) {
        netsnmp_btree_remove(its->prober->servers, &its->key);
        free(its);
    }
}

/* NULL when out of memory. */
static server  *
server_of(prober *self, const netsnmp_mirror_probe *probe)
{
    record         *found = netsnmp_btree_find(self->servers, &probe->server_key);
    server         *its = found ? found->server : calloc(1, sizeof(*its));

    if (found || !its)
        return its;
    found = netsnmp_btree_insert(self->servers, &probe->server_key, NULL);
    if (!found) {
        free(its);
        return NULL;
    }
    *its = (server) { .prober = self, .key = probe->server_key, .hazard = probe->hazard };
    open_queues(its->queues);
    return found->server = its;
}

static void
set_hung(netsnmp_mirror_probe *probe, uint8_t hung)
{
    prober         *self = probe->server->prober;

    self->hung += (uint32_t) (hung - probe->hung);
    probe->hung = hung;
    if (hung)
        probe->answered = 0;
    netsnmp_mirror_progress(self->follower.netns);
}

/* Counts all its mounts as hung, or a thousand of them would take as many seconds. */
static void
give_up(server *its)
{
    ring           *suspects = &its->queues[SUSPECTS], *first = suspects->next, *each;

    while ((each = netsnmp_mirror_ring_first(&its->queues[UNSUSPECTED])) != NULL)
        netsnmp_mirror_ring_move(each, first);
    for (each = suspects->next; each != suspects; each = each->next)
        set_hung((netsnmp_mirror_probe *) each, 1);
}

static void
leave_batch(netsnmp_mirror_probe *probe)
{
    if (probe->place)
        *probe->place = NULL;
    probe->place = NULL;
}

static void
leave_server(netsnmp_mirror_probe *probe)
{
    leave_batch(probe);
    netsnmp_mirror_ring_move(&probe->queued, NULL);
    set_hung(probe, 0);
    probe->server = NULL;
    probe->blocked_since = probe->blocked_for = probe->kills = 0;
}

/*
 * Slots
 */

/* Returns whether the next call is under way. */
static int
collect(slot *self, uint64_t now)
{
    server         *its = self->server;
    int             calling, error;
    unsigned        returned = netsnmp_mirror_statfs_progress(self->batch, &calling);

    for (; self->collected < returned; self->collected++, self->calling_since = 0) {
        netsnmp_mirror_probe *probe = self->probes[self->collected];

        its->has_answered = 1;
        its->silent_since = its->blocked_for = 0;
        if (!probe)
            continue;
        leave_server(probe);
        error = netsnmp_mirror_statfs_result(self->batch, self->collected, &probe->space);
        probe->answered = now;
        netsnmp_mirror_probe_log_answer(probe, error, &its->prober->failures);
    }
    return calling;
}

/* The probe whose call is under way, or NULL. */
static netsnmp_mirror_probe *
at_hand(const slot *self)
{
    return self->collected < self->count ? self->probes[self->collected] : NULL;
}

static uint64_t
lasted(const slot *self, uint64_t now)
{
    return self->calling_since ? now - self->calling_since : 0;
}

/* Of those from there on, one that has left its queue joins the suspects. */
static void
take_back(slot *self, unsigned from)
{
    for (; from < self->count; from++) {
        netsnmp_mirror_probe *probe = self->probes[from];

        if (probe && !probe->queued.next)
            netsnmp_mirror_ring_move(&probe->queued, &self->server->queues[SUSPECTS]);
        if (probe)
            leave_batch(probe);
    }
}

static void
kill_call(slot *self, uint64_t now)
{
    netsnmp_mirror_probe *probe = at_hand(self);
    server         *its = self->server;

    netsnmp_mirror_statfs_kill(self->batch);
    take_back(self, self->collected + 1);
    self->killed_at = now;
    its->was_killed = 1;
    if (probe && probe->kills < MOST_DOUBLINGS)
        probe->kills++;
    /* One mount alone says nothing of its server. */
    if (self->queue == UNSUSPECTED &&
        (its->blocked_for += SNMP_MIN(lasted(self, now), HUNG_TIME)) >= CALL_WAIT + HUNG_TIME)
        give_up(its);
}

/* For how long a call may block the server's other mounts. */
static uint64_t
turn_of(const slot *self, const netsnmp_mirror_probe *probe)
{
    int             next = first_queue(self->server->queues);

    if (next == QUEUES)
        return NETSNMP_MIRROR_NEVER;
    if (self->queue == UNSUSPECTED)
        return self->server->blocked_for ? HUNG_TIME : CALL_WAIT;
    return next == UNSUSPECTED ? FIRST_TURN : SNMP_MAX(HUNG_TIME, FIRST_TURN << probe->kills);
}

static void
note_blocked(slot *self, netsnmp_mirror_probe *probe, uint64_t now)
{
    server         *its = self->server;

    netsnmp_mirror_ring_move(&probe->queued, NULL);
    if (!its->silent_since && !self->killed_at)
        its->silent_since = self->calling_since;
    if (!probe->blocked_since) {
        probe->blocked_since = self->calling_since;
        netsnmp_mirror_progress(its->prober->follower.netns);
    }
    if (probe->blocked_for + lasted(self, now) >= HUNG_TIME) {
        if (!probe->hung)
            set_hung(probe, 1);
        netsnmp_mirror_probe_log_hang(probe);
    }
}

static void
watch_slot(slot *self, uint64_t now)
{
    server         *its = self->server;
    netsnmp_mirror_probe *probe;

    if (collect(self, now) && !self->calling_since)
        self->calling_since = now;
    probe = at_hand(self);
    if (probe && lasted(self, now) >= BLOCKED_TIME)
        note_blocked(self, probe, now);
    if (!self->killed_at) {
        /* What is unmounted lazily stays until nobody waits for it. */
        if (lasted(self, now) >= (probe && now < its->prober->rests_from ?
                                  turn_of(self, probe) : BLOCKED_TIME))
            kill_call(self, now);
    } else if (its->call == self && now >= self->killed_at + KILL_WAIT) {
        its->call = NULL;
        its->stuck++;
        line_up(its);
    } else if (is_jammed(its) && lasted(self, now) >= HUNG_TIME) {
        give_up(its);
    }
}

static void
run_batch(void *context)
{
    const slot     *self = context;

    /* Where there can be no thread, a job runs on the main one. */
    if (!self->server->hazard || !pthread_equal(pthread_self(), self->server->prober->main_thread))
        netsnmp_mirror_statfs_run(self->batch);
}

static void
finish_batch(void *context)
{
    slot           *self = context;
    server         *its = self->server;
    uint64_t        now = netsnmp_mirror_now();

    /* What could not even begin must not spin. */
    tick_in(its->prober, collect(self, now) || self->collected ? 0 : SLOW_TICK);
    if (at_hand(self))
        at_hand(self)->blocked_for += lasted(self, now);
    take_back(self, self->collected);
    if (its->call == self)
        its->call = NULL;
    else
        its->stuck--;
    line_up(its);
}

static void
start_batch(slot *self, server *its)
{
    unsigned        most = its->hazard ? REMOTE_BATCH : NETSNMP_MIRROR_STATFS_CALLS;
    int             queue = first_queue(its->queues);
    ring           *each;

    if (!self->batch)
        self->batch = netsnmp_mirror_statfs_new(its->prober->helper);
    if (!self->probes)
        self->probes = calloc(most, sizeof(netsnmp_mirror_probe *));
    if (!self->batch || !self->probes) {
        netsnmp_mirror_out_of_memory(its->prober->follower.netns);
        return;
    }
    self->server = its;
    self->queue = queue;
    self->count = self->collected = 0;
    self->calling_since = self->killed_at = 0;
    self->job = NETSNMP_MIRROR_JOB(run_batch, finish_batch, self);
    self->job.may_hang = 1;
    netsnmp_mirror_statfs_clear(self->batch);
    for (each = its->queues[queue].next; each != &its->queues[queue]; each = each->next) {
        netsnmp_mirror_probe *probe = (netsnmp_mirror_probe *) each;

        if (self->count == most || !netsnmp_mirror_statfs_add(self->batch, probe->path))
            break;
        self->probes[self->count] = probe;
        probe->place = &self->probes[self->count++];
    }
    its->call = self;
    line_up(its);
    netsnmp_mirror_submit(its->prober->follower.netns, &self->job);
}

/*
 * Pools
 */

/* Gives each server that waits a slot: a free one, or in time that of a blocked call. */
static void
share_slots(pool *its, uint64_t now)
{
    const ring     *next;
    slot           *self;
    int             queue, dying = 0;

    for (self = its->slots; self < its->end; self++)
        if (self->job.pending)
            dying += self->killed_at && self->server->call == self;
        else if ((queue = first_queue(its->queues)) != QUEUES)
            start_batch(self, netsnmp_mirror_ring_first(&its->queues[queue]));
    self = its->slots;
    for (queue = 0; queue < QUEUES; queue++)
        for (next = its->queues[queue].next; next != &its->queues[queue]; next = next->next) {
            if (dying-- > 0)
                continue;
            while (self < its->end && (!self->job.pending || self->killed_at || !at_hand(self) ||
                                       lasted(self, now) < FIRST_TURN <<
                                       (queue == SUSPECTS ? at_hand(self)->kills : 0)))
                self++;
            if (self == its->end)
                return;
            kill_call(self, now);
        }
}

static int
is_all_stuck(const pool *its)
{
    const slot     *self;

    for (self = its->slots; self < its->end; self++)
        if (!self->job.pending || self->server->call == self)
            return 0;
    return 1;
}

static void
tick(void *context)
{
    prober         *self = context;
    uint64_t        now = netsnmp_mirror_now();
    int             is_polled = now < self->rests_from;
    pool           *its;
    slot           *each;

    for (each = self->slots; each < self->slots + SLOTS; each++)
        if (each->job.pending)
            watch_slot(each, now);
    for (its = self->pools; is_polled && its < self->pools + NETSNMP_MIRROR_HAZARDS; its++) {
        share_slots(its, now);
        if (first_queue(its->queues) != QUEUES)
            tick_in(self, first_queue(its->queues) == SUSPECTS ? SLOW_TICK : TICK);
    }
    for (each = self->slots; each < self->slots + SLOTS; each++)
        if (each->job.pending && (is_polled || each->server->call == each))
            tick_in(self, at_hand(each) && at_hand(each)->hung &&
                    lasted(each, now) >= FIRST_TURN ? SLOW_TICK : TICK);
}

/*
 * The follower.  It comes after the list of mounts, so it is closed after that has cancelled
 * every probe.
 */

static int
open_prober(void *follower)
{
    prober         *self = follower;
    pool           *its;

    self->main_thread = pthread_self();
    for (its = self->pools; its < self->pools + NETSNMP_MIRROR_HAZARDS; its++) {
        its->slots = its == self->pools ? self->slots : its[-1].end;
        its->end = its->slots + (its == self->pools ? FEW_SLOTS : MANY_SLOTS);
        open_queues(its->queues);
    }
    return 0;
}

static void
close_prober(void *follower)
{
    prober         *self = follower;
    slot           *each;

    for (each = self->slots; each < self->slots + SLOTS; each++) {
        if (each->job.pending)
            finish_batch(each);
        netsnmp_mirror_statfs_free(each->batch);
        free(each->probes);
    }
}

static const netsnmp_mirror_follower_type prober_type = {
    .size = sizeof(prober),
    .trees = { { offsetof(prober, servers), sizeof(record), sizeof(uint64_t) } },
    .timers = { { offsetof(prober, timer), tick } },
    .open = open_prober,
    .close = close_prober
};

void
netsnmp_mirror_probe_start(netsnmp_mirror_query *query, netsnmp_mirror_probe *probe, int helper)
{
    prober         *self = probe->server ? NULL :
        netsnmp_mirror_follow(query->netns, &prober_type, NULL);

    if (!self || (probe->server = server_of(self, probe)) == NULL)
        return;
    self->helper = helper;
    probe->started = query->now;
    netsnmp_mirror_ring_move(&probe->queued, &probe->server->queues[UNSUSPECTED]);
    line_up(probe->server);
    tick_in(self, 0);
}

const netsnmp_mirror_space *
netsnmp_mirror_probe_wait(netsnmp_mirror_query *query, netsnmp_mirror_probe *probe)
{
    server         *its = probe->server;
    pool           *its_pool = &its->prober->pools[its->hazard];
    int             is_suspect = probe->blocked_since || probe->hung;
    uint64_t        since = probe->blocked_since, until = NETSNMP_MIRROR_NEVER;

    note_poll(its->prober, query->now);
    if (is_jammed(its) || is_all_stuck(its_pool))
        return NULL;
    if (!is_suspect && !probe->place) {
        netsnmp_mirror_ring_move(&probe->queued, its->queues[UNSUSPECTED].next);
        if (its->queued.next)
            netsnmp_mirror_ring_move(&its->queued, its_pool->queues[UNSUSPECTED].next);
    }
    /* Only a busy machine keeps a local mount. */
    if (!since && (its->hazard || probe->hung))
        since = its->silent_since;
    if (since)
        until = SNMP_MAX(since, SNMP_MAX(probe->started, its->prober->woke)) +
            (is_suspect ? CALL_WAIT : NETSNMP_MIRROR_SAMPLE_WAIT);
    /* While answers come, a walk must not miss a sound mount. */
    if (!probe->answered && (!its->hazard || (its->has_answered && !its->was_killed)))
        netsnmp_mirror_wait(query, &query->deadlines.for_loads, NETSNMP_MIRROR_LOAD_WAIT, until);
    else
        netsnmp_mirror_wait_for_sample(query, until);
    return probe->answered ? &probe->space : NULL;
}

void
netsnmp_mirror_probe_cancel(netsnmp_mirror_probe *probe)
{
    server         *its = probe->server;

    if (its) {
        tick_in(its->prober, 0);
        leave_server(probe);
        line_up(its);
    }
    *probe = (netsnmp_mirror_probe) {
        .path = probe->path, .server_key = probe->server_key, .hazard = probe->hazard
    };
}

uint32_t
netsnmp_mirror_count_hung_mounts(netsnmp_mirror_netns *netns)
{
    prober         *self = netsnmp_mirror_follower_of(netns, &prober_type, NULL);

    if (self && self->hung)
        note_poll(self, netsnmp_mirror_now());
    return self ? self->hung : 0;
}

void
netsnmp_mirror_stop_probing(netsnmp_mirror_netns *netns)
{
    prober         *self = netsnmp_mirror_follower_of(netns, &prober_type, NULL);
    int             i;

    for (i = 0; self && i < SLOTS; i++)
        if (self->slots[i].job.pending)
            netsnmp_mirror_statfs_kill(self->slots[i].batch);
}
