/* Reads and writes ifXTable's part of the persistent file, in place of stock's code. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "if-mib/ifTable/ifTable.h"

#include "netlink-mirror/links/interfaces/stock_rows.h"
#include "netlink-mirror/module.h"
#include "hooks.h"
#include "saved_line.h"

/* Lines not yet written: each read_config_store() costs an fsync(). */
struct batch {
    size_t          length;
    char            text[65536];
};

/* NULL unless the mirror serves ifXTable. */
static netsnmp_mirror_saved *saved;

static int
reads_lines(void)
{
    return saved || netsnmp_mirror_keeps_saved_links();
}

/* As netsnmp_mirror_read_saved_link() does without the mirror. */
static int
read_row(const char *line, uint32_t if_index, netsnmp_mirror_saved_link *link)
{
    uint32_t        shown;

    /* At a SIGHUP the file is older than the rows, and its names may have moved. */
    if (link->identity.name[0])
        return saved->restored ? 0 : netsnmp_mirror_saved_expect(saved, link);
    shown = netsnmp_mirror_if_index(saved->follower.netns->stable, if_index);
    /* As in stock, a column that the line lacks keeps its value. */
    netsnmp_mirror_saved_get(saved, shown, &link->values);
    netsnmp_mirror_parse_saved_line(line, &if_index, link);
    return netsnmp_mirror_saved_put(saved, shown, &link->values);
}

static void
parse_line(const char *token, char *line)
{
    netsnmp_mirror_saved_link link = { .absent_since = 0 };
    uint32_t        if_index;
    const char     *fault = netsnmp_mirror_parse_saved_line(line, &if_index, &link);

    (void) token;
    if (!fault && (saved ? read_row : netsnmp_mirror_read_saved_link)(line, if_index, &link) < 0)
        fault = "out of memory";
    if (fault)
        netsnmp_config_error("this ifXTable line is ignored: %s", fault);
}

static void
flush(struct batch *batch)
{
    if (batch->length == 0)
        return;
    batch->text[batch->length - 1] = '\0';      /* the store adds a newline */
    read_app_config_store(batch->text);
    batch->length = 0;
}

static void
add_line(struct batch *batch, uint32_t if_index, const netsnmp_mirror_saved_link *link)
{
    if (!netsnmp_mirror_is_set(&link->values))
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

static void
before_config(void)
{
    static const netsnmp_mirror_saver saver = {
        netsnmp_mirror_saved_hold, netsnmp_mirror_saved_restore, write_rows
    };
    netsnmp_mirror_netns *netns = netsnmp_mirror_instance();
    netsnmp_mirror_stock_rows *rows = netns ? netsnmp_mirror_stock_rows_of(netns) : NULL;

    if (rows && !saved && netsnmp_mirror_is_registered(&netsnmp_mirror_if_x_table)) {
        rows->saved = saved = netsnmp_mirror_follow(netns, &netsnmp_mirror_saved_links, NULL);
        rows->saver = &saver;
    }
}

static void
configure(int is_start)
{
    (void) is_start;
    if (netsnmp_mirror_keeps_saved_links())
        netsnmp_mirror_restore_saved_links();
}

const netsnmp_mirror_feature netsnmp_mirror_aliases_feature = {
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "ifXTable", .parse = parse_line, .is_ours = reads_lines },
        { 0 }
    },
    .before_config = before_config,
    .configure = configure,
    .stop = netsnmp_mirror_free_saved_links
};
