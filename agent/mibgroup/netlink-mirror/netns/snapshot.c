#include <net-snmp/net-snmp-config.h>

#include "snapshot.h"

#define IDLE_TIME NETSNMP_MIRROR_SECONDS(10)
/* A walk keeps its contents for this long, unless it pauses for longer. */
#define LONGEST_WALK NETSNMP_MIRROR_SECONDS(30)
#define LONGEST_WALK_PAUSE NETSNMP_MIRROR_SECONDS(5)
#define RETRY_PAUSE NETSNMP_MIRROR_MS(500)

typedef struct snapshot {
    netsnmp_mirror_follower follower;
    const netsnmp_mirror_reader *reader;
    /* The reader may be part of a follower that is closed first. */
    void            (*free)(void *contents);

    netsnmp_mirror_job job;
    void           *coming;
    int             rc;
    uint64_t        not_before; /* after a failure */

    void           *contents;
    /* Their age counts from arrival, or a slow reading would be too old at once. */
    uint64_t        began, arrived;
    uint64_t        last_use;
    netsnmp_mirror_timer idle_timer;
} snapshot;

static void
discard(snapshot *self, void **contents)
{
    if (*contents)
        netsnmp_mirror_workers_discard(self->follower.netns->loop->workers,
                                       self->reader->free, *contents);
    *contents = NULL;
}

static void
read_host(void *context)
{
    snapshot       *self = context;

    self->rc = self->reader->read(self->reader, &self->coming);
}

static void
keep(void *context)
{
    snapshot       *self = context;
    netsnmp_mirror_netns *netns = self->follower.netns;

    discard(self, &self->contents);
    if (self->rc == 0) {
        self->contents = self->coming;
        self->coming = NULL;
        self->began = self->job.began;
        self->arrived = netsnmp_mirror_now();
    } else {
        discard(self, &self->coming);
        netsnmp_mirror_complain(netns, "cannot read", self->reader->name, -self->rc);
        self->not_before = netsnmp_mirror_now() + RETRY_PAUSE;
    }
    netsnmp_mirror_loop_progress(netns->loop);
}

static void
rest_if_idle(void *context)
{
    snapshot       *self = context;
    uint64_t        idle = netsnmp_mirror_now() - self->last_use;

    if (self->job.pending)
        idle = 0;
    if (idle < IDLE_TIME)
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->idle_timer,
                                 IDLE_TIME - idle);
    else
        discard(self, &self->contents);
}

static int
open_snapshot(void *follower)
{
    snapshot       *self = follower;

    self->reader = self->follower.subject;
    self->free = self->reader->free;
    self->job = NETSNMP_MIRROR_JOB(read_host, keep, self);
    self->idle_timer = NETSNMP_MIRROR_TIMER(rest_if_idle, self);
    return 0;
}

static void
close_snapshot(void *follower)
{
    snapshot       *self = follower;

    netsnmp_mirror_timer_cancel(self->follower.netns->loop, &self->idle_timer);
    self->free(self->coming);
    self->free(self->contents);
}

static const netsnmp_mirror_follower_type snapshot_type = {
    .size = sizeof(snapshot),
    .open = open_snapshot,
    .close = close_snapshot
};

static snapshot *
snapshot_of(netsnmp_mirror_query *query, const netsnmp_mirror_reader *reader)
{
    snapshot       *self = netsnmp_mirror_follow(query->netns, &snapshot_type, reader);

    query->failed |= !self;
    return self;
}

/* Returns whether a reading is under way, from now or from before. */
static int
start(snapshot *self, uint64_t now)
{
    if (!self->job.pending && now >= self->not_before) {
        netsnmp_mirror_submit(self->follower.netns, &self->job);
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->idle_timer, IDLE_TIME);
    }
    return self->job.pending;
}

static void    *
load(netsnmp_mirror_query *query, snapshot *self)
{
    query->failed |= !start(self, query->now) || !netsnmp_mirror_wait_for_load(query);
    return NULL;
}

void           *
netsnmp_mirror_snapshot(netsnmp_mirror_query *query, const netsnmp_mirror_reader *reader,
                        uint64_t max_age)
{
    snapshot       *self = snapshot_of(query, reader);

    if (!self)
        return NULL;
    if (query->mid_walk && query->now - self->last_use < LONGEST_WALK_PAUSE &&
        max_age < LONGEST_WALK)
        max_age = LONGEST_WALK;
    self->last_use = query->now;
    if (!self->contents)
        return load(query, self);
    if (self->arrived < netsnmp_mirror_oldest(query, max_age) && start(self, query->now) &&
        netsnmp_mirror_wait_for_sample(query, self->job.began + NETSNMP_MIRROR_SAMPLE_WAIT))
        return NULL;
    return self->contents;
}

void           *
netsnmp_mirror_snapshot_after(netsnmp_mirror_query *query,
                              const netsnmp_mirror_reader *reader,
                              const netsnmp_mirror_reader *earlier)
{
    snapshot       *self = snapshot_of(query, reader), *first = snapshot_of(query, earlier);

    if (!self || !first)
        return NULL;
    self->last_use = query->now;
    /* One begun for this very request will do, or the other's reloads could starve it. */
    if (self->contents &&
        (self->began >= first->arrived || self->began >= query->deadlines.began))
        return self->contents;
    return load(query, self);
}
