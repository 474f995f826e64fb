/*
 * The receivers of contexts' link traps.  Stock's directives open them, but the agent
 * never learns of them: so they get no trap of the host, and no table shows them.
 */
#ifndef NETSNMP_MIRROR_CONTEXT_SINKS_H
#define NETSNMP_MIRROR_CONTEXT_SINKS_H

#include <net-snmp/library/btree.h>

#include "netlink-mirror/base/place.h"

#pragma GCC visibility push(hidden)

/* Start with it zeroed. */
typedef struct netsnmp_mirror_sinks {
    netsnmp_btree  *by_context; /* NULL while there is none */
} netsnmp_mirror_sinks;

#define NETSNMP_MIRROR_SINK_USAGE "CONTEXT trapsink|trap2sink|informsink|trapsess ARGUMENTS"

void            netsnmp_mirror_sinks_parse(netsnmp_mirror_sinks *self, const char *token,
                                           char *line);
void            netsnmp_mirror_sinks_clear(netsnmp_mirror_sinks *self);

/* Whether any sink has asked for the context. */
int             netsnmp_mirror_sinks_want(const netsnmp_mirror_sinks *self, const char *context);
void            netsnmp_mirror_sinks_tell(const netsnmp_mirror_sinks *self, const char *context,
                                          const netsnmp_mirror_link_change *change);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_SINKS_H */
