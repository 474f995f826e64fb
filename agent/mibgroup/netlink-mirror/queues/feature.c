/* nsMirrorQueueTable: the qdiscs of ifTable's links, indexed by ifIndex and hook. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "read/qdiscs.h"
#include "netlink-mirror/index/if_rows.h"
#include "netlink-mirror/health/mib.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/netns/snapshot.h"

enum {
    COLUMN_KIND = 3,
    COLUMN_DROPS,
    COLUMN_OVERLIMITS,
    COLUMN_BACKLOG_OCTETS,
    COLUMN_BACKLOG_PACKETS
};

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    const netsnmp_mirror_interfaces *interfaces = netsnmp_mirror_interfaces_of(query->netns);
    /* A dump takes time for every link, so a host with many is read less often. */
    const netsnmp_btree *qdiscs =
        netsnmp_mirror_snapshot(query, &netsnmp_mirror_qdiscs, netsnmp_mirror_link_sample_age(query));
    const netsnmp_mirror_qdisc *qdisc;
    netsnmp_mirror_qdisc key = { .hook = 0 };
    netsnmp_btree_cursor cursor;

    if (!qdiscs)
        return NULL;
    netsnmp_mirror_put32(key.link_key, from->length ? (uint32_t) from->id[0] : 0);
    qdisc = netsnmp_btree_seek(qdiscs, &key, &cursor);
    while (qdisc) {
        uint32_t        if_index = netsnmp_mirror_get32(qdisc->link_key);
        const netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_from(interfaces, if_index, NULL);

        if (!row)
            return NULL;
        /* Skip at once all the links that ifTable hides. */
        if (netsnmp_mirror_get32(row->key) != if_index) {
            memcpy(key.link_key, row->key, sizeof(key.link_key));
            qdisc = netsnmp_btree_seek(qdiscs, &key, &cursor);
            continue;
        }
        found->length = 0;
        netsnmp_mirror_index_add(found, if_index);
        netsnmp_mirror_index_add(found, qdisc->hook);
        if (!row->fading && netsnmp_mirror_index_compare(found, from) >= 0)
            break;
        qdisc = netsnmp_btree_next(&cursor);
    }
    return qdisc;
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_qdisc *qdisc = row;

    (void) query;
    switch (column) {
    case COLUMN_KIND:
        return netsnmp_mirror_set_text(var, qdisc->kind);
    case COLUMN_DROPS:
        return netsnmp_mirror_set_counter(var, qdisc->drops);
    case COLUMN_OVERLIMITS:
        return netsnmp_mirror_set_counter(var, qdisc->overlimits);
    case COLUMN_BACKLOG_OCTETS:
        return netsnmp_mirror_set_gauge(var, qdisc->backlog_octets);
    default:
        return netsnmp_mirror_set_gauge(var, qdisc->backlog_packets);
    }
}

static const netsnmp_mirror_table table = {
    .name = "nsMirrorQueueTable",
    NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_MIB_OID, 9, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_KIND, COLUMN_BACKLOG_PACKETS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek = seek,
    .get_column = get_column
};

static int      opted_in;

const netsnmp_mirror_feature netsnmp_mirror_queues_feature = {
    .name = "mirror_queues",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkQueues", .opted_in = &opted_in },
        { 0 }
    },
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = &table, .opted_in = &opted_in },
        { 0 }
    }
};
