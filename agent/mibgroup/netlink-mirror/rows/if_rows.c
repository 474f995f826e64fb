#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include "mibII/mibII_common.h"
#include "if-mib/ifTable/ifTable.h"

#include "../kernel/abi.h"
#include "../mirror.h"
#include "../stock_hooks.h"
#include "../store/links.h"
#include "../store/pump.h"
#include "../timer.h"
#include "detail.h"
#include "if_entry.h"
#include "if_fading.h"
#include "if_rows.h"
#include "if_values.h"

#define FADED_AT_ONCE 256

static netsnmp_btree *rows;
/* Rows that were removed while a SET held them. */
static netsnmp_btree *orphans;
static netsnmp_mirror_if_settings settings;
static int      loaded;

netsnmp_mirror_status_fn *netsnmp_mirror_status_listener;

static void     remove_faded(void);
static netsnmp_mirror_timer fade_timer = { remove_faded, 0, NULL };

netsnmp_mirror_if_row *
netsnmp_mirror_if_row_from(uint32_t if_index, netsnmp_btree_cursor *cursor)
{
    uint8_t         key[4];

    netsnmp_mirror_put32(key, if_index);
    return rows ? netsnmp_btree_seek(rows, key, cursor) : NULL;
}

netsnmp_mirror_if_row *
netsnmp_mirror_if_row_at(uint32_t if_index)
{
    netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_from(if_index, NULL);

    return row && netsnmp_mirror_get32(row->key) == if_index ? row : NULL;
}

size_t
netsnmp_mirror_if_row_count(void)
{
    return rows ? netsnmp_btree_size(rows) : 0;
}

void
netsnmp_mirror_send_link_trap(uint32_t if_index, int admin_status,
                              int oper_status)
{
    oid             trap[] = { 1, 3, 6, 1, 6, 3, 1, 1, 5, 3 };

    if (!NETSNMP_MIRROR_IS_DOWN(oper_status))
        trap[OID_LENGTH(trap) - 1] = 4;
    send_linkUpDownNotifications(trap, OID_LENGTH(trap), (int) if_index,
                                 admin_status, oper_status);
}

static u_long
stamp(void)
{
    return loaded ? netsnmp_mirror_stamp(NETSNMP_MIRROR_LINKS) : 0;
}

static uint32_t
seconds_now(void)
{
    return (uint32_t) (netsnmp_mirror_now() / NETSNMP_MIRROR_MS(1000));
}

/* Stock misses what passes between two reloads, such as a deletion's own down. */
static void
end_status(netsnmp_mirror_if_row *row, int was)
{
    uint32_t        now = seconds_now();

    if (now - row->status_since > IFTABLE_CACHE_TIMEOUT &&
        was != row->lasting_status) {
        if (row->lasting_status)
            row->lasting_since = row->status_since;
        row->lasting_status = (uint8_t) was;
    }
    row->status_since = now;
}

static void
status_changed(netsnmp_mirror_if_row *row, int was, int is)
{
    netsnmp_interface_entry *entry = row->stock->data.ifentry;

    entry->lastchange = stamp();
    end_status(row, was);
    if (!loaded || NETSNMP_MIRROR_IS_DOWN(was) == NETSNMP_MIRROR_IS_DOWN(is) ||
        was == IFOPERSTATUS_NOTPRESENT || is == IFOPERSTATUS_NOTPRESENT)
        return;
    if (netsnmp_mirror_status_listener &&
        netsnmp_mirror_status_listener(row, is))
        return;
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
    if (row->stock->data.ifLinkUpDownTrapEnable == TV_TRUE)
        netsnmp_mirror_send_link_trap((uint32_t) entry->index,
                                      entry->admin_status, is);
#endif
}

