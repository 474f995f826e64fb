/* NET-SNMP-NETLINK-MIRROR-MIB nsMirrorQueueTable. */
#ifndef NETSNMP_MIRROR_QUEUE_TABLE_H
#define NETSNMP_MIRROR_QUEUE_TABLE_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_queue_table;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_QUEUE_TABLE_H */
