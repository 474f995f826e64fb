#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "abi.h"
#include "dump.h"
#include "reader.h"
#include "schedule.h"
#include "socket.h"

/*
 * A storm on one channel must not cost the others their events.  Links and
 * addresses share one, to arrive in order.
 */
enum { LINK_CHANNEL, ROUTE_CHANNEL, NEIGHBOUR_CHANNEL, CHANNELS };

#define SOME_EVENTS 256
#define ALL_EVENTS 65536
#define MAX_PASSES 3
/* Sleeping this long in a busy spell wakes both threads far less often. */
#define NAP_MS 2

static const struct {
    int             channel;
    int             groups[7];
} sources[NETSNMP_MIRROR_STORES] = {
    {LINK_CHANNEL, {RTNLGRP_LINK}},
    {LINK_CHANNEL, {RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV6_IFADDR}},
    /* Routes also hear, in order, of the changes that remove them silently. */
    {ROUTE_CHANNEL, {RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV6_ROUTE, RTNLGRP_LINK,
                     RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV6_IFADDR,
                     ABI_RTNLGRP_NEXTHOP}},
    {NEIGHBOUR_CHANNEL, {RTNLGRP_NEIGH}}
};

struct channel {
    netsnmp_mirror_reader *reader;
    netsnmp_mirror_socket *sock;
    /* After an overrun the kernel drops events until its queue is empty. */
    int             congested;
};

struct feed {
    int             followed, joined;
    netsnmp_mirror_schedule schedule;
    netsnmp_mirror_dump *dump;
    netsnmp_mirror_snapshot snapshot;
};

struct netsnmp_mirror_reader {
    netsnmp_mirror_queue *queue;
    struct channel  channels[CHANNELS];
    struct feed     feeds[NETSNMP_MIRROR_STORES];
    netsnmp_mirror_report report;
    uint64_t        now, last_event;
    int             nap;
    netsnmp_mirror_parsed parsed;
};

int
netsnmp_mirror_reader_open(netsnmp_mirror_reader **opened,
                           netsnmp_mirror_queue *queue)
{
    netsnmp_mirror_reader *reader = calloc(1, sizeof(*reader));
    int             i, rc = 0;

    *opened = NULL;
    if (!reader)
        return -ENOMEM;
    reader->queue = queue;
    for (i = 0; i < CHANNELS && rc == 0; i++) {
        reader->channels[i].reader = reader;
        rc = netsnmp_mirror_socket_open(&reader->channels[i].sock,
                                        NETLINK_ROUTE);
        if (rc == 0)
            netsnmp_mirror_socket_enlarge(reader->channels[i].sock);
    }
    if (rc == 0)
        *opened = reader;
    else
        netsnmp_mirror_reader_close(reader);
    return rc;
}

void
netsnmp_mirror_reader_close(netsnmp_mirror_reader *reader)
{
    int             i;

    if (!reader)
        return;
    for (i = 0; i < CHANNELS; i++)
        netsnmp_mirror_socket_close(reader->channels[i].sock);
    for (i = 0; i < NETSNMP_MIRROR_STORES; i++)
        netsnmp_mirror_dump_free(reader->feeds[i].dump);
    free(reader);
}

static struct channel *
channel_of(netsnmp_mirror_reader *reader, int store)
{
    return &reader->channels[sources[store].channel];
}

static void
want(netsnmp_mirror_reader *reader, int store,
     enum netsnmp_mirror_reason reason)
{
    if (reader->feeds[store].followed)
        netsnmp_mirror_schedule_want(&reader->feeds[store].schedule, reason,
                                     reader->now);
}

static void
count_failure(netsnmp_mirror_reader *reader, int store, int rc)
{
    reader->report.failures[store]++;
    reader->report.error[store] = -rc;
}

static int
take_event(const struct nlmsghdr *message, void *context)
{
    struct channel *channel = context;
    netsnmp_mirror_reader *reader = channel->reader;
    netsnmp_mirror_event *event = &reader->parsed.event;
    struct feed    *feed;

    if (!netsnmp_mirror_parse(message, &reader->parsed))
        return 0;
    if (channel == &reader->channels[ROUTE_CHANNEL])
        event->store = NETSNMP_MIRROR_ROUTES;
    feed = &reader->feeds[event->store];
    feed->schedule.last_event = reader->now;
    if (feed->dump)
        netsnmp_mirror_dump_note(feed->dump, event);
    if (netsnmp_mirror_queue_add(reader->queue, event) < 0) {
        count_failure(reader, event->store, -ENOMEM);
        want(reader, event->store, NETSNMP_MIRROR_RETRY);
    }
    return 0;
}

