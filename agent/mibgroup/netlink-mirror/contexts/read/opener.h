/* The agent's end of the opener.  Its functions block, so they are for workers. */
#ifndef NETSNMP_MIRROR_OPENER_H
#define NETSNMP_MIRROR_OPENER_H

#include <pthread.h>

#include "netlink-mirror/base/array.h"
#include "netlink-mirror/base/line.h"
#include "netlink-mirror/base/loop.h"
#include "../opener/protocol.h"

#pragma GCC visibility push(hidden)

/* An opener that is silent for this long is killed.  A list comes in many parts. */
#define NETSNMP_MIRROR_OPENER_WAIT_MS 2000

/* Each has a process of its own, so that no request waits for a list. */
enum { NETSNMP_MIRROR_FOR_OPENING, NETSNMP_MIRROR_FOR_LISTING, NETSNMP_MIRROR_OPENER_LINES };

typedef struct netsnmp_mirror_opener_line {
    pthread_mutex_t lock;       /* from a request until its answer */
    int             fd;         /* -1 until it is needed */
    pid_t           child;
    int             error;      /* what every request gets before that time */
    uint64_t        not_before;
} netsnmp_mirror_opener_line;

typedef struct netsnmp_mirror_opener {
    int             helper;
    netsnmp_mirror_opener_line lines[NETSNMP_MIRROR_OPENER_LINES];
    /* An eventfd of that epoll descriptor's, which is called when a line is lost. */
    netsnmp_mirror_watch alarm;
    int             epoll;
    uint32_t        deaths, hangs;      /* atomic */
} netsnmp_mirror_opener;

/*
 * Returns a descriptor, or 0 where none is due, or a negative errno value.  A process that
 * has died or hangs is replaced, and the new one is asked.
 */
int             netsnmp_mirror_opener_ask(netsnmp_mirror_opener *opener,
                                          const netsnmp_mirror_opener_request *request);

/* These two return 0 or a negative errno value.  The array is of netsnmp_mirror_namespace. */
int             netsnmp_mirror_opener_list(netsnmp_mirror_opener *opener, unsigned flags,
                                           netsnmp_mirror_array *namespaces);
int             netsnmp_mirror_opener_ping(netsnmp_mirror_opener *opener);

typedef struct netsnmp_mirror_namespace_place {
    netsnmp_mirror_place place;
    netsnmp_mirror_opener *opener;
    netsnmp_mirror_namespace where;
} netsnmp_mirror_namespace_place;

/* Sets the place's functions; the rest is the caller's to fill in. */
void            netsnmp_mirror_namespace_place_open(netsnmp_mirror_namespace_place *self);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OPENER_H */
