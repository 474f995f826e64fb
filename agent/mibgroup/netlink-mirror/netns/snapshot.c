#include <net-snmp/net-snmp-config.h>

#include "fetch.h"
#include "snapshot.h"

/* A walk keeps its contents for this long, unless it pauses for longer. */
#define LONGEST_WALK NETSNMP_MIRROR_SECONDS(30)
#define LONGEST_WALK_PAUSE NETSNMP_MIRROR_SECONDS(5)
#define SUPPLEMENT_AGE NETSNMP_MIRROR_SECONDS(1)
/* What was read this quickly is freed for less than it costs to wake a worker. */
#define QUICK_READING NETSNMP_MIRROR_MS(2)

typedef struct snapshot {
    netsnmp_mirror_follower follower;
    const netsnmp_mirror_reader *reader;
    /* The reader may be part of a follower that is closed first. */
    void            (*free)(void *contents);
    int             supplements;
    netsnmp_mirror_fetch fetch;
    void           *contents, *coming;
} snapshot;

static void
discard(snapshot *self, void **contents)
{
    if (self->supplements ||
        (contents == &self->contents && self->fetch.arrived - self->fetch.began < QUICK_READING))
        self->free(*contents);
    else if (*contents)
        netsnmp_mirror_workers_discard(self->follower.netns->loop->workers, self->free, *contents);
    *contents = NULL;
}

static int
read_host(void *follower)
{
    snapshot       *self = follower;

    return self->reader->read(self->reader, &self->coming);
}

static void
expire(void *follower)
{
    snapshot       *self = follower;

    if (!self->supplements)
        discard(self, &self->contents);
}

static int
keep(void *follower, int rc)
{
    snapshot       *self = follower;

    if (rc < 0) {
        expire(self);
        discard(self, &self->coming);
        return rc;
    }
    discard(self, &self->contents);
    self->contents = self->coming;
    self->coming = NULL;
    return 0;
}

static int
open_snapshot(void *follower)
{
    static const netsnmp_mirror_fetch_type type = { read_host, keep, expire };
    snapshot       *self = follower;

    self->reader = self->follower.subject;
    self->free = self->reader->free;
    netsnmp_mirror_fetch_open(&self->fetch, &type, follower, self->reader->name);
    return 0;
}

static void
close_snapshot(void *follower)
{
    snapshot       *self = follower;

    netsnmp_mirror_fetch_close(&self->fetch);
    self->free(self->coming);
    self->free(self->contents);
}

static const netsnmp_mirror_follower_type snapshot_type = {
    .size = sizeof(snapshot),
    .open = open_snapshot,
    .close = close_snapshot
};

static void    *
load(netsnmp_mirror_query *query, snapshot *self)
{
    query->failed |= !self || !netsnmp_mirror_fetch_start(&self->fetch, query->now) ||
        !netsnmp_mirror_wait_for_load(query);
    if (!query->failed)
        query->awaits = &self->fetch.owner->netns->waiters;
    return NULL;
}

void           *
netsnmp_mirror_snapshot_in(netsnmp_mirror_query *query, netsnmp_mirror_netns *keeper,
                           const netsnmp_mirror_reader *reader, uint64_t max_age)
{
    snapshot       *self = netsnmp_mirror_follow(keeper, &snapshot_type, reader);

    if (!self || !self->contents)
        return load(query, self);
    if (query->mid_walk && query->now - self->fetch.last_use < LONGEST_WALK_PAUSE &&
        max_age < LONGEST_WALK)
        max_age = LONGEST_WALK;
    self->fetch.last_use = query->now;
    /* Their age counts from arrival, or a slow reading would be too old at once. */
    if (self->fetch.arrived < netsnmp_mirror_oldest(query, max_age) &&
        netsnmp_mirror_fetch_start(&self->fetch, query->now) &&
        netsnmp_mirror_wait_for_sample(query, self->fetch.job.began + NETSNMP_MIRROR_SAMPLE_WAIT)) {
        query->awaits = &keeper->waiters;
        return NULL;
    }
    return self->contents;
}

void           *
netsnmp_mirror_supplement(netsnmp_mirror_query *query, const netsnmp_mirror_reader *reader)
{
    snapshot       *self = netsnmp_mirror_follow(query->netns, &snapshot_type, reader);

    if (!self)
        return NULL;
    self->supplements = 1;
    if (self->fetch.began <= netsnmp_mirror_oldest(query, SUPPLEMENT_AGE) &&
        netsnmp_mirror_fetch_start(&self->fetch, query->now))
        netsnmp_mirror_wait_for_job(query, &self->fetch.job, self->contents);
    return self->contents;
}

void           *
netsnmp_mirror_snapshot_after(netsnmp_mirror_query *query,
                              const netsnmp_mirror_reader *reader,
                              const netsnmp_mirror_reader *earlier)
{
    netsnmp_mirror_netns *keeper = query->netns->commons ? query->netns->commons : query->netns;
    const snapshot *first = netsnmp_mirror_follow(query->netns, &snapshot_type, earlier);
    snapshot       *self = first ? netsnmp_mirror_follow(keeper, &snapshot_type, reader) : NULL;

    /* One begun for this very request will do, or the other's reloads could starve it. */
    if (!self || !self->contents ||
        (self->fetch.began < first->fetch.arrived && self->fetch.began < query->deadlines.began))
        return load(query, self);
    self->fetch.last_use = query->now;
    return self->contents;
}
