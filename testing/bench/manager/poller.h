/* Carries out one manager's script and counts what came back. */
#ifndef BENCH_POLLER_H
#define BENCH_POLLER_H

#include "client.h"

struct poller {
    struct client   client;
    oid            *rows;       /* last sub-identifiers of the last walk */
    size_t          row_count;
    size_t          values;
    size_t          missing;    /* GETs of an instance that does not exist */
    size_t          errors;     /* error responses, and walks that go back */
    size_t          polls;      /* those finished, or already late when cut */
    size_t          polls_in_time;
    long            last_integer;
    int             cut_off;
    double          started, ended;
    double          slowest_wait;
    struct name     slowest_name;       /* what that request asked for */
};

/* A thread's start routine; its argument is a poller with an open client. */
void           *poller_run(void *argument);

#endif
