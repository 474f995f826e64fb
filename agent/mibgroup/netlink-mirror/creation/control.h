/* nsContextRowStatus, through which a manager creates and destroys named namespaces. */
#ifndef NETSNMP_MIRROR_CONTEXT_CONTROL_H
#define NETSNMP_MIRROR_CONTEXT_CONTROL_H

#include "netlink-mirror/contexts/trees.h"

#pragma GCC visibility push(hidden)

/* Start with it zeroed.  The agent runs one SET of it at a time, so one job is enough. */
typedef struct netsnmp_mirror_control {
    netsnmp_mirror_served served;
    netsnmp_handler_registration *registration;

    netsnmp_mirror_job job;
    netsnmp_mirror_opener *opener;
    netsnmp_mirror_opener_request request;
    int             result;
    uint64_t        ended;

    /* Of the SET under way. */
    int             asked_in;   /* the phase that the job belongs to, or -1 */
    int             has_created;
} netsnmp_mirror_control;

void            netsnmp_mirror_control_register(netsnmp_mirror_control *self,
                                                const netsnmp_mirror_trees *trees, int is_writable);
void            netsnmp_mirror_control_unregister(netsnmp_mirror_control *self);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_CONTROL_H */
