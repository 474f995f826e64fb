#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>

#include "if-mib/ifTable/ifTable.h"

#include "saved_line.h"
#include "hooks.h"

/* A line that names its link. */
struct line {
    netsnmp_mirror_saved_link link;     /* begins with the key, its identity */
    uint32_t        if_index;   /* of the row that has its values, or 0 */
};

static netsnmp_container *rows;
static netsnmp_btree *lines;
static netsnmp_btree *taken;    /* the indexes that the lines have */

static ifTable_rowreq_ctx *
row_at(oid if_index)
{
    netsnmp_index   key = { .len = 1, .oids = &if_index };

    return CONTAINER_FIND(rows, &key);
}

static int
has_address(const ifTable_rowreq_ctx *row, const netsnmp_mirror_identity *identity)
{
    const netsnmp_interface_entry *entry = row->data.ifentry;

    return entry->paddr_len == sizeof(identity->address) &&
        memcmp(entry->paddr, identity->address, sizeof(identity->address)) == 0;
}

/* Stock does not know a link's kind, so a bridge may have the address of its port. */
static ifTable_rowreq_ctx *
only_row_with_address(const netsnmp_mirror_identity *identity)
{
    ifTable_rowreq_ctx *row, *found = NULL;

    for (row = CONTAINER_FIRST(rows); row; row = CONTAINER_NEXT(rows, row)) {
        if (!has_address(row, identity))
            continue;
        if (found)
            return NULL;
        found = row;
    }
    return found;
}

/* NULL if the link is not there, or another line has it. */
static ifTable_rowreq_ctx *
free_row_of(const netsnmp_mirror_identity *identity)
{
    ifTable_rowreq_ctx *row = row_at(if_nametoindex(identity->name));

    if (!NETSNMP_MIRROR_IS_ZERO(identity->address) && !(row && has_address(row, identity)))
        row = identity->own_address ? only_row_with_address(identity) : NULL;
    return row && !netsnmp_mirror_has_saved_row((oid) row->tbl_idx.ifIndex) ? row : NULL;
}

#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
#define lacks_values(row) (!(row)->data.ifAlias_len && !(row)->data.ifLinkUpDownTrapEnable)

static void
get_values(const ifTable_rowreq_ctx *row, netsnmp_mirror_set_values *values)
{
    values->alias_length = (uint8_t) row->data.ifAlias_len;
    memcpy(values->alias, row->data.ifAlias, values->alias_length);
    values->trap_enable = (uint8_t) row->data.ifLinkUpDownTrapEnable;
}

static void
put_values(ifTable_rowreq_ctx *row, const netsnmp_mirror_set_values *values)
{
    row->data.ifAlias_len = values->alias_length;
    memcpy(row->data.ifAlias, values->alias, values->alias_length);
    row->data.ifLinkUpDownTrapEnable = values->trap_enable;
}
#else
/* Without ifXTable a row has no such members, and no line is read. */
#define lacks_values(row) 0
#define get_values(row, values) ((void) 0)
#define put_values(row, values) ((void) 0)
#endif

/* A value that a manager has SET meanwhile is newer than the line's. */
static void
look_for_link(struct line *line)
{
    ifTable_rowreq_ctx *row = free_row_of(&line->link.identity);
    oid             if_index = row ? (oid) row->tbl_idx.ifIndex : 0;

    if (!row || !netsnmp_btree_insert(taken, &if_index, NULL))
        return;
    line->if_index = (uint32_t) if_index;
    if (lacks_values(row))
        put_values(row, &line->link.values);
}

int
netsnmp_mirror_read_saved_link(const char *text, uint32_t if_index, netsnmp_mirror_saved_link *link)
{
    ifTable_rowreq_ctx *row = row_at(if_index);

    /* Not at a SIGHUP, when the file is older than the rows. */
    if (link->identity.name[0])
        return netsnmp_ds_get_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_HAVE_READ_CONFIG) ||
            netsnmp_btree_put(lines, &(struct line) { *link, 0 }) ? 0 : -1;
    if (row) {
        /* As in stock, a column that the line lacks keeps its value. */
        get_values(row, &link->values);
        netsnmp_mirror_parse_saved_line(text, &if_index, link);
        put_values(row, &link->values);
    }
    return 0;
}

void
netsnmp_mirror_restore_saved_links(void)
{
    netsnmp_btree_cursor at;
    struct line    *line;

    for (line = netsnmp_btree_seek(lines, NULL, &at); line; line = netsnmp_btree_next(&at))
        if (!line->if_index)
            look_for_link(line);
}

/* Takes the row's values, which are all that is left once its link has gone. */
static void
follow_row(struct line *line)
{
    const ifTable_rowreq_ctx *row;

    if (!line->if_index)
        look_for_link(line);
    row = row_at(line->if_index);
    if (row) {
        get_values(row, &line->link.values);
        line->link.absent_since = 0;
    } else {
        netsnmp_btree_remove(taken, &(oid) { line->if_index });
        line->if_index = 0;
    }
}

static void
write_line(const struct line *line)
{
    netsnmp_mirror_saved_link link = line->link;
    const ifTable_rowreq_ctx *row = row_at(line->if_index);
    char            text[NETSNMP_MIRROR_SAVED_LINE_SIZE];

    if (!netsnmp_mirror_is_set(&link.values))
        return;
    if (row)
        strlcpy(link.identity.name, row->data.ifentry->name, sizeof(link.identity.name));
    netsnmp_mirror_format_saved_line(text, line->if_index, &link);
    read_app_config_store(text);
}

static int
write_lines(int major, int minor, void *server, void *client)
{
    netsnmp_btree_cursor at;
    struct line    *line;

    (void) major, (void) minor, (void) server, (void) client;
    /* Those without a row first, so that in stock the loopback link's own has the last word. */
    for (line = netsnmp_btree_seek(lines, NULL, &at); line; line = netsnmp_btree_next(&at)) {
        follow_row(line);
        if (!line->if_index)
            write_line(line);
    }
    for (line = netsnmp_btree_seek(lines, NULL, &at); line; line = netsnmp_btree_next(&at))
        if (line->if_index)
            write_line(line);
    return 0;
}

void
netsnmp_mirror_free_saved_links(void)
{
    netsnmp_btree_free(lines);
    netsnmp_btree_free(taken);
    lines = taken = NULL;
}

int
netsnmp_mirror_has_saved_row(oid if_index)
{
    return taken && netsnmp_btree_find(taken, &if_index);
}

void
netsnmp_mirror_keep_saved_links(netsnmp_container *container)
{
    if (lines)
        return;
    lines = netsnmp_btree_create(sizeof(struct line), sizeof(netsnmp_mirror_identity));
    taken = netsnmp_btree_create(sizeof(oid), sizeof(oid));
    if (!lines || !taken) {
        netsnmp_mirror_free_saved_links();
        return;
    }
    rows = container;
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_STORE_DATA, write_lines, NULL);
}

int
netsnmp_mirror_keeps_saved_links(void)
{
    return lines != NULL;
}
