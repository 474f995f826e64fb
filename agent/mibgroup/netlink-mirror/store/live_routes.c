#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../timer.h"
#include "live_routes.h"

/* Long enough for the deletions that do get announced to follow their cause. */
#define SETTLING_TIME NETSNMP_MIRROR_MS(50)
#define PURGE_SLICE NETSNMP_MIRROR_MS(1)
#define PURGE_STEP 256

static netsnmp_mirror_routes *routes;
static netsnmp_mirror_route_observer *observer;
static void     (*report_doubt)(int urgent);

static void     purge(void);
static void     settle(void);
static netsnmp_mirror_timer purge_timer = { purge, 0, NULL };
static netsnmp_mirror_timer settle_timer = { settle, 0, NULL };

static void
plan_upkeep(void)
{
    if (!settle_timer.due && netsnmp_mirror_routes_unsettled(routes))
        netsnmp_mirror_timer_set(&settle_timer, SETTLING_TIME);
}

static void
purge(void)
{
    uint64_t        deadline = netsnmp_mirror_now() + PURGE_SLICE;

    while (netsnmp_mirror_routes_purge(routes, PURGE_STEP)) {
        if (netsnmp_mirror_now() >= deadline) {
            netsnmp_mirror_timer_set(&purge_timer, 0);
            return;
        }
    }
    plan_upkeep();
}

static void
settle(void)
{
    if (netsnmp_mirror_routes_settle(routes))
        report_doubt(1);
    purge();
}

const netsnmp_mirror_routes *
netsnmp_mirror_live_routes(void)
{
    return routes;
}

void
netsnmp_mirror_live_routes_observe(netsnmp_mirror_route_observer *function)
{
    observer = function;
    if (routes)
        netsnmp_mirror_routes_observe(routes, observer);
}

void
netsnmp_mirror_live_routes_setup(void (*doubted)(int urgent))
{
    report_doubt = doubted;
}

void
netsnmp_mirror_live_routes_replace(netsnmp_mirror_routes *fresh)
{
    netsnmp_mirror_routes_inherit(fresh, routes);
    netsnmp_mirror_routes_free(routes);
    routes = fresh;
    netsnmp_mirror_routes_observe(routes, observer);
    if (observer)
        observer(NULL, 0);
    plan_upkeep();
}

int
netsnmp_mirror_live_routes_apply(const netsnmp_mirror_event *event)
{
    int             rc = netsnmp_mirror_routes_apply(routes, event);

    if (rc > 0 && (rc & NETSNMP_MIRROR_SURPRISED))
        report_doubt(0);
    plan_upkeep();
    return rc < 0 ? -1 : 0;
}

int
netsnmp_mirror_live_routes_unsettled(void)
{
    return routes && netsnmp_mirror_routes_unsettled(routes);
}
