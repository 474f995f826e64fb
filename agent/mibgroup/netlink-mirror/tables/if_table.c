#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include "if-mib/ifTable/ifTable.h"
#include "if-mib/ifXTable/ifXTable_constants.h"

#include "../handler/codec.h"
#include "../mirror.h"
#include "../rows/detail.h"
#include "../rows/if_container.h"
#include "../rows/if_values.h"
#include "if_table.h"

static const oid if_entry[] = { 1, 3, 6, 1, 2, 1, 2, 2, 1 };

static const void *
seek(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    const netsnmp_mirror_if_row *row;
    uint32_t        least;

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    row = netsnmp_mirror_if_row_from(least, NULL);
    if (row) {
        found->length = 1;
        found->id[0] = netsnmp_mirror_get32(row->key);
    }
    return row;
}

static const netsnmp_interface_stats *
counters(const netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_if_fetch_counters(NETSNMP_REMOVE_CONST(netsnmp_mirror_if_row *, row));
    return &row->stock->data.ifentry->stats;
}

static const netsnmp_interface_entry *
with_speed(const netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_if_fetch_speed(NETSNMP_REMOVE_CONST(netsnmp_mirror_if_row *, row));
    return row->stock->data.ifentry;
}

static int
set_counter(netsnmp_variable_list *var, u_long value)
{
    return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, value);
}

static int
set_text(netsnmp_variable_list *var, const char *text)
{
    return netsnmp_mirror_set_string(var, text, strlen(text));
}

static int
set_physical_address(netsnmp_variable_list *var,
                     const netsnmp_interface_entry *entry)
{
    static const char none[6];
    int             empty = memcmp(entry->paddr, none, sizeof(none)) == 0;

    return netsnmp_mirror_set_string(var, entry->paddr, empty ? 0 : sizeof(none));
}

static int
get_if_column(const void *data, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_if_row *row = data;
    const netsnmp_interface_entry *entry = row->stock->data.ifentry;

    switch (column) {
    case COLUMN_IFINDEX:
        return netsnmp_mirror_set_integer(var, (long) entry->index);
    case COLUMN_IFDESCR:
        return set_text(var, entry->descr ? entry->descr : entry->name);
    case COLUMN_IFTYPE:
        return netsnmp_mirror_set_integer(var, entry->type);
    case COLUMN_IFMTU:
        return netsnmp_mirror_set_integer(var, (long) entry->mtu);
    case COLUMN_IFSPEED:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, with_speed(row)->speed);
    case COLUMN_IFPHYSADDRESS:
        return set_physical_address(var, entry);
    case COLUMN_IFADMINSTATUS:
        return netsnmp_mirror_set_integer(var, entry->admin_status);
    case COLUMN_IFOPERSTATUS:
        return netsnmp_mirror_set_integer(var, entry->oper_status);
    case COLUMN_IFLASTCHANGE:
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, entry->lastchange);
    case COLUMN_IFINOCTETS:
        return set_counter(var, counters(row)->ibytes.low);
    case COLUMN_IFINUCASTPKTS:
        return set_counter(var, counters(row)->iucast.low);
    case COLUMN_IFINNUCASTPKTS:
        return set_counter(var, counters(row)->inucast);
    case COLUMN_IFINDISCARDS:
        return set_counter(var, counters(row)->idiscards);
    case COLUMN_IFINERRORS:
        return set_counter(var, counters(row)->ierrors);
    case COLUMN_IFOUTOCTETS:
        return set_counter(var, counters(row)->obytes.low);
    case COLUMN_IFOUTUCASTPKTS:
        return set_counter(var, counters(row)->oucast.low);
    case COLUMN_IFOUTDISCARDS:
        return set_counter(var, counters(row)->odiscards);
    case COLUMN_IFOUTERRORS:
        return set_counter(var, counters(row)->oerrors);
    case COLUMN_IFINUNKNOWNPROTOS:     /* Linux does not count these */
    case COLUMN_IFOUTNUCASTPKTS:
        return set_counter(var, 0);
    case COLUMN_IFOUTQLEN:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, 0);
    case COLUMN_IFSPECIFIC:
        return netsnmp_mirror_set_null_oid(var);
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

static void
lend_row(const void *data, netsnmp_container *unused)
{
    const netsnmp_mirror_if_row *row = data;

    (void) unused;
    NETSNMP_REMOVE_CONST(netsnmp_mirror_if_row *, row)->lent++;
}

static void
reclaim_row(const netsnmp_mirror_index *index)
{
    if (index->length == 1)
        netsnmp_mirror_if_row_reclaim((uint32_t) index->id[0]);
}

/* Stock sets a link by its name, which another may have by now. */
static int
link_is_gone(const void *data, oid column)
{
    const netsnmp_mirror_if_row *row = data;

    return column == COLUMN_IFADMINSTATUS && !row->link;
}

static const netsnmp_mirror_table if_table = {
    .name = "ifTable",
    .entry = if_entry,
    .entry_length = OID_LENGTH(if_entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IFINDEX, COLUMN_IFSPECIFIC),
    .seek = seek,
    .get_column = get_if_column,
    .lend_row = lend_row,
    .refuses_set = link_is_gone,
    .after_set = reclaim_row,
    .keeps_cache = 1
};

#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
static const oid if_x_entry[] = { 1, 3, 6, 1, 2, 1, 31, 1, 1, 1 };

/* A row has this column only once it has been SET. */
static int      any_trap_enable;

static int
set_wide(netsnmp_variable_list *var, const struct counter64 *value)
{
    return netsnmp_mirror_set_counter64(var, (uint64_t) value->high << 32 |
                                        value->low);
}

