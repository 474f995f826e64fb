/*
 * One attempt to answer a request.  Nothing blocks in it: what is not at hand is
 * sent for, and the query is marked as waiting.  Its result is then void, and the
 * handler parks the request and makes another attempt later.
 */
#ifndef NETSNMP_MIRROR_QUERY_H
#define NETSNMP_MIRROR_QUERY_H

#include "netns.h"

/* For all of a PDU's newer values: just short of most managers' time-out. */
#define NETSNMP_MIRROR_SAMPLE_WAIT NETSNMP_MIRROR_MS(800)
/* For one of them, if it is quick to read as a rule. */
#define NETSNMP_MIRROR_NEWER_SAMPLE_WAIT NETSNMP_MIRROR_MS(100)
/* Nothing else can answer; this is within a manager's retransmissions. */
#define NETSNMP_MIRROR_LOAD_WAIT NETSNMP_MIRROR_SECONDS(5)
/*
 * In place of all those, where workers are shared.  A job may be behind thousands of others,
 * which must not cost its request an error or a value that is not its own.
 */
#define NETSNMP_MIRROR_SHARED_WAIT NETSNMP_MIRROR_SECONDS(30)

/* What lasts from one attempt to the next, for a whole PDU. */
typedef struct netsnmp_mirror_deadlines {
    uint64_t        longest;    /* of a wait for a load */
    uint64_t        spent;      /* between the request's arrival and its first attempt */
    uint64_t        began, for_samples, for_loads;      /* 0 is "not yet" */
} netsnmp_mirror_deadlines;

typedef struct netsnmp_mirror_query {
    netsnmp_mirror_netns *netns;
    uint64_t        now;
    netsnmp_mirror_deadlines deadlines;
    int             may_wait;
    uint64_t        max_age;    /* the time-out of the table's cache */
    int             mid_walk;   /* it starts where an answer from this table has ended */
    void           *rows;       /* the table's follower, if it names one */

    uint64_t        wait_until; /* 0 unless it is waiting */
    netsnmp_mirror_waiters *awaits;     /* if that is for something other than its instance */
    int             gave_up;    /* on something that it would have waited for */
    int             failed;     /* for lack of something: the answer is genErr */
    /* Room for a row that a seek makes up. */
    uint64_t        row[16];
} netsnmp_mirror_query;

/* Copies such a row there.  One that does not fit fails to compile. */
#define NETSNMP_MIRROR_KEEP_ROW(query, made) memcpy((query)->row, &(made), \
    sizeof(char[sizeof(made) <= sizeof((query)->row) ? (int) sizeof(made) : -1]))

static inline void
netsnmp_mirror_begin_attempt(netsnmp_mirror_query *query, int may_wait)
{
    query->now = netsnmp_mirror_now();
    if (!query->deadlines.began)
        query->deadlines.began = query->now;
    query->may_wait = may_wait;
    query->wait_until = 0;
    query->awaits = NULL;
    query->gave_up = query->failed = query->mid_walk = 0;
}

/*
 * For code that cannot be parked: while this returns 1 the query has waited, in
 * the mirror's loop, and is ready for another attempt.  Start with only its
 * netns and max_age set.
 */
static inline int
netsnmp_mirror_try_again(netsnmp_mirror_query *query)
{
    if (query->deadlines.began && !query->wait_until)
        return 0;
    if (query->wait_until)
        netsnmp_mirror_loop_run(query->netns->loop, query->wait_until);
    query->deadlines.longest = NETSNMP_MIRROR_LOAD_WAIT;
    netsnmp_mirror_begin_attempt(query, 1);
    return 1;
}

/*
 * A deadline runs from the request's arrival.  One that has spent its time on something
 * else, such as a slow script, still gets long enough for what is quick as a rule.
 */
static inline uint64_t
netsnmp_mirror_deadline(const netsnmp_mirror_query *query, uint64_t longest)
{
    uint64_t        spent = query->deadlines.spent + (query->now - query->deadlines.began);
    uint64_t        least = (longest < NETSNMP_MIRROR_LOAD_WAIT ? longest :
                             NETSNMP_MIRROR_LOAD_WAIT) / 5;

    return query->now + (spent + least < longest ? longest - spent : least);
}

/* Returns 0 if it is too late to wait. */
static inline int
netsnmp_mirror_wait(netsnmp_mirror_query *query, uint64_t *deadline, uint64_t longest,
                    uint64_t until)
{
    if (query->netns && query->netns->commons) {
        longest = NETSNMP_MIRROR_SHARED_WAIT;
        until = NETSNMP_MIRROR_NEVER;
    }
    if (!*deadline)
        *deadline = netsnmp_mirror_deadline(query, longest);
    if (until > *deadline)
        until = *deadline;
    if (!query->may_wait || until <= query->now) {
        query->gave_up = 1;
        return 0;
    }
    if (!query->wait_until || until < query->wait_until)
        query->wait_until = until;
    return 1;
}

#define netsnmp_mirror_wait_for_sample(query, until) \
    netsnmp_mirror_wait(query, &(query)->deadlines.for_samples, \
                        NETSNMP_MIRROR_SAMPLE_WAIT, until)
/* For a job's result: as long as for a load, unless there is an older one to give. */
#define netsnmp_mirror_wait_for_job(query, job, have_older) ((have_older) ? \
    netsnmp_mirror_wait_for_sample(query, (job)->began + NETSNMP_MIRROR_NEWER_SAMPLE_WAIT) : \
    netsnmp_mirror_wait(query, &(query)->deadlines.for_loads, (query)->deadlines.longest, \
                        (job)->began + (query)->deadlines.longest))
#define netsnmp_mirror_wait_for_load(query) \
    netsnmp_mirror_wait(query, &(query)->deadlines.for_loads, \
                        (query)->deadlines.longest, NETSNMP_MIRROR_NEVER)

/* The earliest time at which a value may have been read, to be this fresh. */
static inline uint64_t
netsnmp_mirror_oldest(const netsnmp_mirror_query *query, uint64_t max_age)
{
    return query->deadlines.began > max_age ? query->deadlines.began - max_age : 0;
}

/* A max_age that also rules out what was read before that time. */
static inline uint64_t
netsnmp_mirror_age_since(const netsnmp_mirror_query *query, uint64_t time, uint64_t max_age)
{
    return netsnmp_mirror_oldest(query, max_age) >= time ? max_age :
        query->deadlines.began > time ? query->deadlines.began - time : 0;
}

#endif                          /* NETSNMP_MIRROR_QUERY_H */
