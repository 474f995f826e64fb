/*
 * Asks file systems for their space, so that one that does not answer costs only its own
 * figures, and adds little to the host's load.
 *
 * A server has one call at a time, and all local file systems count as one server.  A call
 * that blocks is left to wait, and so tells at once when its mount is back.  It is killed
 * when another mount needs the server or the slot, and when nobody polls.  Its mount is
 * then a suspect, and takes turns with the others.  Not every call can be killed, so each
 * hazard has slots that the others cannot use up.
 */
#ifndef NETSNMP_MIRROR_PROBER_H
#define NETSNMP_MIRROR_PROBER_H

#include "netlink-mirror/netns/query.h"
#include "probe.h"

#pragma GCC visibility push(hidden)

/* Has the file system asked soon, unless that is in hand.  helper is as for a batch. */
void            netsnmp_mirror_probe_start(netsnmp_mirror_query *query, netsnmp_mirror_probe *probe,
                                           int helper);
/*
 * For a probe that has been started: has the query wait for it, if that is worth
 * while.  If not, returns the figures that there are, or NULL.
 */
const netsnmp_mirror_space *netsnmp_mirror_probe_wait(netsnmp_mirror_query *query,
                                                      netsnmp_mirror_probe *probe);
/* Drops its figures and its call. */
void            netsnmp_mirror_probe_cancel(netsnmp_mirror_probe *probe);

/* To count them is to poll: they are asked again. */
uint32_t        netsnmp_mirror_count_hung_mounts(netsnmp_mirror_netns *netns);
/* Kills the calls, since the agent is about to exit. */
void            netsnmp_mirror_stop_probing(netsnmp_mirror_netns *netns);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROBER_H */
