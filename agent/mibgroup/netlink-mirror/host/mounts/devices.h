/*
 * What the mounts offer to other tables.  It is built if
 * USING_NETLINK_MIRROR_HOST_MOUNTS_DEVICES_MODULE is defined.
 */
#ifndef NETSNMP_MIRROR_STOCK_MOUNTS_H
#define NETSNMP_MIRROR_STOCK_MOUNTS_H

#include "netlink-mirror/netns/query.h"

#pragma GCC visibility push(hidden)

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

#endif                          /* NETSNMP_MIRROR_STOCK_MOUNTS_H */
