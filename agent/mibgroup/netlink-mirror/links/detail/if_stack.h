/* IF-MIB ifStackTable and ifStackLastChange. */
#ifndef NETSNMP_MIRROR_IF_STACK_H
#define NETSNMP_MIRROR_IF_STACK_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_if_stack_table,
    netsnmp_mirror_if_stack_last_change;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IF_STACK_H */
