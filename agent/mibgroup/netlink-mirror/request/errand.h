/*
 * The one step of a module of stock's that can block, run on a thread of its own.  The module
 * keeps its table: the front awaits the errands that a request needs, and then lets it answer.
 * Each file, chip or directory is an errand, known by a number, so one that hangs stops no other.
 */
#ifndef NETSNMP_MIRROR_ERRAND_H
#define NETSNMP_MIRROR_ERRAND_H

#include "../netns/query.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_errand_type {
    size_t          size;       /* of a record, which begins with a name for the log */
    /* Before an errand's first run.  The record is zeroed, and lasts from run to run. */
    void            (*fill)(void *record, unsigned number);
    /* It may touch only the record. */
    void            (*run)(void *record);
    /* After this it counts as hung: nobody waits for it, and it has no answer. */
    uint64_t        patience;
} netsnmp_mirror_errand_type;

/* Unless it is under way. */
void            netsnmp_mirror_start_errand(netsnmp_mirror_netns *netns,
                                            const netsnmp_mirror_errand_type *type,
                                            unsigned number);

/*
 * Returns 1 once it has an answer that is no older than max_age.  With 0 for that, it must have
 * begun after the request came.  Otherwise the query waits or has failed, or the errand hangs.
 */
int             netsnmp_mirror_await_errand(netsnmp_mirror_query *query,
                                            const netsnmp_mirror_errand_type *type,
                                            unsigned number, uint64_t max_age);

/* A copy of the record after its last run, or NULL. */
void           *netsnmp_mirror_errand_answer(netsnmp_mirror_netns *netns,
                                             const netsnmp_mirror_errand_type *type,
                                             unsigned number);

/* When the numbers change their meaning.  The instance may be NULL. */
void            netsnmp_mirror_forget_errands(netsnmp_mirror_netns *netns,
                                              const netsnmp_mirror_errand_type *type);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ERRAND_H */
