#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "../kernel/worker.h"
#include "../mirror.h"
#include "../timer.h"
#include "objects.h"
#include "sampler.h"

/* Asking for one link costs about as much as this many links in a dump. */
#define ONE_IN_LINKS 128
/* While all are on their way, sleeping this long is cheaper than asking. */
#define GLANCE NETSNMP_MIRROR_MS(1)
#define IDLE_TIME NETSNMP_MIRROR_MS(10 * 1000)
/* A result that nobody collects would sit beside the one that it replaces. */
#define COLLECT_DELAY NETSNMP_MIRROR_MS(100)
#define ALL_RETRY NETSNMP_MIRROR_MS(3 * 1000)

/* While it is pending, only the worker may touch the rest. */
struct job {
    int             pending;
    uint64_t        began;
    netsnmp_mirror_worker *worker;

    const netsnmp_mirror_source *source;
    netsnmp_mirror_socket *sock;
    int             rc;
    netsnmp_mirror_link link;
    void           *value;
    netsnmp_mirror_samples *samples;
};

struct netsnmp_mirror_sampler {
    netsnmp_mirror_sampler *next;
    const netsnmp_mirror_source *source;
    struct job      one, all;
    netsnmp_mirror_samples *held;
    uint64_t        complete_at;        /* of the fetch_all in held, or 0 */
    uint64_t        all_not_before;
    uint64_t        last_use, misses_since;
    size_t          uses, misses, singles;
    void           *zero;
};

static netsnmp_mirror_sampler *samplers;

static void     free_idle(void);
static netsnmp_mirror_timer idle_timer = { free_idle, 0, NULL };

netsnmp_mirror_sampler *
netsnmp_mirror_sampler_new(const netsnmp_mirror_source *source)
{
    size_t          value_size = (source->value_size + 7) / 8 * 8;
    size_t          own_size = (sizeof(netsnmp_mirror_sampler) + 7) / 8 * 8;
    netsnmp_mirror_sampler *sampler = calloc(1, own_size + 2 * value_size);

    if (!sampler)
        return NULL;
    sampler->source = sampler->one.source = sampler->all.source = source;
    sampler->zero = (char *) sampler + own_size;
    sampler->one.value = (char *) sampler->zero + value_size;
    sampler->next = samplers;
    samplers = sampler;
    return sampler;
}

static int
open_socket(struct job *job, int protocol)
{
    if (job->sock || protocol == NETSNMP_MIRROR_NO_SOCKET)
        return 0;
    return netsnmp_mirror_socket_open(&job->sock, protocol);
}

static void
fetch_one(void *context)
{
    struct job     *job = context;

    memset(job->value, 0, job->source->value_size);
    job->rc = open_socket(job, job->source->one_protocol);
    if (job->rc == 0)
        job->rc = job->source->fetch_one(job->sock, &job->link, job->value);
}

static void
fetch_all(void *context)
{
    struct job     *job = context;

    job->samples = netsnmp_mirror_samples_new(job->source);
    job->rc = job->samples ? open_socket(job, job->source->all_protocol) : -ENOMEM;
    if (job->rc == 0)
        job->rc = job->source->fetch_all(job->sock, job->samples);
}

static void
start(struct job *job, void (*fetch)(void *))
{
    job->pending = 1;
    job->began = netsnmp_mirror_now();
    if (netsnmp_mirror_worker_run(&job->worker, fetch, job) < 0)
        fetch(job);
    netsnmp_mirror_timer_set(&idle_timer, IDLE_TIME);
}

/* Whether a pending job is over by the deadline; it then stops pending. */
static int
finishes(struct job *job, uint64_t deadline)
{
    if (!job->pending || !netsnmp_mirror_worker_idle(job->worker, deadline))
        return 0;
    job->pending = 0;
    return 1;
}

static void
hold(netsnmp_mirror_sampler *sampler, netsnmp_mirror_samples *samples,
     uint64_t complete_at)
{
    netsnmp_mirror_samples_free(sampler->held);
    if (sampler->complete_at)
        netsnmp_mirror_trim(netsnmp_mirror_count(NETSNMP_MIRROR_LINKS));
    sampler->held = samples;
    sampler->complete_at = complete_at;
    sampler->uses = sampler->misses = sampler->singles = 0;
}

static void
collect_one(netsnmp_mirror_sampler *sampler, uint64_t deadline)
{
    struct job     *job = &sampler->one;

    if (!finishes(job, deadline) || job->rc < 0)
        return;
    /* Start afresh now and then, or those of deleted links would pile up. */
    if (!sampler->held || sampler->singles++ >
        2 * netsnmp_mirror_count(NETSNMP_MIRROR_LINKS) + 1024)
        hold(sampler, netsnmp_mirror_samples_new(sampler->source), 0);
    if (sampler->held)
        netsnmp_mirror_samples_put(sampler->held, &job->link, job->value,
                                   job->began);
}

