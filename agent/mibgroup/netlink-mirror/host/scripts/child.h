/* A child process, from its start until it is reaped, and what it has written. */
#ifndef NETSNMP_MIRROR_CHILD_H
#define NETSNMP_MIRROR_CHILD_H

#include "netlink-mirror/base/loop.h"
#include "netlink-mirror/base/launch.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_child {
    /* For the owner to set before the start. */
    netsnmp_mirror_launch launch;
    size_t          limit;      /* of the text; more is left in the pipe */
    void            (*changed)(void *owner);
    void           *owner;

    int             started;    /* or has failed to, unless that took too long */
    int             error;      /* why it has not: an errno value, or 0 */
    int             output_ended, exited;
    int             status;     /* waitpid()'s, or -1 */
    char           *text;
    size_t          length;

    netsnmp_mirror_loop *loop;
    netsnmp_mirror_job job;
    netsnmp_mirror_watch output, exit;
    netsnmp_mirror_timer timer;
    uint64_t        pause;
    struct netsnmp_mirror_child **list, *next;
} netsnmp_mirror_child;

/* NULL when out of memory.  It is in the list until it is released and has been reaped. */
netsnmp_mirror_child *netsnmp_mirror_child_new(netsnmp_mirror_loop *loop, size_t limit,
                                               netsnmp_mirror_child **list);
/*
 * With the agent's environment and signal mask.  Each change comes from the loop.  If its
 * file system keeps it for longer than that, it is withdrawn and the error is ETIMEDOUT.
 */
void            netsnmp_mirror_child_start(netsnmp_mirror_child *child, uint64_t longest);
/* Kills it, if it still runs. */
void            netsnmp_mirror_child_release(netsnmp_mirror_child *child);
/* Ends their process groups, for when the loop will not run again.  It waits a moment at most. */
void            netsnmp_mirror_end_children(netsnmp_mirror_child *list);

/* Only for one that has started: */

void            netsnmp_mirror_child_kill(netsnmp_mirror_child *child);
/* Returns 0 unless the pipe took all of it. */
int             netsnmp_mirror_child_write(netsnmp_mirror_child *child, const char *text);
void            netsnmp_mirror_child_close_input(netsnmp_mirror_child *child);
/* Reads what is in the pipe first. */
void            netsnmp_mirror_child_close_output(netsnmp_mirror_child *child);
/* Removes the beginning of the text. */
void            netsnmp_mirror_child_consume(netsnmp_mirror_child *child, size_t length);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CHILD_H */