static void
lose_events(netsnmp_mirror_reader *reader, struct channel *channel)
{
    int             store;

    for (store = 0; store < NETSNMP_MIRROR_STORES; store++) {
        if (channel_of(reader, store) != channel ||
            !reader->feeds[store].followed)
            continue;
        reader->report.overruns[store]++;
        want(reader, store, NETSNMP_MIRROR_EVENTS_LOST);
    }
    channel->congested = 1;
}

static void
drain(netsnmp_mirror_reader *reader, struct channel *channel, int limit)
{
    int             count;

    for (count = 0; count < limit; count++) {
        int             rc =
            netsnmp_mirror_socket_events(channel->sock, take_event, channel);

        if (rc == -EAGAIN) {
            channel->congested = 0;
            break;
        }
        if (rc < 0) {
            lose_events(reader, channel);
            break;
        }
    }
    if (count > 0) {
        reader->nap = count < limit &&
            reader->now - reader->last_event < NETSNMP_MIRROR_MS(2 * NAP_MS);
        reader->last_event = reader->now;
    }
}

static int
join_groups(netsnmp_mirror_reader *reader, int store)
{
    const int      *group;

    for (group = sources[store].groups; *group; group++) {
        int             rc =
            netsnmp_mirror_socket_join(channel_of(reader, store)->sock, *group);

        /* EINVAL: the kernel is older than the group. */
        if (rc < 0 && !(rc == -EINVAL && *group == ABI_RTNLGRP_NEXTHOP))
            return rc;
    }
    reader->feeds[store].joined = 1;
    return 0;
}

static void
end_dump(netsnmp_mirror_reader *reader, int store, int outcome)
{
    struct feed    *feed = &reader->feeds[store];

    if (outcome < 0)
        count_failure(reader, store, outcome);
    netsnmp_mirror_dump_free(feed->dump);
    feed->dump = NULL;
    netsnmp_mirror_schedule_end(&feed->schedule, &feed->snapshot, outcome,
                                netsnmp_mirror_now());
}

static void
begin_dump(netsnmp_mirror_reader *reader, int store)
{
    struct feed    *feed = &reader->feeds[store];
    struct channel *channel = channel_of(reader, store);
    unsigned        passes = MAX_PASSES;
    int             rc = feed->joined ? 0 : join_groups(reader, store);

    /* An old event, replayed without those lost after it, would undo them. */
    drain(reader, channel, ALL_EVENTS);
    if (channel->congested)
        return;
    feed->snapshot.began = netsnmp_mirror_now();
    feed->snapshot.reason = netsnmp_mirror_schedule_begin(&feed->schedule);
    /* A request waits for this one, and no row can vanish from it yet. */
    if (feed->snapshot.reason == NETSNMP_MIRROR_FIRST_LOAD &&
        store != NETSNMP_MIRROR_LINKS)
        passes = 1;
    if (rc == 0)
        feed->dump = netsnmp_mirror_dump_new(store, passes, &reader->parsed);
    if (!feed->dump)
        end_dump(reader, store, rc < 0 ? rc : -ENOMEM);
}

static int
publish(netsnmp_mirror_reader *reader, int store)
{
    struct feed    *feed = &reader->feeds[store];
    struct {
        netsnmp_mirror_event event;
        union {
            netsnmp_mirror_snapshot snapshot;
            uint64_t        whole_words[4];
        } as;
    } news;
    int             outcome =
        netsnmp_mirror_dump_finish(feed->dump, &feed->snapshot);

    if (outcome < 0)
        return outcome;
    memset(&news, 0, sizeof(news));
    news.event.size = sizeof(news);
    news.event.type = NETSNMP_MIRROR_SNAPSHOT_EVENT;
    news.event.store = (uint8_t) store;
    news.as.snapshot = feed->snapshot;
    if (netsnmp_mirror_queue_add(reader->queue, &news.event) < 0) {
        netsnmp_mirror_contents_free(store, feed->snapshot.contents);
        return -ENOMEM;
    }
    if (outcome > 0 && feed->snapshot.reason == NETSNMP_MIRROR_FIRST_LOAD &&
        feed->snapshot.passes == 1)
        want(reader, store, NETSNMP_MIRROR_RETRY);
    return outcome;
}

static void
advance_dump(netsnmp_mirror_reader *reader, int store)
{
    netsnmp_mirror_dump *dump = reader->feeds[store].dump;
    int             rc = netsnmp_mirror_dump_read(dump);

    if (rc > 0)
        return;
    if (rc == 0) {
        drain(reader, channel_of(reader, store), ALL_EVENTS);
        if (netsnmp_mirror_dump_repeat(dump))
            return;
        rc = publish(reader, store);
    }
    end_dump(reader, store, rc);
}

