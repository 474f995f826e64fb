/* The links that wait for their trap to be sent. */
#ifndef NETSNMP_MIRROR_TRAP_LINE_H
#define NETSNMP_MIRROR_TRAP_LINE_H

#include "netlink-mirror/index/if_rows.h"

#pragma GCC visibility push(hidden)

/* netlinkLinkTraps: so many a second, or 0. */
extern unsigned long netsnmp_mirror_trap_rate;

void            netsnmp_mirror_queue_link_trap(netsnmp_mirror_netns *netns,
                                               const netsnmp_mirror_if_row *row, int oper_status);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_TRAP_LINE_H */
