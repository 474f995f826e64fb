/* ipIfStatsTableLastChange, and stock's first load of that table. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "ip-mib/ipIfStatsTable/ipIfStatsTable.h"
#include "ip-mib/ipIfStatsTable/ipIfStatsTable_data_access.h"
#include "ip-mib/ipIfStatsTable/ipIfStatsTable_interface.h"

#include "../index/if_kept.h"
#include "modules.h"

static void
link_changed(void *follower, const void *old, void *new)
{
    const netsnmp_mirror_netns *netns = ((netsnmp_mirror_follower *) follower)->netns;
    const netsnmp_mirror_link *before = old, *after = new;

    if (netsnmp_mirror_is_kept(before) != netsnmp_mirror_is_kept(after))
        ipIfStatsTable_lastChange_set(netsnmp_mirror_stamp(netns, NETSNMP_MIRROR_LINKS));
}

static void
start(netsnmp_mirror_netns *netns, void *rows)
{
    static const netsnmp_mirror_follower_type last_change = {
        .size = sizeof(netsnmp_mirror_follower),
        .link_changed = link_changed
    };

    (void) rows;
    if (!netsnmp_mirror_follow(netns, &last_change, NULL))
        netsnmp_mirror_out_of_memory(netns);
}

/* Put off until it is known to be needed. */
static void
preload(void)
{
    netsnmp_container *container = ipIfStatsTable_container_get();

    if (container && CONTAINER_SIZE(container) == 0) {
        ipIfStatsTable_container_load(container);
        /* Stock loads before its uptime starts to run. */
        ipIfStatsTable_lastChange_set(0);
    }
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_ip_if_stats = {
    .start = start,
    .without_mirror = preload
};
