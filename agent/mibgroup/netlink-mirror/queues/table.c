/* nsMirrorQueueTable: the qdiscs of ifTable's links, indexed by ifIndex and hook. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "read/qdiscs.h"
#include "netlink-mirror/index/if_rows.h"
#include "netlink-mirror/netns/snapshot.h"
#include "netlink-mirror/health/mib.h"
#include "table.h"

enum {
    COLUMN_KIND = 3,
    COLUMN_DROPS,
    COLUMN_OVERLIMITS,
    COLUMN_BACKLOG_OCTETS,
    COLUMN_BACKLOG_PACKETS
};

#define LEAST_AGE_MS 1000

static const oid entry[] = { NETSNMP_MIRROR_MIB_OID, 9, 1 };

/* A dump takes time for every link, so a host with many is read less often. */
static const netsnmp_btree *
qdiscs_of(netsnmp_mirror_query *query)
{
    size_t          ms = SNMP_MAX(netsnmp_mirror_count(&query->netns->links), LEAST_AGE_MS);

    return netsnmp_mirror_snapshot(query, &netsnmp_mirror_qdiscs,
                                   SNMP_MIN(NETSNMP_MIRROR_MS(ms), query->max_age));
}

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    const netsnmp_mirror_interfaces *interfaces = netsnmp_mirror_interfaces_of(query->netns);
    const netsnmp_btree *qdiscs = qdiscs_of(query);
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
        return netsnmp_mirror_set_string(var, qdisc->kind, strlen(qdisc->kind));
    case COLUMN_DROPS:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, qdisc->drops);
    case COLUMN_OVERLIMITS:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, qdisc->overlimits);
    case COLUMN_BACKLOG_OCTETS:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, qdisc->backlog_octets);
    default:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, qdisc->backlog_packets);
    }
}

const netsnmp_mirror_table netsnmp_mirror_queue_table = {
    .name = "nsMirrorQueueTable",
    .entry = entry,
    .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_KIND, COLUMN_BACKLOG_PACKETS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek = seek,
    .get_column = get_column
};
