/* An instance of the mirror that has loaded the host's links. */
#ifndef MIRROR_INSTANCE_H
#define MIRROR_INSTANCE_H

#include "netlink-mirror/netns/netns.h"

static int
no_link(const netsnmp_mirror_link *link)
{
    (void) link;
    return 0;
}

static netsnmp_mirror_settings settings = { .enabled = 1, .hides = no_link };

static netsnmp_mirror_netns *
load_links(void)
{
    static netsnmp_mirror_loop loop;
    uint64_t        end = netsnmp_mirror_now() + NETSNMP_MIRROR_SECONDS(30);
    netsnmp_mirror_netns *netns;

    if (netsnmp_mirror_loop_open(&loop) < 0 ||
        !(netns = netsnmp_mirror_netns_new(&loop, &settings)) ||
        netsnmp_mirror_pump_open(netns) < 0)
        exit(1);
    while (netsnmp_mirror_need(netns, NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS), 0) == 0 &&
           netsnmp_mirror_now() < end)
        netsnmp_mirror_loop_run(&loop, end);
    return netns;
}

#endif /* MIRROR_INSTANCE_H */
