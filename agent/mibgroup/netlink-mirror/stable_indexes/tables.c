/* nsMirrorIndexes: from an ifIndex to the kernel's index and back, and the ledger's health. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/health/mib.h"
#include "netlink-mirror/index/if_rows.h"
#include "indexes.h"
#include "tables.h"

enum { SCALAR_STATE = 1, SCALAR_REMEMBERED, SCALAR_FORGOTTEN };
enum { COLUMN_OTHER_INDEX = 2 };

static const oid scalars[] = { NETSNMP_MIRROR_MIB_OID, 26, 1 };
static const oid by_if_index[] = { NETSNMP_MIRROR_MIB_OID, 26, 2, 1 };
static const oid by_kernel_index[] = { NETSNMP_MIRROR_MIB_OID, 26, 3, 1 };

static netsnmp_mirror_indexes *
indexes_of(const netsnmp_mirror_query *query)
{
    return (netsnmp_mirror_indexes *) query->netns->stable;
}

static int
get_scalar(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    netsnmp_mirror_indexes *self = indexes_of(query);
    size_t          gone = 0, forgotten;
    int             series;

    (void) row;
    if (column == SCALAR_STATE)
        return netsnmp_mirror_set_integer(var, netsnmp_mirror_ledger_saver_state(&self->saver));
    pthread_mutex_lock(&self->ledger.lock);
    for (series = 0; series < NETSNMP_MIRROR_SERIES; series++)
        gone += self->ledger.gone[series][0].count + self->ledger.gone[series][1].count;
    forgotten = self->ledger.forgotten;
    pthread_mutex_unlock(&self->ledger.lock);
    return column == SCALAR_REMEMBERED ? netsnmp_mirror_set_unsigned(var, ASN_GAUGE, gone) :
        netsnmp_mirror_set_unsigned(var, ASN_COUNTER, forgotten);
}

static const void *
seek_if_index(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
              netsnmp_mirror_index *found)
{
    const netsnmp_mirror_if_row *row;
    netsnmp_btree_cursor cursor;
    uint32_t        least;

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    row = netsnmp_mirror_if_row_from(netsnmp_mirror_interfaces_of(query->netns), least, &cursor);
    while (row && row->fading)
        row = netsnmp_btree_next(&cursor);
    found->length = 0;
    if (row)
        netsnmp_mirror_index_add(found, row->link->if_index);
    return row ? row->link : NULL;
}

static int
get_kernel_index(netsnmp_mirror_query *query, const void *link, oid column,
                 netsnmp_variable_list *var)
{
    (void) query, (void) column;
    return netsnmp_mirror_set_integer(var, ((const netsnmp_mirror_link *) link)->kernel_index);
}

static const void *
seek_kernel_index(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                  netsnmp_mirror_index *found)
{
    netsnmp_mirror_bindings *bindings = &indexes_of(query)->bindings;
    uint32_t        least, if_index;

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    for (; (if_index = netsnmp_mirror_present_from(bindings, &least)); least++) {
        const netsnmp_mirror_link *link = netsnmp_mirror_link_at(query->netns, if_index);

        if (link && !link->hidden) {
            found->length = 0;
            netsnmp_mirror_index_add(found, least);
            return link;
        }
    }
    return NULL;
}

static int
get_if_index(netsnmp_mirror_query *query, const void *link, oid column, netsnmp_variable_list *var)
{
    (void) query, (void) column;
    return netsnmp_mirror_set_integer(var, ((const netsnmp_mirror_link *) link)->if_index);
}

const netsnmp_mirror_table netsnmp_mirror_index_tables[] = {
    {
        .name = "nsMirrorIndexesHealth",
        .entry = scalars,
        .entry_length = OID_LENGTH(scalars),
        .columns = NETSNMP_MIRROR_COLUMNS(SCALAR_STATE, SCALAR_FORGOTTEN),
        .seek = netsnmp_mirror_seek_scalar,
        .get_column = get_scalar
    }, {
        .name = "nsMirrorLinkTable",
        .entry = by_if_index,
        .entry_length = OID_LENGTH(by_if_index),
        .columns = NETSNMP_MIRROR_COLUMN(COLUMN_OTHER_INDEX),
        .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
        .seek = seek_if_index,
        .get_column = get_kernel_index
    }, {
        .name = "nsMirrorKernelLinkTable",
        .entry = by_kernel_index,
        .entry_length = OID_LENGTH(by_kernel_index),
        .columns = NETSNMP_MIRROR_COLUMN(COLUMN_OTHER_INDEX),
        .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
        .seek = seek_kernel_index,
        .get_column = get_if_index
    }, {
        0
    }
};
