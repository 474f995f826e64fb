/*
 * Under -u the agent cannot reach a mount below a directory that it may not search,
 * such as libvirt's or kubelet's.  The helper is a process of the same user that
 * keeps CAP_DAC_READ_SEARCH alone.  It hands out sizes, and never a descriptor.
 * host/mounts/read/statfs.h has the protocol.
 */
#ifndef NETSNMP_MIRROR_STATFS_HELPER_H
#define NETSNMP_MIRROR_STATFS_HELPER_H

#include <sys/types.h>

#pragma GCC visibility push(hidden)

/*
 * Call it as root, before there are threads.  A gid of 0 leaves the group as it is.
 * Returns the helper's socket or -1.  The helper ends when that is closed, or at
 * once if it cannot have just those rights.
 */
int             netsnmp_mirror_start_statfs_helper(uid_t uid, gid_t gid);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_STATFS_HELPER_H */
