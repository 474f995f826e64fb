#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>

#include "sampler.h"

/* Asking for one link costs about as much as this many links in a dump. */
#define ONE_IN_LINKS 128
#define IDLE_TIME NETSNMP_MIRROR_SECONDS(10)
#define ONE_RETRY NETSNMP_MIRROR_MS(100)
#define ALL_RETRY NETSNMP_MIRROR_SECONDS(3)

struct fetch {
    netsnmp_mirror_job job;
    netsnmp_mirror_socket *sock;
    int             rc;
    uint64_t        not_before; /* after a failure */
};

typedef struct sampler {
    netsnmp_mirror_follower follower;
    const netsnmp_mirror_source *source;
    struct fetch    one, all;
    netsnmp_mirror_link asked;
    void           *answer, *zero;
    netsnmp_mirror_samples *coming;

    netsnmp_mirror_samples *singles, *whole;
    uint64_t        whole_at;   /* 0 while there is none */
    uint32_t        gone;       /* the link that the kernel last denied... */
    uint64_t        gone_at;    /* ...and when */
    uint64_t        last_use, misses_since;
    size_t          uses, misses;
    netsnmp_mirror_timer idle_timer;
} sampler;

static int
open_socket(struct fetch *fetch, int protocol)
{
    if (fetch->sock || protocol == NETSNMP_MIRROR_NO_SOCKET)
        return 0;
    return netsnmp_mirror_socket_open(&fetch->sock, protocol);
}

static void
close_socket(struct fetch *fetch)
{
    netsnmp_mirror_socket_close(fetch->sock);
    fetch->sock = NULL;
}

static void
fetch_one(void *context)
{
    sampler        *self = context;

    memset(self->answer, 0, self->source->value_size);
    self->one.rc = open_socket(&self->one, self->source->one_protocol);
    if (self->one.rc == 0)
        self->one.rc = self->source->fetch_one(self->one.sock, &self->asked,
                                               self->answer);
    if (self->one.job.place)
        close_socket(&self->one);
}

static void
fetch_all(void *context)
{
    sampler        *self = context;

    self->coming = netsnmp_mirror_samples_new(self->source);
    self->all.rc = self->coming ?
        open_socket(&self->all, self->source->all_protocol) : -ENOMEM;
    if (self->all.rc == 0)
        self->all.rc = self->source->fetch_all(self->all.sock, self->coming);
    if (self->all.job.place)
        close_socket(&self->all);
}

static void
keep_one(void *context)
{
    sampler        *self = context;
    netsnmp_mirror_netns *netns = self->follower.netns;
    int             rc = self->one.rc;

    if (rc == 0 && !self->singles)
        self->singles = netsnmp_mirror_samples_new(self->source);
    if (rc == 0 && netsnmp_mirror_link_at(netns, self->asked.if_index) &&
        (!self->singles ||
         netsnmp_mirror_samples_put(self->singles, &self->asked, self->answer,
                                    self->one.job.began) < 0))
        rc = -ENOMEM;
    if (rc == -ENODEV) {
        self->gone = self->asked.if_index;
        self->gone_at = self->one.job.began;
    } else if (rc < 0) {
        self->one.not_before = netsnmp_mirror_now() + ONE_RETRY;
    }
    netsnmp_mirror_loop_progress(netns->loop);
}

static void
replace_whole(sampler *self, netsnmp_mirror_samples *samples, uint64_t taken)
{
    netsnmp_mirror_netns *netns = self->follower.netns;

    if (self->whole)
        netsnmp_mirror_discard(netns, netsnmp_mirror_count(&netns->links),
                               netsnmp_mirror_samples_free, self->whole);
    self->whole = samples;
    self->whole_at = taken;
    self->uses = self->misses = 0;
}

static void
keep_all(void *context)
{
    sampler        *self = context;

    if (self->all.rc == 0) {
        replace_whole(self, self->coming, self->all.job.began);
    } else {
        netsnmp_mirror_samples_free(self->coming);
        self->all.not_before = netsnmp_mirror_now() +
            (self->source->fetch_one ? ALL_RETRY : ONE_RETRY);
    }
    self->coming = NULL;
    netsnmp_mirror_loop_progress(self->follower.netns->loop);
}

static void
rest_if_idle(void *context)
{
    sampler        *self = context;

    if (self->one.job.pending || self->all.job.pending ||
        netsnmp_mirror_now() - self->last_use < IDLE_TIME) {
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->idle_timer, IDLE_TIME);
        return;
    }
    close_socket(&self->one);
    close_socket(&self->all);
    if (self->source->flags & NETSNMP_MIRROR_KEEP_OLD)
        return;
    replace_whole(self, NULL, 0);
    netsnmp_mirror_samples_free(self->singles);
    self->singles = NULL;
}

/* Returns whether the fetch is under way, from now or from before. */
static int
start(sampler *self, struct fetch *fetch, uint64_t now)
{
    if (!fetch->job.pending && now >= fetch->not_before) {
        netsnmp_mirror_submit(self->follower.netns, &fetch->job);
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->idle_timer, IDLE_TIME);
    }
    return fetch->job.pending;
}

/* The rows, which came first, have taken what they keep of a deleted link. */
static void
link_changed(void *follower, const void *before, void *after)
{
    sampler        *self = follower;

    if (!after && self->singles)
        netsnmp_mirror_samples_remove(self->singles, before);
}

