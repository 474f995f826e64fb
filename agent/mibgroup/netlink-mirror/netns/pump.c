/*
 * The main loop applies events a slice at a time.  It watches the sockets as well as
 * the subscription thread's queues, so an event never waits for a second thread to wake.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "../kernel/abi.h"
#include "netns.h"

/* In a busy spell, reading this seldom wakes the agent far less often. */
#define READ_PAUSE NETSNMP_MIRROR_MS(2)
#define CATCH_UP_TIME NETSNMP_MIRROR_MS(5)
#define WATCH_RETRY NETSNMP_MIRROR_MS(20)
#define THREAD_RETRY NETSNMP_MIRROR_MS(500)

static const struct {
    int             channel;
    int             groups[5];
} sources[NETSNMP_MIRROR_STORES] = {
    {NETSNMP_MIRROR_LINK_CHANNEL, {RTNLGRP_LINK}},
    {NETSNMP_MIRROR_LINK_CHANNEL, {RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV6_IFADDR}},
    /* Routes also hear, in order, of the links that take them along. */
    {NETSNMP_MIRROR_ROUTE_CHANNEL, {RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV6_ROUTE,
                                    RTNLGRP_LINK, ABI_RTNLGRP_NEXTHOP}},
    {NETSNMP_MIRROR_NEIGHBOUR_CHANNEL, {RTNLGRP_NEIGH}},
    /* Forwarding entries have no group of their own. */
    {NETSNMP_MIRROR_NEIGHBOUR_CHANNEL, {RTNLGRP_NEIGH}}
};

static netsnmp_mirror_channel *
channel_of(netsnmp_mirror_netns *netns, int store)
{
    return &netns->channels[sources[store].channel];
}

/* The store after this one, or first for NULL, that the channel is feeding. */
static netsnmp_mirror_sync *
next_sync(netsnmp_mirror_channel *channel, const netsnmp_mirror_sync *after)
{
    netsnmp_mirror_netns *netns = channel->netns;
    int             store;

    for (store = after ? after->store + 1 : 0; store < NETSNMP_MIRROR_STORES; store++)
        if (channel_of(netns, store) == channel && netns->syncs[store].status.followed)
            return &netns->syncs[store];
    return NULL;
}

static int
is_held_back(netsnmp_mirror_channel *channel)
{
    const netsnmp_mirror_sync *sync = NULL;

    while ((sync = next_sync(channel, sync)) != NULL && !sync->merging)
        continue;
    return sync != NULL;
}

static int      drain(netsnmp_mirror_channel *channel, uint64_t deadline);

/* Returns 0 if events may be left. */
static int
catch_up_with(netsnmp_mirror_channel *channel, uint64_t deadline)
{
    if (is_held_back(channel))
        return 0;
    if (drain(channel, deadline) >= 0)
        return 1;
    netsnmp_mirror_timer_set(channel->netns->loop, &channel->timer, 0);
    return 0;
}

/* Returns 0 if the event is to be dropped.  The news of its link may be waiting to be read. */
static int
renumber(netsnmp_mirror_channel *channel, netsnmp_mirror_event *event)
{
    netsnmp_mirror_stable *stable = channel->netns->stable;
    netsnmp_mirror_channel *links = channel_of(channel->netns, NETSNMP_MIRROR_LINKS);

    if (event->store == NETSNMP_MIRROR_LINKS ||
        stable->renumber(stable, event, NETSNMP_MIRROR_GIVE_UP))
        return 1;
    if (channel != links && event->type != NETSNMP_MIRROR_LINK_EVENT)
        catch_up_with(links, netsnmp_mirror_now() + CATCH_UP_TIME);
    return stable->renumber(stable, event, NETSNMP_MIRROR_RESYNC_LATER);
}

static int
take_event(const struct nlmsghdr *message, void *context)
{
    netsnmp_mirror_channel *channel = context;
    netsnmp_mirror_parsed parsed;

    if (!netsnmp_mirror_parse(message, &parsed,
                              channel->netns->syncs[NETSNMP_MIRROR_ROUTES].all_tables))
        return 0;
    if (channel == channel_of(channel->netns, NETSNMP_MIRROR_ROUTES))
        parsed.event.store = NETSNMP_MIRROR_ROUTES;
    if (!channel->netns->stable || renumber(channel, &parsed.event))
        netsnmp_mirror_sync_event(&channel->netns->syncs[parsed.event.store], &parsed.event);
    return 0;
}

/* Returns the number of reads it took to empty the channel, or -1. */
static int
drain(netsnmp_mirror_channel *channel, uint64_t deadline)
{
    netsnmp_mirror_netns *netns = channel->netns;
    netsnmp_mirror_sync *sync = NULL;
    int             rc, count = 0;

    while ((rc = netsnmp_mirror_subscription_events(netns->subscription,
                                                    (int) (channel - netns->channels),
                                                    take_event, channel)) != -EAGAIN) {
        while (rc < 0 && (sync = next_sync(channel, sync)) != NULL) {
            sync->status.overruns++;
            netsnmp_mirror_sync_want(sync, NETSNMP_MIRROR_EVENTS_LOST);
        }
        count++;
        if (netsnmp_mirror_now() >= deadline)
            return -1;
    }
    return count;
}

