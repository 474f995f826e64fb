/* What stock's diskio module calls.  In a build without the family of disks it does nothing. */
#ifndef NETSNMP_MIRROR_DISKIO_HOOKS_H
#define NETSNMP_MIRROR_DISKIO_HOOKS_H

#include <net-snmp/agent/mib_module_config.h>

#if defined(USING_NETLINK_MIRROR_HOST_DISKS_DISKIO_HOOKS_MODULE) && defined(USING_UCD_SNMP_DISKIO_MODULE)

#pragma GCC visibility push(hidden)

void            netsnmp_mirror_setup_disk_io(void);

#pragma GCC visibility pop

#else
#define netsnmp_mirror_setup_disk_io() ((void) 0)
#endif

#endif                          /* NETSNMP_MIRROR_DISKIO_HOOKS_H */
