/*
 * The routes that leave with no event.
 *
 * An IPv4 route whose only link goes down is surely gone.  In the other cases
 * the link, address or nexthop object is put in doubt, and if routes still
 * depend on it a little later, only a resync can tell.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <net/if.h>
#include <linux/rtnetlink.h>

#include "../kernel/abi.h"
#include "routes_private.h"

#define LEAST_IPV6_MTU 1280

static int
doubt(netsnmp_mirror_routes *routes, int dependency, uint32_t id, int if_skipping)
{
    netsnmp_mirror_doubt raised = { (uint32_t) dependency, id,
                                    (uint32_t) if_skipping };

    if (!netsnmp_mirror_paths_depend(&routes->paths, dependency, id))
        return 0;
    return netsnmp_btree_insert(routes->doubts, &raised, NULL) ? 0 : -ENOMEM;
}

static int
apply_link(netsnmp_mirror_routes *routes, const netsnmp_mirror_link *link,
           unsigned flags)
{
    unsigned        state = flags & NETSNMP_MIRROR_REMOVED ? 0 : link->flags;
    int             failed = 0;

    if (!(state & IFF_UP)) {
        netsnmp_mirror_paths_kill(&routes->paths, link->if_index);
        failed |= doubt(routes, NETSNMP_MIRROR_ON_IPV4_LINK, link->if_index, 0);
        failed |= doubt(routes, NETSNMP_MIRROR_ON_IPV6_LINK, link->if_index, 0);
    }
    /* IPv6 leaves the link, which may have no address whose loss would tell. */
    if (link->mtu < LEAST_IPV6_MTU)
        failed |= doubt(routes, NETSNMP_MIRROR_ON_IPV6_LINK, link->if_index, 1);
    if (!(state & IFF_RUNNING) || !(state & ABI_IFF_LOWER_UP))
        failed |= doubt(routes, NETSNMP_MIRROR_ON_CARRIER, link->if_index, 0);
    return failed ? -ENOMEM : 0;
}

static int
apply_lost_address(netsnmp_mirror_routes *routes,
                   const netsnmp_mirror_address *address)
{
    uint32_t        source;
    int             failed;

    /* The only sign that IPv6 was disabled on the link. */
    if (address->family == NETSNMP_MIRROR_IPV6)
        return doubt(routes, NETSNMP_MIRROR_ON_IPV6_LINK, address->if_index, 1);

    memcpy(&source, address->local, sizeof(source));
    failed = doubt(routes, NETSNMP_MIRROR_ON_SOURCE, source, 0);
    /* A link's last address takes its routes along; a secondary is not last. */
    if (!(address->flags & IFA_F_SECONDARY)) {
        failed |= doubt(routes, NETSNMP_MIRROR_ON_SOLE_LINK, address->if_index, 0);
        failed |= doubt(routes, NETSNMP_MIRROR_ON_IPV4_LINK, address->if_index, 0);
    }
    return failed ? -ENOMEM : 0;
}

int
netsnmp_mirror_routes_doubt(netsnmp_mirror_routes *routes,
                            const netsnmp_mirror_event *event)
{
    const void     *record = NETSNMP_MIRROR_RECORD(event);
    const netsnmp_mirror_route *news = record;
    int             removed = event->flags & NETSNMP_MIRROR_REMOVED;

    switch (event->type) {
    case NETSNMP_MIRROR_NEXTHOP_EVENT:
        return doubt(routes, NETSNMP_MIRROR_ON_NEXTHOP, news->path.nexthop_id, 0);
    case NETSNMP_MIRROR_LINK_EVENT:
        return apply_link(routes, record, event->flags);
    case NETSNMP_MIRROR_ADDRESS_EVENT:
        return removed ? apply_lost_address(routes, record) : 0;
    default:
        return 0;
    }
}

int
netsnmp_mirror_routes_unsettled(const netsnmp_mirror_routes *routes)
{
    return routes->paths.dead || netsnmp_btree_size(routes->doubts);
}

/* In doubt, yes.  A kernel without the setting always announces. */
static int
ipv6_skips_events(void)
{
    int             fd = open("/proc/sys/net/ipv6/route/skip_notify_on_dev_down",
                              O_RDONLY | O_CLOEXEC);
    char            setting = '1';

    if (fd < 0)
        return errno != ENOENT;
    if (read(fd, &setting, 1) != 1)
        setting = '1';
    close(fd);
    return setting != '0';
}

int
netsnmp_mirror_routes_settle(netsnmp_mirror_routes *routes)
{
    const netsnmp_mirror_doubt *first;
    int             needed = 0, skips = -1;

    while ((first = netsnmp_btree_seek(routes->doubts, NULL, NULL)) != NULL) {
        netsnmp_mirror_doubt raised = *first;

        netsnmp_btree_remove(routes->doubts, &raised);
        if (raised.if_skipping && skips < 0)
            skips = ipv6_skips_events();
        if (!raised.if_skipping || skips)
            needed |= netsnmp_mirror_paths_depend(&routes->paths,
                                                  (int) raised.dependency,
                                                  raised.id);
        if (raised.dependency == NETSNMP_MIRROR_ON_NEXTHOP)
            netsnmp_mirror_routes_forget(routes, raised.id);
    }
    return needed;
}
