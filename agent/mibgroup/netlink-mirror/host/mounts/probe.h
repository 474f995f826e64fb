/* One mount's figures, and what the log is told of them. */
#ifndef NETSNMP_MIRROR_PROBE_H
#define NETSNMP_MIRROR_PROBE_H

#include "netlink-mirror/base/limiter.h"
#include "netlink-mirror/base/ring.h"
#include "read/statfs.h"

#pragma GCC visibility push(hidden)

/* Its owner sets the path, the server's key and the hazard, and zeroes the rest. */
typedef struct netsnmp_mirror_probe {
    netsnmp_mirror_ring queued;
    const char     *path;
    uint64_t        server_key;
    uint8_t         hazard;

    uint8_t         hung, kills;
    uint8_t         was_missing, failure_logged;
    netsnmp_mirror_limiter hangs;
    netsnmp_mirror_space space;
    uint64_t        answered;   /* 0 while there are no figures */

    /* From its start until it is answered: */
    struct netsnmp_mirror_server *server;
    struct netsnmp_mirror_probe **place;        /* in a batch, or NULL */
    uint64_t        started;
    uint64_t        blocked_since;      /* 0 unless a call has blocked since then */
    uint64_t        blocked_for;        /* in the calls that were killed */
} netsnmp_mirror_probe;

/* Logs a line that names its mount and goes on with the two texts. */
void            netsnmp_mirror_probe_log(const netsnmp_mirror_probe *probe, const char *what,
                                         const char *detail);
void            netsnmp_mirror_probe_log_hang(netsnmp_mirror_probe *probe);
/* For each answer.  A failure is logged once, until the mount has given figures again. */
void            netsnmp_mirror_probe_log_answer(netsnmp_mirror_probe *probe, int error,
                                                netsnmp_mirror_limiter *failures);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROBE_H */
