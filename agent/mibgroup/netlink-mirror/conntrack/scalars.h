/* NET-SNMP-NETLINK-MIRROR-MIB nsMirrorConntrack. */
#ifndef NETSNMP_MIRROR_CONNTRACK_SCALARS_H
#define NETSNMP_MIRROR_CONNTRACK_SCALARS_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_conntrack_scalars;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONNTRACK_SCALARS_H */
