/*
 * How many rows a route table has.  The first request counts them all; from
 * then on each change is counted where it happens.
 */
#ifndef NETSNMP_MIRROR_ROUTE_COUNTS_H
#define NETSNMP_MIRROR_ROUTE_COUNTS_H

#include "route_rows.h"

/* Must last as long as the agent.  Start with the rest zeroed. */
typedef struct netsnmp_mirror_route_count {
    const netsnmp_mirror_route_view *view;
    int             known, listed;
    long            rows;
    struct netsnmp_mirror_route_count *next;
} netsnmp_mirror_route_count;

/* Sets the varbind, and returns what get_column should. */
int             netsnmp_mirror_get_route_count(netsnmp_mirror_route_count *count,
                                               netsnmp_variable_list *var);

#endif                          /* NETSNMP_MIRROR_ROUTE_COUNTS_H */
