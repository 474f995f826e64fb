/* nsMirrorIndexes: from an ifIndex to the kernel's index and back, and the ledger's health. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/health/mib.h"
#include "netlink-mirror/index/if_rows.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/stock/words.h"
#include "indexes.h"

#define TOKEN "netlinkStableIndexes"

enum { SCALAR_STATE = 1, SCALAR_REMEMBERED, SCALAR_FORGOTTEN };
enum { COLUMN_OTHER_INDEX = 2 };

static netsnmp_mirror_indexes indexes;
static int      as_read, at_start;

static int
get_scalar(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    size_t          gone = 0, forgotten;
    int             series;

    (void) query, (void) row;
    if (column == SCALAR_STATE)
        return netsnmp_mirror_set_integer(var, netsnmp_mirror_ledger_saver_state(&indexes.saver));
    pthread_mutex_lock(&indexes.ledger.lock);
    for (series = 0; series < NETSNMP_MIRROR_SERIES; series++)
        gone += indexes.ledger.gone[series][0].count + indexes.ledger.gone[series][1].count;
    forgotten = indexes.ledger.forgotten;
    pthread_mutex_unlock(&indexes.ledger.lock);
    return column == SCALAR_REMEMBERED ? netsnmp_mirror_set_gauge(var, gone) :
        netsnmp_mirror_set_counter(var, forgotten);
}

static const void *
seek_if_index(netsnmp_mirror_query *query, uint32_t *number)
{
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_if_row *row =
        netsnmp_mirror_if_row_from(netsnmp_mirror_interfaces_of(query->netns), *number, &cursor);

    while (row && row->fading)
        row = netsnmp_btree_next(&cursor);
    *number = row ? row->link->if_index : 0;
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
seek_kernel_index(netsnmp_mirror_query *query, uint32_t *number)
{
    uint32_t        if_index;

    for (; (if_index = netsnmp_mirror_present_from(&indexes.bindings, number)); ++*number) {
        const netsnmp_mirror_link *link = netsnmp_mirror_link_at(query->netns, if_index);

        if (link && !link->hidden)
            return link;
    }
    return NULL;
}

static int
get_if_index(netsnmp_mirror_query *query, const void *link, oid column, netsnmp_variable_list *var)
{
    (void) query, (void) column;
    return netsnmp_mirror_set_integer(var, ((const netsnmp_mirror_link *) link)->if_index);
}

static const netsnmp_mirror_table tables[] = {
    {
        .name = "nsMirrorIndexesHealth",
        NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_MIB_OID, 26, 1),
        .columns = NETSNMP_MIRROR_COLUMNS(SCALAR_STATE, SCALAR_FORGOTTEN),
        .seek = netsnmp_mirror_seek_scalar,
        .get_column = get_scalar
    }, {
        .name = "nsMirrorLinkTable",
        NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_MIB_OID, 26, 2, 1),
        .columns = NETSNMP_MIRROR_COLUMN(COLUMN_OTHER_INDEX),
        .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
        .seek_number = seek_if_index,
        .get_column = get_kernel_index
    }, {
        .name = "nsMirrorKernelLinkTable",
        NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_MIB_OID, 26, 3, 1),
        .columns = NETSNMP_MIRROR_COLUMN(COLUMN_OTHER_INDEX),
        .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
        .seek_number = seek_kernel_index,
        .get_column = get_if_index
    }, {
        0
    }
};

static int
is_on(void)
{
    return netsnmp_mirror_instance() && netsnmp_mirror_instance()->stable;
}

static void
parse(const char *token, char *line)
{
    netsnmp_mirror_parse_switch(token, line, &as_read);
}

static void
reset(void)
{
    as_read = 0;
}

/* In the early pass, since the links load before the late one. */
static void
setup(void)
{
    register_app_prenetsnmp_mib_handler(TOKEN, parse, reset, "yes|no");
}

static int
open_indexes(netsnmp_mirror_netns *netns)
{
    return as_read ? netsnmp_mirror_indexes_open(&indexes, netns) : 0;
}

static void
configure(int is_start)
{
    if (!is_start) {
        if (as_read != at_start)
            snmp_log(LOG_WARNING, "netlink mirror: " TOKEN " %s takes effect at the next "
                     "restart\n", as_read ? "yes" : "no");
        return;
    }
    at_start = as_read;
    if (at_start && !netsnmp_mirror_active())
        snmp_log(LOG_WARNING, "netlink mirror: " TOKEN " has no effect without the mirror\n");
    /* SIGHUP may not repeat the early pass, so listen in the late one. */
    unregister_app_config_handler(TOKEN);
    register_app_config_handler(TOKEN, parse, reset, "yes|no");
}

static void
serve(int is_start)
{
    if (is_start && is_on())
        netsnmp_mirror_ledger_saver_start(&indexes.saver);
}

static void
stop(void)
{
    if (is_on())
        netsnmp_mirror_ledger_saver_stop(&indexes.saver);
}

const netsnmp_mirror_feature netsnmp_mirror_stable_indexes_feature = {
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = tables, .is_array = 1, .is_wanted = is_on },
        { 0 }
    },
    .setup = setup,
    .open = open_indexes,
    .configure = configure,
    .serve = serve,
    .stop = stop
};
