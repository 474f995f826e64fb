/*
 * get_myaddr() gives the first address of the oldest link that is running.  It waits for the
 * RTNL lock, and no dump tells which link is older, so a worker calls it after a change.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "netlink-mirror/netns/fetch.h"

#define PAUSE_PER_READING 20

typedef struct trap_address {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_fetch fetch;
    in_addr_t       coming;
    uint32_t        since;      /* the sysUpTime at which the address was chosen */
} trap_address;

static in_addr_t chosen;

static int
look_up(void *follower)
{
    ((trap_address *) follower)->coming = get_myaddr();
    return 0;
}

static int
keep(void *follower, int rc)
{
    trap_address   *self = follower;
    uint64_t        now = netsnmp_mirror_now();

    if (chosen != self->coming)
        self->since = netsnmp_get_agent_uptime();
    chosen = self->coming;
    if (self->fetch.is_under_way)
        self->fetch.not_before = now + SNMP_MIN(PAUSE_PER_READING * (now - self->fetch.job.began),
                                                NETSNMP_MIRROR_SECONDS(1));
    return rc;
}

/* A link that is newer than the choice cannot displace it, so a churn of those costs nothing. */
static void
address_changed(void *follower, const void *before, void *after)
{
    trap_address   *self = follower;
    const netsnmp_mirror_address *address = after ? after : before;
    const netsnmp_mirror_link *link;

    if (address->family != NETSNMP_MIRROR_IPV4)
        return;
    link = netsnmp_mirror_link_at(self->follower.netns, address->if_index);
    if (!chosen || memcmp(address->local, &chosen, sizeof(chosen)) == 0 || !link ||
        link->stamps.created <= self->since)
        netsnmp_mirror_fetch_plan(&self->fetch, 0);
}

static void
link_changed(void *follower, const void *before, void *after)
{
    netsnmp_mirror_objects *addresses = &((trap_address *) follower)->follower.netns->addresses;
    const netsnmp_mirror_link *old = before, *link = after;
    netsnmp_mirror_address *address;
    netsnmp_btree_cursor cursor;

    if (!old || !link || old->flags == link->flags)
        return;
    for (address = netsnmp_mirror_first_on(addresses, link->if_index, &cursor);
         address && address->if_index == link->if_index;
         address = netsnmp_mirror_next(addresses, &cursor))
        address_changed(follower, address, address);
}

/* While the configuration is read, so that coldStart has the address. */
static int
open_follower(void *follower)
{
    static const netsnmp_mirror_fetch_type type = { look_up, keep, NULL };
    trap_address   *self = follower;

    netsnmp_mirror_fetch_open(&self->fetch, &type, follower, NULL);
    netsnmp_current_myaddr = &chosen;
    return keep(self, look_up(self));
}

static void
close_follower(void *follower)
{
    netsnmp_current_myaddr = NULL;
    netsnmp_mirror_fetch_close(&((trap_address *) follower)->fetch);
}

static void
serve(int is_start)
{
    static const netsnmp_mirror_follower_type type = {
        .size = sizeof(trap_address),
        .open = open_follower,
        .close = close_follower,
        .link_changed = link_changed,
        .address_changed = address_changed
    };
    netsnmp_mirror_netns *netns = netsnmp_mirror_instance();

    (void) is_start;
    if (netsnmp_mirror_host_loop() && netns->syncs[NETSNMP_MIRROR_ADDRESSES].status.followed)
        netsnmp_mirror_follow(netns, &type, NULL);
}

const netsnmp_mirror_feature netsnmp_mirror_trap_address_feature = { .serve = serve };
