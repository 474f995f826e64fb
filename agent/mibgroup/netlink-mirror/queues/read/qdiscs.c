/*
 * Qdiscs are only ever dumped.  The kernel answers a request for a single one with an
 * announcement to all listeners, which a network manager would take for a change.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/gen_stats.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "netlink-mirror/base/workers.h"
#include "netlink-mirror/kernel/attributes.h"
#include "netlink-mirror/kernel/dump.h"
#include "qdiscs.h"

#define KEY_SIZE (offsetof(netsnmp_mirror_qdisc, hook) + 1)

/* A parent's drops and backlog include its children's, and mq adds up all their counters. */
static int
take_qdisc(const struct nlmsghdr *message, void *tree)
{
    netsnmp_mirror_attributes found, statistics;
    const struct tcmsg *header = netsnmp_mirror_split_message(message, sizeof(*header), &found);
    netsnmp_mirror_qdisc qdisc;
    struct gnet_stats_queue queue;

    if (!header || message->nlmsg_type != RTM_NEWQDISC ||
        (header->tcm_parent != TC_H_ROOT && header->tcm_parent != TC_H_INGRESS))
        return 0;
    memset(&qdisc, 0, sizeof(qdisc));
    netsnmp_mirror_attribute_text(found.of[TCA_KIND], qdisc.kind, sizeof(qdisc.kind));
    if (strcmp(qdisc.kind, "noqueue") == 0)
        return 0;
    netsnmp_mirror_put32(qdisc.link_key, netsnmp_mirror_job_if_index(header->tcm_ifindex));
    qdisc.hook = header->tcm_parent == TC_H_ROOT ?
        NETSNMP_MIRROR_ROOT_HOOK : NETSNMP_MIRROR_INGRESS_HOOK;
    netsnmp_mirror_split_nest(found.of[TCA_STATS2], &statistics);
    netsnmp_mirror_attribute_copy(statistics.of[TCA_STATS_QUEUE], &queue, sizeof(queue));
    qdisc.drops = queue.drops;
    qdisc.overlimits = queue.overlimits;
    qdisc.backlog_octets = queue.backlog;
    qdisc.backlog_packets = queue.qlen;
    return netsnmp_btree_put(tree, &qdisc) ? 0 : -ENOMEM;
}

static int
note_deletion(const struct nlmsghdr *message, void *deleted)
{
    *(int *) deleted |= message->nlmsg_type == RTM_DELLINK;
    return 0;
}

/* Since the last call.  Events that were lost, or are too many to read, may hold one. */
static int
any_link_went(void *events)
{
    enum { MOST_EVENTS = 1024 };
    int             deleted = 0, i;

    for (i = 0; i < MOST_EVENTS; i++) {
        int             rc = netsnmp_mirror_socket_events(events, note_deletion, &deleted);

        if (rc == -EAGAIN)
            return deleted;
        deleted |= rc < 0;
    }
    return 1;
}

/* Older kernels resume by counting links, and silently skip one for each that has gone. */
static int
read_qdiscs(const netsnmp_mirror_reader *reader, void **contents)
{
    netsnmp_mirror_request request;
    netsnmp_mirror_socket *events;
    int             rc;

    (void) reader;
    *contents = netsnmp_btree_create(sizeof(netsnmp_mirror_qdisc), KEY_SIZE);
    rc = *contents ? netsnmp_mirror_socket_open(&events, NETLINK_ROUTE) : -ENOMEM;
    if (rc < 0)
        return rc;
    rc = netsnmp_mirror_socket_join(events, RTNLGRP_LINK);
    netsnmp_mirror_request_begin(&request, RTM_GETQDISC, 1, sizeof(struct tcmsg));
    if (rc == 0)
        rc = netsnmp_mirror_dump_whole(&request, take_qdisc, *contents, any_link_went, events);
    netsnmp_mirror_socket_close(events);
    /* A kernel without CONFIG_NET_SCHED has nothing to tell. */
    return rc == -EOPNOTSUPP ? 0 : rc;
}

const netsnmp_mirror_reader netsnmp_mirror_qdiscs = {
    .name = "the qdiscs",
    .read = read_qdiscs,
    .free = netsnmp_mirror_free_tree
};