/* The kernel announces a link's state once a second at most; it counts more. */
static void
follow_status(netsnmp_mirror_if_row *row, int was)
{
    const netsnmp_mirror_link *link = row->link;
    int             is = (int) row->stock->data.ifentry->oper_status;
    uint16_t        changes =
        (uint16_t) (link->carrier_changes - row->carrier_changes);
    int             settled =
        !(link->flags & IFF_RUNNING) == !(link->flags & ABI_IFF_LOWER_UP);

    if (settled || is != was)
        row->carrier_changes = (uint16_t) link->carrier_changes;
    if (is != was) {
        status_changed(row, was, is);
    } else if (settled && changes >= 2 && is == IFOPERSTATUS_UP) {
        status_changed(row, is, IFOPERSTATUS_DOWN);
        status_changed(row, IFOPERSTATUS_DOWN, is);
    } else if (settled && changes >= 2 && (link->flags & IFF_UP)) {
        status_changed(row, was, is);
    }
}

static void
remove_row(netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_fading_remove(row);
    if (!row->lent) {
        ifTable_release_rowreq_ctx(row->stock);
    } else {
        netsnmp_mirror_if_row *orphan = netsnmp_btree_insert(orphans, row, NULL);

        if (orphan)
            *orphan = *row;
    }
    netsnmp_btree_remove(rows, row);
    if (netsnmp_mirror_full_detail)
        ifTable_lastChange_set(stamp());
}

/* In seconds; stock takes a negative setting for "never". */
static int
fadeout(void)
{
    if (netsnmp_mirror_full_detail && !*settings.fadeout_configured)
        return 0;
    return *settings.fadeout;
}

static void
remove_faded(void)
{
    static size_t   freed;
    uint64_t        now = netsnmp_mirror_now();
    uint32_t        oldest;
    int             count = 0;

    while (fadeout() >= 0 && (oldest = netsnmp_mirror_fading_oldest()) != 0) {
        netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_at(oldest);
        uint64_t        due = row->changed_at + NETSNMP_MIRROR_MS(1000) * fadeout();

        if (due > now || ++count > FADED_AT_ONCE) {
            netsnmp_mirror_timer_set(&fade_timer, due > now ? due - now : 0);
            return;
        }
        remove_row(row);
        freed++;
    }
    netsnmp_mirror_trim(freed);
    freed = 0;
}

static void
begin_fading(netsnmp_mirror_if_row *row)
{
    const netsnmp_mirror_counters *last = netsnmp_mirror_announced_counters();
    netsnmp_interface_entry *entry = row->stock->data.ifentry;
    int             was = (int) entry->oper_status;

    if (last)
        netsnmp_mirror_if_set_counters(row, last);
    netsnmp_mirror_if_recall_speed(row);
    row->link = NULL;
    row->changed_at = netsnmp_mirror_now();
    entry->admin_status = IFADMINSTATUS_DOWN;
    entry->oper_status = IFOPERSTATUS_DOWN;
    status_changed(row, was, IFOPERSTATUS_DOWN);

    /* As in stock, a status that outlasted the fade-out leaves no row behind. */
    if ((fadeout() >= 0 &&
         seconds_now() - row->lasting_since >= (uint32_t) fadeout()) ||
        netsnmp_mirror_fading_add(row) < 0)
        remove_row(row);
    else if (!fade_timer.due)
        remove_faded();
}

static void
remove_namesakes(const netsnmp_mirror_link *link)
{
    uint32_t        if_index;

    /* The link's own row may be among them, and is then about to return. */
    while ((if_index = netsnmp_mirror_fading_named(link->name, link->if_index)))
        remove_row(netsnmp_mirror_if_row_at(if_index));
}

static netsnmp_mirror_if_row *
add_row(const netsnmp_mirror_link *link)
{
    ifTable_rowreq_ctx *stock = netsnmp_mirror_short_of_memory() ? NULL :
        netsnmp_mirror_if_entry_new(link);
    netsnmp_mirror_if_row *row = NULL;

    if (stock)
        row = netsnmp_btree_insert(rows, link->key, NULL);
    if (!row) {
        if (stock)
            ifTable_release_rowreq_ctx(stock);
        netsnmp_mirror_out_of_memory();
        return NULL;
    }
    row->stock = stock;
    ifTable_lastChange_set(stamp());
    return row;
}