static void
pump(void *context)
{
    netsnmp_mirror_channel *channel = context;
    netsnmp_mirror_loop *loop = channel->netns->loop;
    netsnmp_mirror_sync *sync = NULL;
    uint64_t        now = netsnmp_mirror_now();
    int             count = -1, pause = 0;

    if (!is_held_back(channel))
        count = drain(channel, now + NETSNMP_MIRROR_SLICE);
    if (count > 0) {
        pause = now - channel->last_event < 2 * READ_PAUSE;
        channel->last_event = now;
    }
    while (count >= 0 && (sync = next_sync(channel, sync)) != NULL)
        netsnmp_mirror_sync_drained(sync);

    if (is_held_back(channel)) {
        netsnmp_mirror_loop_watch(loop, &channel->watch, 0);
    } else if (pause || count < 0) {
        netsnmp_mirror_loop_watch(loop, &channel->watch, 0);
        netsnmp_mirror_timer_set(loop, &channel->timer, pause ? READ_PAUSE : 0);
    } else if (netsnmp_mirror_loop_watch(loop, &channel->watch, 1) < 0) {
        netsnmp_mirror_timer_set(loop, &channel->timer, WATCH_RETRY);
    }
}

/* A channel that is not watched has a timer set, or waits for the end of a merge. */
static void
pump_arrivals(void *context)
{
    netsnmp_mirror_netns *netns = context;
    eventfd_t       count;
    int             i;

    eventfd_read(netns->arrivals.fd, &count);
    for (i = 0; i < NETSNMP_MIRROR_CHANNELS; i++)
        if (netns->channels[i].watch.on)
            pump(&netns->channels[i]);
}

void
netsnmp_mirror_pump_subscribe(netsnmp_mirror_netns *netns)
{
    int             rc = netsnmp_mirror_subscription_start(netns->subscription);

    if (rc == 0)
        return;
    netsnmp_mirror_complain(netns, &netns->thread_limiter, "cannot start", "its thread", -rc);
    netsnmp_mirror_timer_set(netns->loop, &netns->subscribe_timer, THREAD_RETRY);
}

static void
subscribe_again(void *netns)
{
    netsnmp_mirror_pump_subscribe(netns);
}

void
netsnmp_mirror_pump_soon(netsnmp_mirror_netns *netns, int store)
{
    if (netns->place)
        netsnmp_mirror_timer_set(netns->loop, &netns->syncs[store].timer, 0);
    else if (channel_of(netns, store)->sock)
        netsnmp_mirror_timer_set(netns->loop, &channel_of(netns, store)->timer, 0);
}

void
netsnmp_mirror_catch_up(netsnmp_mirror_netns *netns)
{
    uint64_t        deadline = netsnmp_mirror_now() + CATCH_UP_TIME;
    int             i;

    for (i = 0; netns->subscription && i < NETSNMP_MIRROR_CHANNELS; i++)
        catch_up_with(&netns->channels[i], deadline);
}

int
netsnmp_mirror_catch_up_on(netsnmp_mirror_netns *netns, int store)
{
    return !netns->subscription ||
        catch_up_with(channel_of(netns, store), netsnmp_mirror_now() + NETSNMP_MIRROR_SLICE);
}

int
netsnmp_mirror_pump_join(netsnmp_mirror_netns *netns, int store)
{
    const int      *group;

    for (group = sources[store].groups; *group && !netns->place; group++) {
        int             rc =
            netsnmp_mirror_socket_join(channel_of(netns, store)->sock, *group);

        /* EINVAL: the kernel is older than the group. */
        if (rc < 0 && !(rc == -EINVAL && *group == ABI_RTNLGRP_NEXTHOP))
            return rc;
    }
    return 0;
}

int
netsnmp_mirror_pump_open(netsnmp_mirror_netns *netns)
{
    netsnmp_mirror_socket *socks[NETSNMP_MIRROR_CHANNELS];
    int             i;

    for (i = 0; i < NETSNMP_MIRROR_CHANNELS; i++) {
        netsnmp_mirror_channel *channel = &netns->channels[i];
        int             rc = netsnmp_mirror_socket_open(&channel->sock, NETLINK_ROUTE);

        if (rc < 0)
            return rc;
        netsnmp_mirror_socket_enlarge(channel->sock);
        channel->netns = netns;
        channel->timer = NETSNMP_MIRROR_TIMER(pump, channel);
        channel->watch.readable = pump;
        channel->watch.context = channel;
        channel->watch.fd = netsnmp_mirror_socket_fd(channel->sock);
        socks[i] = channel->sock;
    }
    netns->subscription = netsnmp_mirror_subscription_new(socks);
    if (!netns->subscription)
        return -errno;
    netns->subscribe_timer = NETSNMP_MIRROR_TIMER(subscribe_again, netns);
    netns->arrivals = (netsnmp_mirror_watch) {
        .readable = pump_arrivals, .context = netns,
        .fd = netsnmp_mirror_subscription_fd(netns->subscription)
    };
    return netsnmp_mirror_loop_watch(netns->loop, &netns->arrivals, 1);
}

void
netsnmp_mirror_pump_close(netsnmp_mirror_netns *netns)
{
    int             i;

    netsnmp_mirror_loop_watch(netns->loop, &netns->arrivals, 0);
    netsnmp_mirror_timer_cancel(netns->loop, &netns->subscribe_timer);
    netsnmp_mirror_subscription_free(netns->subscription);
    for (i = 0; i < NETSNMP_MIRROR_CHANNELS; i++) {
        netsnmp_mirror_loop_watch(netns->loop, &netns->channels[i].watch, 0);
        netsnmp_mirror_timer_cancel(netns->loop, &netns->channels[i].timer);
        netsnmp_mirror_socket_close(netns->channels[i].sock);
    }
}
