/* Starts the opener, has it replaced as soon as it is lost, and tells how it fares. */
#ifndef NETSNMP_MIRROR_CONTEXT_SUPERVISOR_H
#define NETSNMP_MIRROR_CONTEXT_SUPERVISOR_H

#include "netlink-mirror/request/table.h"
#include "read/opener.h"

#pragma GCC visibility push(hidden)

/* Names the user that the agent is about to become, but no group of root's. */
void            netsnmp_mirror_settle_user(netsnmp_mirror_opener_rights *rights);

/* Once, while the agent is root and has no thread.  NULL, with errno set, on failure. */
netsnmp_mirror_opener *netsnmp_mirror_start_opener(netsnmp_mirror_netns *home,
                                                   const netsnmp_mirror_opener_rights *rights);

/* Whether an errno value is the opener's own trouble, which is logged here. */
#define netsnmp_mirror_is_opener_trouble(error) ((error) == NETSNMP_MIRROR_LINE_DEAD || \
    (error) == NETSNMP_MIRROR_LINE_SILENT || (error) == EPERM)

/* For that instance. */
extern const netsnmp_mirror_table netsnmp_mirror_opener_scalars;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_SUPERVISOR_H */
