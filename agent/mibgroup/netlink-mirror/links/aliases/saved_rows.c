#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "if-mib/ifTable/ifTable.h"

#include "netlink-mirror/mib/tables.h"
#include "netlink-mirror/request/front.h"
#include "saved_line.h"
#include "saved_rows.h"

/* Lines not yet written: each read_config_store() costs an fsync(). */
struct batch {
    size_t          length;
    char            text[65536];
};

void
netsnmp_mirror_read_saved_row(netsnmp_mirror_netns *netns, const char *line)
{
    netsnmp_mirror_saved *saved = netsnmp_mirror_stock_rows_of(netns)->saved;
    netsnmp_mirror_saved_link link = { .absent_since = 0 };
    uint32_t        if_index;
    const char     *fault = netsnmp_mirror_parse_saved_line(line, &if_index, &link);
    int             rc = 0;

    if (fault) {
        netsnmp_config_error("this ifXTable line is ignored: %s", fault);
        return;
    }
    if (!link.identity.name[0]) {
        uint32_t        shown = netsnmp_mirror_if_index(netns->stable, if_index);

        /* As in stock, a column that the line lacks keeps its value. */
        netsnmp_mirror_saved_get(saved, shown, &link.values);
        netsnmp_mirror_parse_saved_line(line, &if_index, &link);
        rc = netsnmp_mirror_saved_put(saved, shown, &link.values);
    } else if (!saved->restored) {
        /* At a SIGHUP the file is older than the rows, and its names may have moved. */
        rc = netsnmp_mirror_saved_expect(saved, &link);
    }
    if (rc < 0)
        netsnmp_config_error("this ifXTable line is ignored: out of memory");
}

static void
flush(struct batch *batch)
{
    if (batch->length == 0)
        return;
    batch->text[batch->length - 1] = '\0';      /* the store adds a newline */
    read_config_store(netsnmp_ds_get_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_APPTYPE),
                      batch->text);
    batch->length = 0;
}

static void
add_line(struct batch *batch, uint32_t if_index, const netsnmp_mirror_saved_link *link)
{
    if (!link->values.alias_length && !link->values.trap_enable)
        return;
    if (batch->length + NETSNMP_MIRROR_SAVED_LINE_SIZE > sizeof(batch->text))
        flush(batch);
    netsnmp_mirror_format_saved_line(batch->text + batch->length, if_index, link);
    batch->length += strlen(batch->text + batch->length);
    batch->text[batch->length++] = '\n';
}

static void
add_rowless(void *batch, const netsnmp_mirror_saved_link *link)
{
    add_line(batch, 0, link);
}

static void
add_row(struct batch *batch, netsnmp_mirror_stock_rows *rows, const netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_saved_link link = { .absent_since = 0 };
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
    /* The SET that asks for the file to be written may have set an alias too. */
    const ifTable_rowreq_ctx *stock = rows->sets ? netsnmp_mirror_stock_row(rows, row) : NULL;
#endif

    netsnmp_mirror_identify(rows->saved, row->link, &link.identity);
    netsnmp_mirror_saved_get(rows->saved, row->link->if_index, &link.values);
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
    if (stock) {
        link.values.alias_length = (uint8_t) stock->data.ifAlias_len;
        memcpy(link.values.alias, stock->data.ifAlias, link.values.alias_length);
        link.values.trap_enable = (uint8_t) stock->data.ifLinkUpDownTrapEnable;
    }
#endif
    add_line(batch, row->link->kernel_index, &link);
}

static void
write_rows(netsnmp_mirror_stock_rows *rows)
{
    const netsnmp_mirror_if_row *row;
    netsnmp_btree_cursor cursor;
    struct batch    batch;

    batch.length = 0;
    /* First, so that in stock the loopback link's own line has the last word. */
    netsnmp_mirror_saved_each(rows->saved, add_rowless, &batch);
    for (row = netsnmp_mirror_if_row_from(rows->interfaces, 0, &cursor); row;
         row = netsnmp_btree_next(&cursor))
        if (!row->fading && netsnmp_mirror_stock_row_was_set(rows, row))
            add_row(&batch, rows, row);
    flush(&batch);
}

void
netsnmp_mirror_take_saved_rows(netsnmp_mirror_netns *netns)
{
    static const netsnmp_mirror_saver saver = {
        netsnmp_mirror_saved_hold, netsnmp_mirror_saved_restore, write_rows
    };
    netsnmp_mirror_stock_rows *rows = netsnmp_mirror_stock_rows_of(netns);

    if (rows && !rows->saved && netsnmp_mirror_is_registered(&netsnmp_mirror_if_x_table)) {
        rows->saved = netsnmp_mirror_follow(netns, &netsnmp_mirror_saved_links, NULL);
        rows->saver = &saver;
    }
}
