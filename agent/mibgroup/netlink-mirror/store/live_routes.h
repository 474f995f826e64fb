/* The routes that the tables read, and their upkeep on the main thread. */
#ifndef NETSNMP_MIRROR_LIVE_ROUTES_H
#define NETSNMP_MIRROR_LIVE_ROUTES_H

#include "routes.h"

/* NULL until they have been loaded. */
const netsnmp_mirror_routes *netsnmp_mirror_live_routes(void);

void            netsnmp_mirror_live_routes_observe(netsnmp_mirror_route_observer *function);

/* For the pump: doubted is called when a resync is needed, now or soon. */
void            netsnmp_mirror_live_routes_setup(void (*doubted)(int urgent));
void            netsnmp_mirror_live_routes_replace(netsnmp_mirror_routes *fresh);
/* Returns -1 when out of memory. */
int             netsnmp_mirror_live_routes_apply(const netsnmp_mirror_event *event);
int             netsnmp_mirror_live_routes_unsettled(void);

#endif                          /* NETSNMP_MIRROR_LIVE_ROUTES_H */