static void
collect_all(netsnmp_mirror_sampler *sampler, uint64_t deadline)
{
    struct job     *job = &sampler->all;

    if (!finishes(job, deadline))
        return;
    if (job->rc == 0) {
        hold(sampler, job->samples, job->began);
    } else {
        netsnmp_mirror_samples_free(job->samples);
        if (sampler->source->fetch_one)
            sampler->all_not_before = job->began + ALL_RETRY;
    }
    job->samples = NULL;
}

static void
start_all(netsnmp_mirror_sampler *sampler, uint64_t now)
{
    if (sampler->source->fetch_all && !sampler->all.pending &&
        now >= sampler->all_not_before) {
        start(&sampler->all, fetch_all);
        netsnmp_mirror_timer_set(&idle_timer, COLLECT_DELAY);
    }
}

static void
free_idle(void)
{
    uint64_t        now = netsnmp_mirror_now();
    netsnmp_mirror_sampler *sampler;

    for (sampler = samplers; sampler; sampler = sampler->next) {
        int             keeps = sampler->source->flags & NETSNMP_MIRROR_KEEP_OLD;

        collect_all(sampler, 0);
        if (!keeps && now - sampler->last_use >= IDLE_TIME)
            hold(sampler, NULL, 0);
        if (sampler->all.pending)
            netsnmp_mirror_timer_set(&idle_timer, COLLECT_DELAY);
        else if (sampler->held && !keeps)
            netsnmp_mirror_timer_set(&idle_timer, IDLE_TIME);
    }
}

static const void *
look_up(const netsnmp_mirror_sampler *sampler, const netsnmp_mirror_link *link,
        uint64_t oldest, uint64_t *taken)
{
    uint64_t        when = sampler->complete_at;
    const void     *value = sampler->held ?
        netsnmp_mirror_samples_find(sampler->held, link, &when) : NULL;

    if (!value && when && (sampler->source->flags & NETSNMP_MIRROR_ABSENT_IS_ZERO))
        value = sampler->zero;
    if (!value || when < oldest)
        return NULL;
    if (taken)
        *taken = when;
    return value;
}

static void
ask_for_one(netsnmp_mirror_sampler *sampler, const netsnmp_mirror_link *link,
            uint64_t patience)
{
    struct job     *job = &sampler->one;

    /* If the last question is still stuck, the next would only wait too. */
    collect_one(sampler, job->began + patience);
    if (job->pending)
        return;
    job->link = *link;
    start(job, fetch_one);
    collect_one(sampler, job->began + patience);
}

const void     *
netsnmp_mirror_sample(netsnmp_mirror_sampler *sampler,
                      const netsnmp_mirror_link *link,
                      const netsnmp_mirror_demand *demand, uint64_t *taken)
{
    size_t          worth_all =
        netsnmp_mirror_count(NETSNMP_MIRROR_LINKS) / ONE_IN_LINKS + 4;
    uint64_t        now = netsnmp_mirror_now();
    uint64_t        oldest = now > demand->max_age ? now - demand->max_age : 0;
    const void     *value;

    if (!sampler)
        return NULL;
    if (oldest < demand->not_before)
        oldest = demand->not_before;
    sampler->last_use = now;
    collect_all(sampler, 0);
    value = look_up(sampler, link, oldest, taken);
    if (value)
        sampler->uses++;
    if (now - sampler->complete_at > demand->max_age / 2 &&
        (demand->eager ||
         (value && sampler->complete_at && sampler->uses >= worth_all)))
        start_all(sampler, now);
    if (value || !demand->patience)
        return value;

    if (!sampler->source->fetch_one) {
        netsnmp_mirror_sample_all(sampler, demand->patience);
        return look_up(sampler, link, demand->not_before, taken);
    }
    if (now - sampler->misses_since > demand->max_age) {
        sampler->misses_since = now;
        sampler->misses = 0;
    }
    if (++sampler->misses >= worth_all && demand->max_age)
        start_all(sampler, now);
    if (sampler->all.pending) {
        collect_all(sampler, now + GLANCE);
        value = look_up(sampler, link, oldest, taken);
        if (value)
            return value;
    }
    ask_for_one(sampler, link, demand->patience);
    return look_up(sampler, link, oldest, taken);
}

int
netsnmp_mirror_sampler_stalled(const netsnmp_mirror_sampler *sampler)
{
    return !sampler || sampler->one.pending || sampler->one.rc != -ENODEV;
}

const void     *
netsnmp_mirror_last_sample(netsnmp_mirror_sampler *sampler,
                           const netsnmp_mirror_link *link, uint64_t *taken)
{
    return sampler ? look_up(sampler, link, 0, taken) : NULL;
}

void
netsnmp_mirror_sample_all(netsnmp_mirror_sampler *sampler, uint64_t patience)
{
    if (!sampler)
        return;
    collect_all(sampler, 0);
    start_all(sampler, netsnmp_mirror_now());
    collect_all(sampler, patience ? sampler->all.began + patience : 0);
}
