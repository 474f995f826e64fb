#ifndef NETSNMP_MIRROR_INDEX_TABLES_H
#define NETSNMP_MIRROR_INDEX_TABLES_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

/* Up to one without a name.  The instance must have indexes that last. */
extern const netsnmp_mirror_table netsnmp_mirror_index_tables[];

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_INDEX_TABLES_H */