static int
open_sampler(void *follower)
{
    sampler        *self = follower;

    self->source = self->follower.subject;
    self->one.job = NETSNMP_MIRROR_JOB(fetch_one, keep_one, self);
    self->all.job = NETSNMP_MIRROR_JOB(fetch_all, keep_all, self);
    self->idle_timer = NETSNMP_MIRROR_TIMER(rest_if_idle, self);
    self->answer = malloc(self->source->value_size);
    self->zero = calloc(1, self->source->value_size);
    return self->answer && self->zero ? 0 : -1;
}

static void
close_sampler(void *follower)
{
    sampler        *self = follower;

    netsnmp_mirror_timer_cancel(self->follower.netns->loop, &self->idle_timer);
    close_socket(&self->one);
    close_socket(&self->all);
    netsnmp_mirror_samples_free(self->coming);
    netsnmp_mirror_samples_free(self->singles);
    netsnmp_mirror_samples_free(self->whole);
    free(self->answer);
    free(self->zero);
}

static const netsnmp_mirror_follower_type sampler_type = {
    .size = sizeof(sampler),
    .open = open_sampler,
    .close = close_sampler,
    .link_changed = link_changed
};

static const void *
newest(const sampler *self, netsnmp_mirror_demand *demand)
{
    uint64_t        in_whole = 0, alone = 0;
    const void     *listed = !self->whole ? NULL :
        netsnmp_mirror_samples_find(self->whole, demand->link, &in_whole);
    const void     *single = !self->singles ? NULL :
        netsnmp_mirror_samples_find(self->singles, demand->link, &alone);

    /* A dump's silence confirms a zero, but only the link itself can give one. */
    if (!listed && single && (self->source->flags & NETSNMP_MIRROR_OMITS_ZERO) &&
        alone >= demand->not_before && alone < self->whole_at &&
        memcmp(single, self->zero, self->source->value_size) == 0)
        alone = self->whole_at;
    demand->taken = alone > in_whole ? alone : in_whole;
    return alone > in_whole ? single : listed;
}

/* For a part of a namespace, "all" would be the links of every other part too. */
static int
may_fetch_all(const sampler *self)
{
    return self->source->fetch_all && !netsnmp_mirror_is_part(self->follower.netns->place);
}

/* Returns the fetch that will bring the link's value, or NULL. */
static const struct fetch *
send_for(sampler *self, const netsnmp_mirror_demand *demand, uint64_t now,
         uint64_t oldest)
{
    size_t          links = netsnmp_mirror_count(&self->follower.netns->links);
    int             whole_is_old = self->whole_at < oldest || !self->whole_at;

    if (!self->source->fetch_one)
        return start(self, &self->all, now) ? &self->all : NULL;
    if (now - self->misses_since > demand->max_age) {
        self->misses_since = now;
        self->misses = 0;
    }
    /* Dumping a small host takes no longer than asking for one link. */
    if (may_fetch_all(self) && whole_is_old && demand->max_age &&
        self->misses >= links / ONE_IN_LINKS && start(self, &self->all, now) &&
        links < ONE_IN_LINKS)
        return &self->all;
    if (!self->one.job.pending) {
        self->asked = *demand->link;
        self->misses++;
    }
    return start(self, &self->one, now) ? &self->one : NULL;
}

const void     *
netsnmp_mirror_sample(netsnmp_mirror_query *query, netsnmp_mirror_demand *demand)
{
    sampler        *self = netsnmp_mirror_follow(query->netns, &sampler_type, demand->source);
    uint64_t        oldest = netsnmp_mirror_oldest(query, demand->max_age);
    const struct fetch *fetch;
    const void     *value;
    int             fresh;

    if (!self)
        return NULL;
    if (oldest < demand->not_before)
        oldest = demand->not_before;
    self->last_use = query->now;
    value = newest(self, demand);
    fresh = value && demand->taken >= oldest;
    self->uses += (size_t) fresh;
    if (query->now > self->whole_at + demand->max_age / 2 && demand->max_age &&
        (demand->only_if_held ||
         (fresh && self->whole_at &&
          self->uses >= netsnmp_mirror_count(&query->netns->links) / ONE_IN_LINKS + 4)))
        start(self, &self->all, query->now);
    if (fresh || demand->only_if_held)
        return fresh ? value : NULL;

    /* Its event is on the way. */
    demand->link_gone =
        (self->gone == demand->link->if_index && self->gone_at >= oldest) ||
        (!self->source->fetch_one && self->whole_at && self->whole_at >= oldest);
    fetch = demand->link_gone ? NULL : send_for(self, demand, query->now, oldest);
    /* If the last question is still stuck, the next would only wait too. */
    if (fetch && demand->wait)
        netsnmp_mirror_wait_for_sample(query, fetch->job.began + demand->wait);
    else if (fetch)
        netsnmp_mirror_wait_for_job(query, &fetch->job, value);
    return NULL;
}

const void     *
netsnmp_mirror_last_sample(netsnmp_mirror_netns *netns, netsnmp_mirror_demand *demand)
{
    const sampler  *self = netsnmp_mirror_follower_of(netns, &sampler_type, demand->source);

    return self ? newest(self, demand) : NULL;
}

const void     *
netsnmp_mirror_best_sample(netsnmp_mirror_query *query, netsnmp_mirror_demand *demand)
{
    const void     *value = netsnmp_mirror_sample(query, demand);

    return value || query->wait_until ?
        value : netsnmp_mirror_last_sample(query->netns, demand);
}

void
netsnmp_mirror_sample_all(netsnmp_mirror_netns *netns, const netsnmp_mirror_source *source)
{
    sampler        *self = netsnmp_mirror_follow(netns, &sampler_type, source);

    if (self)
        start(self, &self->all, netsnmp_mirror_now());
}
