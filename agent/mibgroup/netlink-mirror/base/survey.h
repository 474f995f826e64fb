/*
 * Asks each of many things a question that any of them may never answer, such as a
 * process whose mmap lock is held, or a hung disk.
 *
 * One thread asks them in turn.  Where it gets stuck it is left behind, and another
 * goes on from there.  That thing is not asked again until the thread is back.
 * The threads are bounded in number, and are never joined.
 */
#ifndef NETSNMP_MIRROR_SURVEY_H
#define NETSNMP_MIRROR_SURVEY_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_QUESTION_SIZE 512

/* The start of a record of at most that size, which holds question and answer. */
typedef struct netsnmp_mirror_question {
    uint32_t        key;        /* names the thing from one round to the next */
    uint8_t         suspect;    /* is asked last, and only while threads are to spare */
    uint8_t         answered;
    uint8_t         got_stuck;  /* in this round */
    uint8_t         error;      /* ask may set it to an errno value, to fail the round */
} netsnmp_mirror_question;

typedef struct netsnmp_mirror_survey netsnmp_mirror_survey;

/* NULL when out of memory. */
netsnmp_mirror_survey *netsnmp_mirror_survey_new(void);
/* Accepts NULL.  Does not wait for the threads that are stuck. */
void            netsnmp_mirror_survey_free(netsnmp_mirror_survey *survey);

/*
 * One round, on a worker, and one at a time.  ask gets a copy of each record, and
 * may touch nothing else.  The copy is written back if it returns in time.
 * Returns a negative errno value on failure.
 */
int             netsnmp_mirror_run_survey(netsnmp_mirror_survey *survey, void *records,
                                          size_t count, size_t size,
                                          void (*ask)(void *record));

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SURVEY_H */
