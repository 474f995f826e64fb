#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "errand.h"

#define MOST_RUNNING 16
/* A reload tries again what hangs, but reloads must not use up the room of all the others. */
#define MOST_RUNNING_FOR_A_NAME 2

typedef struct errands {
    netsnmp_mirror_follower follower;
    struct errand  *first;
    unsigned        running;
} errands;

typedef struct errand {
    struct errand  *next;
    errands        *all;
    const netsnmp_mirror_errand_type *type;
    unsigned        number;
    int             is_forgotten, has_answer, is_hung;
    netsnmp_mirror_job job;
    uint64_t        asked;      /* 0 unless it is running, or waits its turn */
    uint64_t        answer_began, answer_came;
    void           *record, *answer;
    netsnmp_mirror_limiter complaints;
} errand;

static void
discard(errand **at)
{
    errand         *self = *at;

    *at = self->next;
    free(self->record);
    free(self->answer);
    free(self);
}

static int
may_start(const errand *self)
{
    const errand   *other;
    unsigned        earlier = 0;

    if (!self->asked || self->job.pending || self->all->running >= MOST_RUNNING)
        return 0;
    for (other = self->all->first; other; other = other->next)
        earlier += other->is_forgotten && other->job.pending && other->type == self->type &&
            strcmp(other->answer, self->answer) == 0;
    return earlier < MOST_RUNNING_FOR_A_NAME;
}

/* Frees those that are forgotten, and starts those whose turn has come. */
static void
tend(errands *all)
{
    errand        **at = &all->first, *self;

    while ((self = *at) != NULL) {
        if (self->is_forgotten && !self->job.pending) {
            discard(at);
            continue;
        }
        if (may_start(self)) {
            all->running++;
            netsnmp_mirror_submit(all->follower.netns, &self->job);
        }
        at = &self->next;
    }
}

static void
run(void *context)
{
    const errand   *self = context;

    self->type->run(self->record);
}

static void
keep_answer(void *context)
{
    errand         *self = context;

    memcpy(self->answer, self->record, self->type->size);
    self->has_answer = 1;
    self->is_hung = 0;
    self->asked = 0;
    self->answer_began = self->job.began;
    self->answer_came = netsnmp_mirror_now();
    self->all->running--;
    netsnmp_mirror_progress(self->all->follower.netns);
    tend(self->all);
}

static void
close_errands(void *follower)
{
    errands        *all = follower;

    while (all->first)
        discard(&all->first);
}

static const netsnmp_mirror_follower_type errands_type = {
    .size = sizeof(errands),
    .close = close_errands
};

/* NULL when out of memory. */
static errand  *
errand_of(netsnmp_mirror_netns *netns, const netsnmp_mirror_errand_type *type, unsigned number)
{
    errands        *all = netsnmp_mirror_follow(netns, &errands_type, NULL);
    errand        **at, *self;

    if (!all)
        return NULL;
    for (at = &all->first; (self = *at) != NULL; at = &self->next)
        if (self->type == type && self->number == number && !self->is_forgotten)
            return self;
    if ((*at = self = malloc(sizeof(*self))) == NULL)
        return NULL;
    *self = (errand) { .all = all, .type = type, .number = number,
                       .job = NETSNMP_MIRROR_JOB(run, keep_answer, self),
                       .record = calloc(1, type->size), .answer = malloc(type->size) };
    if (!self->record || !self->answer) {
        discard(at);
        return NULL;
    }
    self->job.may_hang = 1;
    type->fill(self->record, number);
    memcpy(self->answer, self->record, type->size);
    return self;
}

static void
start(errand *self)
{
    if (self && !self->asked) {
        self->asked = netsnmp_mirror_now();
        tend(self->all);
    }
}

void
netsnmp_mirror_start_errand(netsnmp_mirror_netns *netns, const netsnmp_mirror_errand_type *type,
                            unsigned number)
{
    start(errand_of(netns, type, number));
}

int
netsnmp_mirror_await_errand(netsnmp_mirror_query *query, const netsnmp_mirror_errand_type *type,
                            unsigned number, uint64_t max_age)
{
    errand         *self = errand_of(query->netns, type, number);

    query->failed |= !self;
    if (!self)
        return 0;
    if (self->has_answer && (max_age ? self->answer_came : self->answer_began) >=
        netsnmp_mirror_oldest(query, max_age))
        return 1;
    start(self);
    if (query->now < self->asked + type->patience) {
        query->failed |= !netsnmp_mirror_wait(query, &query->deadlines.for_loads,
                                              NETSNMP_MIRROR_LOAD_WAIT,
                                              self->asked + type->patience);
    } else if (!self->is_hung) {
        self->is_hung = 1;
        self->has_answer = 0;
        netsnmp_mirror_complain(query->netns, &self->complaints, "cannot read", self->answer,
                                ETIMEDOUT);
    }
    return 0;
}

void           *
netsnmp_mirror_errand_answer(netsnmp_mirror_netns *netns, const netsnmp_mirror_errand_type *type,
                             unsigned number)
{
    const errand   *self = errand_of(netns, type, number);

    return self && self->has_answer ? self->answer : NULL;
}

void
netsnmp_mirror_forget_errands(netsnmp_mirror_netns *netns, const netsnmp_mirror_errand_type *type)
{
    errands        *all = netns ? netsnmp_mirror_follow(netns, &errands_type, NULL) : NULL;
    errand         *each;

    if (!all)
        return;
    for (each = all->first; each; each = each->next)
        each->is_forgotten |= each->type == type;
    tend(all);
}