static int
obey(netsnmp_mirror_reader *reader)
{
    netsnmp_mirror_orders orders;
    int             i;

    netsnmp_mirror_queue_orders(reader->queue, &orders);
    for (i = 0; i < NETSNMP_MIRROR_STORES; i++) {
        unsigned        bit = NETSNMP_MIRROR_BIT(i);

        if ((orders.follow & bit) && !reader->feeds[i].followed) {
            reader->feeds[i].followed = 1;
            want(reader, i, NETSNMP_MIRROR_FIRST_LOAD);
        }
        if (orders.unannounced & bit)
            want(reader, i, NETSNMP_MIRROR_UNANNOUNCED);
        if (orders.retry & bit)
            want(reader, i, NETSNMP_MIRROR_RETRY);
        if (orders.audit & bit)
            want(reader, i, NETSNMP_MIRROR_AUDIT);
        if (orders.reread & bit)
            want(reader, i, NETSNMP_MIRROR_REREAD);
    }
    if (orders.mark) {
        for (i = 0; i < CHANNELS; i++)
            if (!netsnmp_mirror_queue_full(reader->queue))
                drain(reader, &reader->channels[i], ALL_EVENTS);
        reader->report.mark = orders.mark;
    }
    return !orders.stop;
}

/* Milliseconds until there is work that no descriptor will announce. */
static int
time_to_wait(const netsnmp_mirror_reader *reader, int patience)
{
    uint64_t        now = netsnmp_mirror_now();
    int             store;

    for (store = 0; store < NETSNMP_MIRROR_STORES; store++) {
        const struct feed *feed = &reader->feeds[store];
        uint64_t        due = netsnmp_mirror_schedule_due(&feed->schedule);
        int             wait;

        if (feed->dump || due <= now)
            return 0;
        if (due == NETSNMP_MIRROR_NEVER)
            continue;
        wait = (int) ((due - now) / NETSNMP_MIRROR_MS(1)) + 1;
        if (patience < 0 || wait < patience)
            patience = wait;
    }
    return patience;
}

static void
report(netsnmp_mirror_reader *reader)
{
    int             store;

    reader->report.stale = 0;
    for (store = 0; store < NETSNMP_MIRROR_STORES; store++) {
        const struct feed *feed = &reader->feeds[store];

        if ((feed->schedule.wanted &&
             feed->schedule.reason != NETSNMP_MIRROR_REREAD) ||
            (feed->dump && feed->snapshot.reason != NETSNMP_MIRROR_REREAD))
            reader->report.stale |= NETSNMP_MIRROR_BIT(store);
    }
    netsnmp_mirror_queue_report(reader->queue, &reader->report);
}

int
netsnmp_mirror_reader_step(netsnmp_mirror_reader *reader, int patience)
{
    struct pollfd   fds[1 + CHANNELS];
    int             paused = netsnmp_mirror_queue_full(reader->queue);
    int             wait = paused ? patience : time_to_wait(reader, patience);
    int             i, blind;

    memset(fds, 0, sizeof(fds));
    fds[0].fd = netsnmp_mirror_queue_reader_fd(reader->queue);
    fds[0].events = POLLIN;
    for (i = 0; i < CHANNELS; i++) {
        fds[1 + i].fd = netsnmp_mirror_socket_fd(reader->channels[i].sock);
        fds[1 + i].events = POLLIN;
    }
    if (reader->nap && wait != 0)
        poll(fds, 1, NAP_MS);
    reader->nap = 0;
    /* It fails without memory, or with RLIMIT_NOFILE below its count. */
    blind = poll(fds, paused ? 1 : 1 + CHANNELS, wait) < 0;
    if (blind && wait != 0)
        poll(NULL, 0, 10 * NAP_MS);
    reader->now = netsnmp_mirror_now();

    if ((blind || fds[0].revents) && !obey(reader))
        return 0;
    for (i = 0; i < CHANNELS && !paused; i++)
        if (blind || fds[1 + i].revents || reader->channels[i].congested)
            drain(reader, &reader->channels[i], SOME_EVENTS);
    for (i = 0; i < NETSNMP_MIRROR_STORES && !paused; i++) {
        struct feed    *feed = &reader->feeds[i];

        if (feed->dump)
            advance_dump(reader, i);
        else if (netsnmp_mirror_schedule_due(&feed->schedule) <= reader->now)
            begin_dump(reader, i);
    }
    report(reader);
    return 1;
}
