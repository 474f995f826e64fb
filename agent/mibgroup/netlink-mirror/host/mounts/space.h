/* The sizes of mounts: which are asked for them, and when. */
#ifndef NETSNMP_MIRROR_SPACE_H
#define NETSNMP_MIRROR_SPACE_H

#include "list.h"

#pragma GCC visibility push(hidden)

/*
 * NULL while the file system does not answer or gives no sizes, or if it is not to be asked.
 * Those that follow it in the order, from number on, are asked ahead of need.
 */
const netsnmp_mirror_space *netsnmp_mirror_mount_space(netsnmp_mirror_query *query,
                                                       netsnmp_mirror_mount *mount,
                                                       enum netsnmp_mirror_mount_order order,
                                                       uint32_t number);

/* Blocks in whole kilobytes, or UINT64_MAX if they are more. */
uint64_t        netsnmp_mirror_space_kb(const netsnmp_mirror_space *space, uint64_t blocks);

/*
 * Stock's Get_FSIndex() and Get_FSSize(), for the first mount of a device such as
 * "/dev/sda1".  Returns 0 if there is none, for which stock gives -1.  The query
 * may be left waiting, or failed.  Either result may be NULL; only size_kb asks
 * the file system, and it is -1 while that does not answer.
 */
int             netsnmp_mirror_mount_of_device(netsnmp_mirror_query *query,
                                               const char *device_path, long *fs_index,
                                               long *size_kb);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SPACE_H */