/* The link is new, or has come back under an index that was fading out. */
static void
attach(netsnmp_mirror_if_row *row, const netsnmp_mirror_link *link)
{
    netsnmp_interface_entry *entry = row->stock->data.ifentry;

    if (row->stock->known_missing) {
        netsnmp_mirror_fading_remove(row);
        memset(&entry->stats, 0, sizeof(entry->stats));
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
        row->stock->data.ifCounterDiscontinuityTime = stamp();
#endif
    }
    entry->lastchange = stamp();
    row->link = link;
    row->lasting_since = row->status_since = seconds_now();
    row->lasting_status = 0;
    row->carrier_changes = (uint16_t) link->carrier_changes;
    netsnmp_mirror_if_outdate_counters(row);
}

static void
show(const netsnmp_mirror_link *link, int announced)
{
    netsnmp_mirror_if_row *row;
    int             was;

    if (*settings.replace_old && !link->hidden)
        remove_namesakes(link);
    row = netsnmp_mirror_if_row_at(link->if_index);
    if (link->hidden) {
        if (row)
            remove_row(row);
        return;
    }
    if (!row)
        row = add_row(link);
    if (!row)
        return;
    if (!row->link) {
        attach(row, link);
        announced = 1;
    }
    was = (int) row->stock->data.ifentry->oper_status;
    netsnmp_mirror_if_entry_fill(row);
    if (announced) {
        row->changed_at = netsnmp_mirror_now();
        follow_status(row, was);
    }
}

static void
link_changed(const void *before, void *after)
{
    const netsnmp_mirror_link *gone = before;
    netsnmp_mirror_if_row *row;

    if (after) {
        show(after, 1);
        return;
    }
    row = netsnmp_mirror_if_row_at(gone->if_index);
    if (row && row->link)
        begin_fading(row);
}

static void
show_again(const void *before, void *link)
{
    (void) before;
    show(link, 0);
}

static void
refresh(void)
{
    netsnmp_mirror_replay(NETSNMP_MIRROR_LINKS, show_again);
    remove_faded();
}

void
netsnmp_mirror_if_row_reclaim(uint32_t if_index)
{
    netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_at(if_index);
    netsnmp_mirror_if_row *orphan;
    uint8_t         key[4];

    netsnmp_mirror_put32(key, if_index);
    orphan = netsnmp_btree_find(orphans, key);
    if (orphan && --orphan->lent == 0) {
        ifTable_release_rowreq_ctx(orphan->stock);
        netsnmp_btree_remove(orphans, key);
    }
    if (!orphan && row && row->lent)
        row->lent--;
    if (row && row->link)
        netsnmp_mirror_if_entry_fill(row);
}

void
netsnmp_mirror_if_rows_clear(void (*release)(void *, void *), void *context)
{
    netsnmp_mirror_if_row *row;

    while ((row = netsnmp_btree_seek(rows, NULL, NULL)) != NULL) {
        netsnmp_mirror_fading_remove(row);
        if (release)
            release(row->stock, context);
        netsnmp_btree_remove(rows, row);
    }
}

int
netsnmp_mirror_if_rows_setup(const netsnmp_mirror_if_settings *stock_settings)
{
    settings = *stock_settings;
    rows = netsnmp_btree_create(sizeof(netsnmp_mirror_if_row), 4);
    orphans = netsnmp_btree_create(sizeof(netsnmp_mirror_if_row), 4);
    if (!rows || !orphans || netsnmp_mirror_fading_setup() < 0)
        return -1;
    netsnmp_mirror_watch(NETSNMP_MIRROR_LINKS, link_changed);
    netsnmp_mirror_on_refresh(refresh);
    /* Now, since the persistent store restores only rows that exist. */
    refresh();
    loaded = 1;
    return 0;
}
