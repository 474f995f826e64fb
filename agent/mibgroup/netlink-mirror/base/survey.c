#include <net-snmp/net-snmp-config.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "workers.h"
#include "survey.h"

#define MAX_THREADS 16
/* After this another thread goes on; the answer is still taken until the second. */
#define HANDOVER_WAIT NETSNMP_MIRROR_MS(20)
#define ANSWER_WAIT NETSNMP_MIRROR_MS(400)

typedef struct asker {
    netsnmp_mirror_survey *survey;
    int             alive, asking;
    uint32_t        key;
    uint64_t        since;
    /* NULL once the round is over. */
    netsnmp_mirror_question *record;
} asker;

struct netsnmp_mirror_survey {
    pthread_mutex_t lock;       /* of the rest, and of the records */
    pthread_cond_t  changed;
    int             freed;
    unsigned        alive;
    asker           askers[MAX_THREADS];
    asker          *leader;     /* the one that takes the next record */

    char           *records;
    size_t          count, size;
    size_t          step;       /* two passes: the second is for suspects */
    void            (*ask)(void *record);
    int             error;
};

netsnmp_mirror_survey *
netsnmp_mirror_survey_new(void)
{
    netsnmp_mirror_survey *survey = calloc(1, sizeof(*survey));
    pthread_condattr_t clock;

    if (!survey)
        return NULL;
    pthread_mutex_init(&survey->lock, NULL);
    pthread_condattr_init(&clock);
    pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
    pthread_cond_init(&survey->changed, &clock);
    pthread_condattr_destroy(&clock);
    return survey;
}

/* Whoever is last to leave frees it. */
static void
unlock_and_leave(netsnmp_mirror_survey *survey)
{
    int             last = survey->freed && !survey->alive;

    pthread_mutex_unlock(&survey->lock);
    if (!last)
        return;
    pthread_cond_destroy(&survey->changed);
    pthread_mutex_destroy(&survey->lock);
    free(survey);
}

void
netsnmp_mirror_survey_free(netsnmp_mirror_survey *survey)
{
    if (!survey)
        return;
    pthread_mutex_lock(&survey->lock);
    survey->freed = 1;
    unlock_and_leave(survey);
}

static int
is_being_asked(const netsnmp_mirror_survey *survey, uint32_t key)
{
    const asker    *each;

    for (each = survey->askers; each < survey->askers + MAX_THREADS; each++)
        if (each->asking && each->key == key)
            return 1;
    return 0;
}

static netsnmp_mirror_question *
record_at(const netsnmp_mirror_survey *survey, size_t place)
{
    return (void *) (survey->records + place * survey->size);
}

/* NULL when none is left. */
static netsnmp_mirror_question *
take_next(netsnmp_mirror_survey *survey)
{
    while (survey->step < 2 * survey->count) {
        int             suspects = survey->step >= survey->count;
        netsnmp_mirror_question *record = record_at(survey, survey->step++ % survey->count);

        if (record->suspect == suspects && !is_being_asked(survey, record->key) &&
            (!suspects || survey->alive <= MAX_THREADS / 2))
            return record;
    }
    return NULL;
}

static void    *
ask_in_turn(void *argument)
{
    asker          *self = argument;
    netsnmp_mirror_survey *survey = self->survey;
    uint64_t        copy[NETSNMP_MIRROR_QUESTION_SIZE / sizeof(uint64_t)];

    pthread_mutex_lock(&survey->lock);
    while (survey->leader == self && (self->record = take_next(survey)) != NULL) {
        void            (*ask)(void *) = survey->ask;

        memcpy(copy, self->record, survey->size);
        self->key = self->record->key;
        self->since = netsnmp_mirror_now();
        self->asking = 1;
        pthread_mutex_unlock(&survey->lock);
        ask(copy);
        pthread_mutex_lock(&survey->lock);
        self->asking = 0;
        if (self->record) {
            memcpy(self->record, copy, survey->size);
            self->record->answered = 1;
            if (self->record->error)
                survey->error = self->record->error;
            self->record = NULL;
        }
    }
    if (survey->leader == self)
        survey->leader = NULL;
    self->alive = 0;
    survey->alive--;
    pthread_cond_signal(&survey->changed);
    unlock_and_leave(survey);
    return NULL;
}

/* Without a thread to be had it asks here and now, as the workers do. */
static void
start_leader(netsnmp_mirror_survey *survey)
{
    asker          *leader = survey->askers;
    pthread_t       thread;

    while (leader->alive)
        leader++;
    leader->survey = survey;
    leader->alive = 1;
    survey->alive++;
    survey->leader = leader;
    if (netsnmp_mirror_start_thread(&thread, NULL, ask_in_turn, leader) == 0) {
        pthread_detach(thread);
    } else {
        pthread_mutex_unlock(&survey->lock);
        ask_in_turn(leader);
        pthread_mutex_lock(&survey->lock);
    }
}

/* Until when the round waits before it looks again.  It ends if that has passed. */
static uint64_t
next_look(const netsnmp_mirror_survey *survey, uint64_t now)
{
    const asker    *each;
    uint64_t        until = 0;

    if (survey->leader)
        return (survey->leader->asking ? survey->leader->since : now) + HANDOVER_WAIT;
    for (each = survey->askers; each < survey->askers + MAX_THREADS; each++)
        if (each->record && each->since + ANSWER_WAIT > until)
            until = each->since + ANSWER_WAIT;
    return until;
}

static void
supervise(netsnmp_mirror_survey *survey)
{
    for (;;) {
        uint64_t        now = netsnmp_mirror_now(), until;
        struct timespec time;

        if (survey->leader && next_look(survey, now) <= now)
            survey->leader = NULL;
        if (!survey->leader && survey->step < 2 * survey->count && survey->alive < MAX_THREADS)
            start_leader(survey);
        until = next_look(survey, now);
        if (until <= now)
            return;
        time = netsnmp_mirror_timespec(until);
        pthread_cond_timedwait(&survey->changed, &survey->lock, &time);
    }
}

int
netsnmp_mirror_run_survey(netsnmp_mirror_survey *survey, void *records, size_t count,
                          size_t size, void (*ask)(void *record))
{
    asker          *each;
    int             rc;

    pthread_mutex_lock(&survey->lock);
    survey->records = records;
    survey->count = count;
    survey->size = size;
    survey->ask = ask;
    survey->step = 0;
    survey->error = 0;
    supervise(survey);
    for (each = survey->askers; each < survey->askers + MAX_THREADS; each++) {
        if (each->record)
            each->record->got_stuck = 1;
        each->record = NULL;
    }
    rc = -survey->error;
    pthread_mutex_unlock(&survey->lock);
    return rc;
}