static int
set_truth(netsnmp_variable_list *var, int value)
{
    return netsnmp_mirror_set_integer(var, value ? TV_TRUE : TV_FALSE);
}

static int
get_if_x_column(const void *data, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_if_row *row = data;
    const ifTable_data *state = &row->stock->data;

    switch (column) {
    case COLUMN_IFNAME:
        return set_text(var, state->ifentry->name);
    case COLUMN_IFINMULTICASTPKTS:
        return set_counter(var, counters(row)->imcast.low);
    case COLUMN_IFHCINOCTETS:
        return set_wide(var, &counters(row)->ibytes);
    case COLUMN_IFHCINUCASTPKTS:
        return set_wide(var, &counters(row)->iucast);
    case COLUMN_IFHCINMULTICASTPKTS:
        return set_wide(var, &counters(row)->imcast);
    case COLUMN_IFHCOUTOCTETS:
        return set_wide(var, &counters(row)->obytes);
    case COLUMN_IFHCOUTUCASTPKTS:
        return set_wide(var, &counters(row)->oucast);
    case COLUMN_IFINBROADCASTPKTS:     /* Linux does not count these */
    case COLUMN_IFOUTMULTICASTPKTS:
    case COLUMN_IFOUTBROADCASTPKTS:
        return set_counter(var, 0);
    case COLUMN_IFHCINBROADCASTPKTS:
    case COLUMN_IFHCOUTMULTICASTPKTS:
    case COLUMN_IFHCOUTBROADCASTPKTS:
        return netsnmp_mirror_set_counter64(var, 0);
    case COLUMN_IFLINKUPDOWNTRAPENABLE:
        if (!state->ifLinkUpDownTrapEnable)
            return SNMP_NOSUCHINSTANCE;
        return netsnmp_mirror_set_integer(var, (long) state->ifLinkUpDownTrapEnable);
    case COLUMN_IFHIGHSPEED:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE,
                                           with_speed(row)->speed_high);
    case COLUMN_IFPROMISCUOUSMODE:
        if (row->link && netsnmp_mirror_full_detail)
            return set_truth(var, netsnmp_mirror_full_detail->promiscuous(row->link));
        return set_truth(var, state->ifentry->promiscuous);
    case COLUMN_IFCONNECTORPRESENT:
        return set_truth(var, state->ifentry->connector_present);
    case COLUMN_IFALIAS:
        if (!state->ifAlias_len && row->link && netsnmp_mirror_full_detail)
            return set_text(var, netsnmp_mirror_full_detail->alias(row->link));
        return netsnmp_mirror_set_string(var, state->ifAlias, state->ifAlias_len);
    case COLUMN_IFCOUNTERDISCONTINUITYTIME:
        counters(row);          /* which is how a reset comes to light */
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS,
                                           state->ifCounterDiscontinuityTime);
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

static uint64_t
empty_if_x_columns(void)
{
    return any_trap_enable ? 0 :
        NETSNMP_MIRROR_COLUMN(COLUMN_IFLINKUPDOWNTRAPENABLE);
}

static void
note_trap_enable(const netsnmp_mirror_if_row *row)
{
    if (row && row->stock->data.ifLinkUpDownTrapEnable)
        any_trap_enable = 1;
}

static void
reclaim_if_x_row(const netsnmp_mirror_index *index)
{
    reclaim_row(index);
    if (index->length == 1)
        note_trap_enable(netsnmp_mirror_if_row_at((uint32_t) index->id[0]));
}

static void
note_restored_rows(void)
{
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_if_row *row;

    for (row = netsnmp_mirror_if_row_from(0, &cursor); row;
         row = netsnmp_btree_next(&cursor))
        note_trap_enable(row);
}

static const netsnmp_mirror_table if_x_table = {
    .name = "ifXTable",
    .entry = if_x_entry,
    .entry_length = OID_LENGTH(if_x_entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IFNAME,
                                      COLUMN_IFCOUNTERDISCONTINUITYTIME),
    .seek = seek,
    .get_column = get_if_x_column,
    .empty_columns = empty_if_x_columns,
    .lend_row = lend_row,
    .after_set = reclaim_if_x_row,
    .keeps_cache = 1
};
#endif                          /* USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE */

/* For modules that read the rows themselves, as Interface_Scan_Init() does. */
static int
load_cache(netsnmp_cache *cache, void *magic)
{
    netsnmp_btree_cursor cursor;
    netsnmp_mirror_if_row *row;

    (void) cache, (void) magic;
    if (netsnmp_mirror_set_in_progress())
        return 0;
    for (row = netsnmp_mirror_if_row_from(0, &cursor); row;
         row = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_if_fetch_counters(row);
        netsnmp_mirror_if_fetch_speed(row);
    }
    return 0;
}

netsnmp_container *
netsnmp_mirror_serve_interfaces(netsnmp_cache *cache, const int *fadeout,
                                const int *fadeout_configured,
                                const int *replace_old)
{
    netsnmp_mirror_if_settings settings = { fadeout, fadeout_configured,
                                            replace_old };
    netsnmp_container *container =
        netsnmp_mirror_active() ? netsnmp_mirror_if_container_new() : NULL;

    if (!container || netsnmp_mirror_if_rows_setup(&settings) < 0) {
        free(container);
        return NULL;
    }
    cache->flags &= ~(NETSNMP_CACHE_PRELOAD | NETSNMP_CACHE_AUTO_RELOAD);
    cache->load_cache = load_cache;
    netsnmp_mirror_if_values_setup(cache);
    netsnmp_mirror_serve(&if_table);
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
    netsnmp_mirror_serve(&if_x_table);
    netsnmp_mirror_on_refresh(note_restored_rows);
#endif
    return container;
}
