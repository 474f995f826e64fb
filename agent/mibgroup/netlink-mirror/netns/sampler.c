#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>

#include "fetch.h"
#include "sampler.h"

/* Asking for one link costs about as much as this many links in a dump. */
#define ONE_IN_LINKS 128
#define ONE_RETRY NETSNMP_MIRROR_MS(100)
#define ALL_RETRY NETSNMP_MIRROR_SECONDS(3)

typedef struct sampler {
    netsnmp_mirror_follower follower;
    const netsnmp_mirror_source *source;
    netsnmp_mirror_fetch one, all;
    netsnmp_mirror_socket *one_sock, *all_sock;
    netsnmp_mirror_link asked;
    void           *answer, *zero;
    netsnmp_mirror_samples *coming;

    netsnmp_mirror_samples *singles, *whole;
    uint64_t        whole_at;   /* 0 while there is none */
    uint32_t        gone;       /* the link that the kernel last denied... */
    uint64_t        gone_at;    /* ...and when */
    uint64_t        misses_since;
    size_t          uses, misses;
} sampler;

static int
open_socket(netsnmp_mirror_socket **sock, int protocol)
{
    return *sock || protocol == NETSNMP_MIRROR_NO_SOCKET ? 0 :
        netsnmp_mirror_socket_open(sock, protocol);
}

static void
close_socket(netsnmp_mirror_socket **sock)
{
    netsnmp_mirror_socket_close(*sock);
    *sock = NULL;
}

static int
fetch_one(void *follower)
{
    sampler        *self = follower;
    int             rc = open_socket(&self->one_sock, self->source->one_protocol);

    memset(self->answer, 0, self->source->value_size);
    if (rc == 0)
        rc = self->source->fetch_one(self->one_sock, &self->asked, self->answer);
    if (netsnmp_mirror_job_place())
        close_socket(&self->one_sock);
    return rc;
}

static int
fetch_all(void *follower)
{
    sampler        *self = follower;
    int             rc;

    self->coming = netsnmp_mirror_samples_new(self->source);
    rc = self->coming ? open_socket(&self->all_sock, self->source->all_protocol) : -ENOMEM;
    if (rc == 0)
        rc = self->source->fetch_all(self->all_sock, self->coming);
    if (netsnmp_mirror_job_place())
        close_socket(&self->all_sock);
    return rc;
}

static int
keep_one(void *follower, int rc)
{
    sampler        *self = follower;

    if (rc == -ENODEV) {
        self->gone = self->asked.kernel_index;
        self->gone_at = self->one.job.began;
        return 0;
    }
    if (rc < 0 || !netsnmp_mirror_link_at(self->follower.netns, self->asked.if_index))
        return rc;
    if (!self->singles)
        self->singles = netsnmp_mirror_samples_new(self->source);
    return !self->singles ? -ENOMEM :
        netsnmp_mirror_samples_put(self->singles, &self->asked, self->answer, self->one.job.began);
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

static int
keep_all(void *follower, int rc)
{
    sampler        *self = follower;

    if (rc == 0)
        replace_whole(self, self->coming, self->all.job.began);
    else
        netsnmp_mirror_samples_free(self->coming);
    self->coming = NULL;
    return rc;
}

static void
expire_singles(void *follower)
{
    sampler        *self = follower;

    close_socket(&self->one_sock);
    if (self->source->flags & NETSNMP_MIRROR_KEEP_OLD)
        return;
    netsnmp_mirror_samples_free(self->singles);
    self->singles = NULL;
}

static void
expire_whole(void *follower)
{
    sampler        *self = follower;

    close_socket(&self->all_sock);
    if (!(self->source->flags & NETSNMP_MIRROR_KEEP_OLD))
        replace_whole(self, NULL, 0);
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
    static const netsnmp_mirror_fetch_type one = { fetch_one, keep_one, expire_singles };
    static const netsnmp_mirror_fetch_type all = { fetch_all, keep_all, expire_whole };
    sampler        *self = follower;

    self->source = self->follower.subject;
    netsnmp_mirror_fetch_open(&self->one, &one, follower, NULL);
    netsnmp_mirror_fetch_open(&self->all, &all, follower, NULL);
    self->one.retry_pause = ONE_RETRY;
    self->all.retry_pause = self->source->fetch_one ? ALL_RETRY : ONE_RETRY;
    self->answer = malloc(self->source->value_size);
    self->zero = calloc(1, self->source->value_size);
    return self->answer && self->zero ? 0 : -1;
}

static void
close_sampler(void *follower)
{
    sampler        *self = follower;

    netsnmp_mirror_fetch_close(&self->one);
    netsnmp_mirror_fetch_close(&self->all);
    close_socket(&self->one_sock);
    close_socket(&self->all_sock);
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
static const netsnmp_mirror_fetch *
send_for(sampler *self, const netsnmp_mirror_demand *demand, uint64_t now,
         uint64_t oldest)
{
    size_t          links = netsnmp_mirror_count(&self->follower.netns->links);
    int             whole_is_old = self->whole_at < oldest || !self->whole_at;

    if (!self->source->fetch_one)
        return netsnmp_mirror_fetch_start(&self->all, now) ? &self->all : NULL;
    if (now - self->misses_since > demand->max_age) {
        self->misses_since = now;
        self->misses = 0;
    }
    /* Dumping a small host takes no longer than asking for one link. */
    if (may_fetch_all(self) && whole_is_old && demand->max_age &&
        self->misses >= links / ONE_IN_LINKS && netsnmp_mirror_fetch_start(&self->all, now) &&
        links < ONE_IN_LINKS)
        return &self->all;
    if (!self->one.is_under_way) {
        self->asked = *demand->link;
        self->misses++;
    }
    return netsnmp_mirror_fetch_start(&self->one, now) ? &self->one : NULL;
}

const void     *
netsnmp_mirror_sample(netsnmp_mirror_query *query, netsnmp_mirror_demand *demand)
{
    sampler        *self = netsnmp_mirror_follow(query->netns, &sampler_type, demand->source);
    uint64_t        oldest = netsnmp_mirror_oldest(query, demand->max_age);
    const netsnmp_mirror_fetch *fetch;
    const void     *value;
    int             fresh;

    if (!self)
        return NULL;
    if (oldest < demand->not_before)
        oldest = demand->not_before;
    self->one.last_use = self->all.last_use = query->now;
    value = newest(self, demand);
    fresh = value && demand->taken >= oldest;
    self->uses += (size_t) fresh;
    if (query->now > self->whole_at + demand->max_age / 2 && demand->max_age &&
        (demand->only_if_held ||
         (fresh && self->whole_at &&
          self->uses >= netsnmp_mirror_count(&query->netns->links) / ONE_IN_LINKS + 4)))
        netsnmp_mirror_fetch_start(&self->all, query->now);
    if (fresh || demand->only_if_held)
        return fresh ? value : NULL;

    /* Its event is on the way. */
    demand->link_gone =
        (self->gone == demand->link->kernel_index && self->gone_at >= oldest) ||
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
        netsnmp_mirror_fetch_start(&self->all, netsnmp_mirror_now());
}
