/* The scalars that the agent keeps by itself, and that stock's code keeps only for the host. */
#ifndef NETSNMP_MIRROR_CONTEXT_AGENT_VALUES_H
#define NETSNMP_MIRROR_CONTEXT_AGENT_VALUES_H

#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

/* It tells when a table last changed, so it must be there before one does. */
extern const netsnmp_mirror_follower_type netsnmp_mirror_agent_values;

/* IF-MIB's and IP-MIB's.  Each ends with NULL. */
extern const netsnmp_mirror_table *const netsnmp_mirror_if_agent_values[],
    *const netsnmp_mirror_ip_agent_values[];

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_AGENT_VALUES_H */
