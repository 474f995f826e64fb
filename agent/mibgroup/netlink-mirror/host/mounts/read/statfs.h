/*
 * A batch of statfs() calls, any of which may never return.  Only a fatal signal
 * ends a wait for NFS or FUSE, and no thread survives that.  So the worker has a
 * child process make the calls, which can be killed to get the worker back.
 *
 * From a call that is denied on, the batch goes to the helper, if there is one.  A child
 * of the helper takes each path from its line, and sends back an answer.
 *
 * A batch belongs to the main thread, but for netsnmp_mirror_statfs_run().
 */
#ifndef NETSNMP_MIRROR_STATFS_H
#define NETSNMP_MIRROR_STATFS_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_STATFS_CALLS 512

/* The block size is 0 if the sizes are unknown. */
typedef struct netsnmp_mirror_space {
    uint64_t        block_size, blocks, used, available;
    uint64_t        inodes, used_inodes;
} netsnmp_mirror_space;

typedef struct netsnmp_mirror_statfs_answer {
    netsnmp_mirror_space space;
    int             error;
} netsnmp_mirror_statfs_answer;

/* One call, in the caller's own process. */
void            netsnmp_mirror_statfs_call(const char *path, netsnmp_mirror_statfs_answer *answer);

typedef struct netsnmp_mirror_statfs netsnmp_mirror_statfs;

/* helper is its socket, or -1.  NULL when out of memory. */
netsnmp_mirror_statfs *netsnmp_mirror_statfs_new(int helper);
void            netsnmp_mirror_statfs_free(netsnmp_mirror_statfs *batch);

/* These two, only while it does not run.  Adding returns 0 if it is full. */
void            netsnmp_mirror_statfs_clear(netsnmp_mirror_statfs *batch);
int             netsnmp_mirror_statfs_add(netsnmp_mirror_statfs *batch, const char *path);

/* On a worker: makes the calls in turn. */
void            netsnmp_mirror_statfs_run(netsnmp_mirror_statfs *batch);

/* The number of calls that have returned, and whether the next is under way. */
unsigned        netsnmp_mirror_statfs_progress(const netsnmp_mirror_statfs *batch, int *calling);
/* Of a call that has returned: 0, or an errno value. */
int             netsnmp_mirror_statfs_result(const netsnmp_mirror_statfs *batch, unsigned call,
                                             netsnmp_mirror_space *space);
/* Ends it, unless a FUSE daemon has taken the call: the kernel then waits regardless. */
void            netsnmp_mirror_statfs_kill(netsnmp_mirror_statfs *batch);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_STATFS_H */
