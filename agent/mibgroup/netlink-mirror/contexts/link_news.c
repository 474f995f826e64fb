/*
 * One socket hears the link events of every namespace, and holds none of them.  An
 * event only has that context's links dumped again, which has a pace of its own, so a
 * flood costs a read for each event and no more.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <errno.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "directory.h"

/* After an overrun every context is dumped: once for all that come in this time. */
#define OVERRUN_DELAY NETSNMP_MIRROR_MS(200)
#define OVERRUN_DELAY_PER_CONTEXT NETSNMP_MIRROR_MS(2)

typedef netsnmp_mirror_directory directory;

int
netsnmp_mirror_sends_traps(const directory *self, const netsnmp_mirror_context_name *name)
{
    return self->host->settings->queue_link_trap && self->sinks->by_context &&
        (!name || netsnmp_mirror_sinks_want(self->sinks, name->text));
}

static void
read_links(directory *self, netsnmp_mirror_context *context)
{
    netsnmp_mirror_netns *netns = netsnmp_mirror_sends_traps(self, &context->name) ?
        netsnmp_mirror_instance_for(self, context) : NULL;

    context->is_heard = netns != NULL;
    if (netns)
        netsnmp_mirror_sync_want(&netns->syncs[NETSNMP_MIRROR_LINKS], NETSNMP_MIRROR_UNANNOUNCED);
}

static void
read_every_context(directory *self, int only_new)
{
    netsnmp_btree_cursor cursor;
    netsnmp_mirror_context *context = netsnmp_btree_seek(self->contexts, NULL, &cursor);

    for (; context && netsnmp_mirror_sends_traps(self, NULL); context = netsnmp_btree_next(&cursor))
        if (!only_new || !context->is_heard)
            read_links(self, context);
}

static void
recover(void *self)
{
    read_every_context(self, 0);
}

void
netsnmp_mirror_link_news_for(directory *self, enum netsnmp_mirror_context_number kind,
                             uint64_t number)
{
    netsnmp_mirror_context *context = NULL;

    while (netsnmp_mirror_sends_traps(self, NULL) &&
           (context = netsnmp_mirror_context_by(self, kind, number, context)) != NULL)
        read_links(self, context);
}

static void
take_news(void *follower)
{
    directory      *self = follower;
    uint64_t        deadline = netsnmp_mirror_now() + NETSNMP_MIRROR_SLICE;
    int32_t         nsid;
    int             rc;

    while (netsnmp_mirror_now() < deadline &&
           (rc = netsnmp_mirror_socket_next_origin(self->news, &nsid)) != -EAGAIN) {
        if (rc == 0 && nsid >= 0)
            netsnmp_mirror_link_news_for(self, NETSNMP_MIRROR_BY_NSID, (uint64_t) nsid);
        self->news_were_lost |= rc < 0;
    }
    /* The kernel drops events until the socket has run empty, and says so only once. */
    if (self->news_were_lost)
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->overrun_timer,
                                 OVERRUN_DELAY + OVERRUN_DELAY_PER_CONTEXT *
                                 netsnmp_btree_size(self->contexts));
    if (netsnmp_mirror_now() < deadline)
        self->news_were_lost = 0;
}

void
netsnmp_mirror_link_news_follow(directory *self)
{
    int             rc = self->news_error;

    if (!netsnmp_mirror_sends_traps(self, NULL))
        return;
    if (self->options.named && !self->news_watch.on) {
        if (rc == 0)
            rc = netsnmp_mirror_socket_join(self->news, RTNLGRP_LINK);
        if (rc == 0)
            rc = netsnmp_mirror_loop_watch(self->follower.netns->loop, &self->news_watch, 1);
        if (rc < 0)
            netsnmp_mirror_complain(self->follower.netns, &self->limiter, "cannot hear of",
                                    "the links of other namespaces", -rc);
    }
    read_every_context(self, 1);
}

void
netsnmp_mirror_link_news_open(directory *self)
{
    self->overrun_timer = NETSNMP_MIRROR_TIMER(recover, self);
    self->news_error = netsnmp_mirror_socket_open(&self->news, NETLINK_ROUTE);
    if (self->news_error)
        return;
    netsnmp_mirror_socket_enlarge(self->news);
    self->news_error = netsnmp_mirror_socket_hear_all_namespaces(self->news);
    self->news_watch = (netsnmp_mirror_watch) {
        .readable = take_news, .context = self, .fd = netsnmp_mirror_socket_fd(self->news)
    };
}
