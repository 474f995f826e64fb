/* One manager's session: sends a request, waits, and keeps the time it took. */
#ifndef BENCH_CLIENT_H
#define BENCH_CLIENT_H

#include "plan.h"

struct target {
    char           *peer;
    char           *community;
    char           *user;       /* NULL for v2c; otherwise SHA and AES */
    char           *passphrase;
};

struct client {
    const struct script *script;
    void           *session;
    int             is_v3;
    int             waiting;
    netsnmp_pdu    *response;
    double          due;        /* when a paced request should leave */
    double         *waits;      /* in seconds, one for each request */
    size_t          requests;
    size_t          late;       /* not answered within the first time-out */
    size_t          lost;       /* not answered after every retry */
};

/* CLOCK_MONOTONIC, in seconds. */
double          now(void);

/* The run ends after SECONDS, or on SIGTERM. */
void            run_start(double seconds);
int             run_is_over(void);

/* Call before any thread starts.  Exits on failure. */
void            client_open(struct client *client, const struct target *target,
                            const struct script *script);

/*
 * Consumes the request.  Returns the response, which the caller frees, or NULL
 * if the request was lost or the run is over.
 */
netsnmp_pdu    *client_ask(struct client *client, netsnmp_pdu *request);

#endif
