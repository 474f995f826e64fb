#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <net/if.h>

#include "if-mib/data_access/interface_private.h"
#include "if-mib/ifTable/ifTable.h"
#include "if-mib/ifTable/ifTable_data_access.h"

#include "netlink-mirror/index/if_detail.h"
#include "netlink-mirror/request/front.h"
#include "stock_rows.h"

#define SWEEP_DELAY NETSNMP_MIRROR_SECONDS(60)

typedef netsnmp_mirror_stock_rows stock_rows;

typedef struct made_row {
    uint8_t         key[4];
    uint8_t         lent;       /* stock may write to it, and we do not */
    uint8_t         orphaned;   /* the instance's row has gone since it was lent */
    ifTable_rowreq_ctx *stock;
} made_row;

static const netsnmp_mirror_follower_type stock_rows_type;

#define stock_rows_of netsnmp_mirror_stock_rows_of

stock_rows     *
netsnmp_mirror_stock_rows_of(const netsnmp_mirror_netns *netns)
{
    return netsnmp_mirror_follower_of(netns, &stock_rows_type, NULL);
}

static ifTable_rowreq_ctx *
new_stock_row(uint32_t if_index)
{
    /* Not netsnmp_access_interface_entry_create(), which registers a name. */
    netsnmp_interface_entry *entry = calloc(1, sizeof(*entry));
    ifTable_rowreq_ctx *stock = NULL;

    if (!entry)
        return NULL;
    entry->index = if_index;
    entry->oid_index.len = 1;
    entry->oid_index.oids = &entry->index;
    entry->paddr_len = sizeof(((netsnmp_mirror_link *) 0)->hardware_address);
    entry->paddr = malloc(entry->paddr_len);
    if (entry->paddr)
        stock = ifTable_allocate_rowreq_ctx(entry);
    if (!stock) {
        netsnmp_access_interface_entry_free(entry);
        return NULL;
    }
    entry->ns_flags = NETSNMP_INTERFACE_FLAGS_ACTIVE |
        NETSNMP_INTERFACE_FLAGS_HAS_BYTES | NETSNMP_INTERFACE_FLAGS_HAS_DROPS |
        NETSNMP_INTERFACE_FLAGS_HAS_MCAST_PKTS |
        NETSNMP_INTERFACE_FLAGS_HAS_HIGH_SPEED |
        NETSNMP_INTERFACE_FLAGS_HAS_HIGH_BYTES |
        NETSNMP_INTERFACE_FLAGS_HAS_HIGH_PACKETS |
        NETSNMP_INTERFACE_FLAGS_CALCULATE_UCAST;
    /* What ifTable_indexes_set() does, without its trip through a varbind. */
    stock->tbl_idx.ifIndex = (long) if_index;
    stock->oid_tmp[0] = if_index;
    stock->oid_idx.len = 1;
    return stock;
}

/* Returns 0 when out of memory. */
static int
set_text(char **text, const char *value)
{
    char           *copy;

    if (*text && strcmp(*text, value) == 0)
        return 1;
    copy = strdup(value);
    if (copy) {
        free(*text);
        *text = copy;
    }
    return copy != NULL;
}

static void
set_wide(struct counter64 *counter, uint64_t value)
{
    counter->high = (uint32_t) (value >> 32);
    counter->low = (uint32_t) value;
}

static void
fill_counters(netsnmp_interface_stats *stats, const netsnmp_mirror_counters *counters)
{
    set_wide(&stats->ibytes, counters->in_octets);
    set_wide(&stats->iall, counters->in_packets);
    set_wide(&stats->obytes, counters->out_octets);
    set_wide(&stats->oucast, counters->out_packets);
    set_wide(&stats->imcast, counters->in_multicasts);
    set_wide(&stats->iucast, counters->in_packets - counters->in_multicasts);
    stats->inucast = (unsigned) counters->in_multicasts;
    stats->ierrors = counters->in_errors;
    stats->idiscards = counters->in_discards;
    stats->oerrors = counters->out_errors;
    stats->odiscards = counters->out_discards;
    stats->collisions = counters->collisions;
}

/* All but the speed, which only a reload of the cache asks for. */
static int
fill(const netsnmp_mirror_settings *settings, ifTable_rowreq_ctx *stock,
     const netsnmp_mirror_if_row *row)
{
    netsnmp_interface_entry *entry = stock->data.ifentry;
    const netsnmp_mirror_link *link = row->link;

    memcpy(entry->paddr, link->hardware_address, sizeof(link->hardware_address));
    entry->type = netsnmp_mirror_if_type(settings, link);
    entry->mtu = link->mtu;
    entry->os_flags = link->flags & 0xffff;
    entry->ns_flags |= NETSNMP_INTERFACE_FLAGS_HAS_IF_FLAGS;
    entry->admin_status = row->admin_status;
    entry->oper_status = row->oper_status;
    entry->lastchange = row->last_change;
    entry->promiscuous = (link->flags & IFF_PROMISC) != 0;
    entry->connector_present = (char) netsnmp_mirror_has_connector(settings, link);
    fill_counters(&entry->stats, &row->counters);
    stock->known_missing = (char) row->fading;
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
    stock->data.ifCounterDiscontinuityTime = row->discontinuity;
    stock->data.ifLinkUpDownTrapEnable = netsnmp_mirror_if_trap_enable(row);
    stock->data.ifAlias_len = row->extra ? row->extra->alias_length : 0;
    if (row->extra)
        memcpy(stock->data.ifAlias, row->extra->alias, row->extra->alias_length);
#ifdef NETSNMP_MIRROR_STOCK_READS_ALIAS
    /* Stock copies this over the row's before a SET, and writes it to the kernel to undo one. */
    if (link->alias[0] && !(row->extra && row->extra->alias_is_unannounced)) {
        stock->data.ifAlias_len = strlen(link->alias);
        memcpy(stock->data.ifAlias, link->alias, stock->data.ifAlias_len);
    }
    entry->ifAlias_len = SNMP_MIN(stock->data.ifAlias_len, sizeof(entry->ifAlias) - 1);
    memcpy(entry->ifAlias, stock->data.ifAlias, entry->ifAlias_len);
#endif
#endif
    return set_text(&entry->name, link->name) &&
        set_text(&entry->descr, netsnmp_mirror_if_description(row));
}

static void
free_made(stock_rows *self, made_row *made)
{
    if (made->stock)
        ifTable_release_rowreq_ctx(made->stock);
    netsnmp_btree_remove(self->made, made);
}

void           *
netsnmp_mirror_stock_row(stock_rows *self, const netsnmp_mirror_if_row *row)
{
    made_row       *made = row ? netsnmp_btree_insert(self->made, row->key, NULL) : NULL;
    int             is_new = made && !made->stock;

    if (is_new)
        made->stock = new_stock_row(netsnmp_mirror_get32(row->key));
    if (!made || made->lent)
        return made ? made->stock : NULL;
    if ((!made->stock || !fill(self->follower.netns->settings, made->stock, row)) && is_new) {
        free_made(self, made);
        return NULL;
    }
    made->lent = (uint8_t) self->restoring;
    return made->stock;
}

int
netsnmp_mirror_stock_row_was_set(const stock_rows *self, const netsnmp_mirror_if_row *row)
{
    const made_row *made = self->sets || self->restoring ?
        netsnmp_btree_find(self->made, row->key) : NULL;

    return row->extra || (made && made->lent);
}

static void
keep_what_was_set(stock_rows *self, netsnmp_mirror_if_row *row, const ifTable_data *data)
{
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
    if (netsnmp_mirror_if_row_set(self->interfaces, row, data->ifAlias, data->ifAlias_len,
                                  (int) data->ifLinkUpDownTrapEnable) < 0)
        netsnmp_mirror_complain(self->follower.netns, &self->follower.netns->memory_limiter,
                                "cannot keep", "an ifAlias", ENOMEM);
#ifdef NETSNMP_MIRROR_STOCK_READS_ALIAS
    /* The kernel sends no event for the alias of a link that is down. */
    if (row->extra)
        row->extra->alias_is_unannounced = !(row->link->flags & IFF_UP);
#endif
#else
    (void) self, (void) row, (void) data;
#endif
}

void
netsnmp_mirror_sweep_stock_rows(void *follower)
{
    stock_rows     *self = follower;
    size_t          freed = 0;
    uint32_t        if_index = 0;
    made_row       *made;

    while (!self->sets && !self->restoring &&
           (made = netsnmp_btree_seek(self->made, NETSNMP_MIRROR_KEY32(if_index), NULL)) != NULL) {
        netsnmp_mirror_if_row *row = netsnmp_btree_find(self->interfaces->rows, made->key);

        if_index = netsnmp_mirror_get32(made->key) + 1;
        if (row && made->lent && !made->orphaned)
            keep_what_was_set(self, row, &made->stock->data);
        made->lent = made->orphaned = 0;
        if (!row || !self->kept) {
            free_made(self, made);
            freed++;
        }
    }
    netsnmp_mirror_discard(self->follower.netns, freed, NULL, NULL);
}

void
netsnmp_mirror_stock_rows_free(stock_rows *self)
{
    while (netsnmp_btree_size(self->made))
        free_made(self, netsnmp_btree_seek(self->made, NULL, NULL));
}

/*
 * What the instance's rows tell
 */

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

static void
status_changed(void *follower, const netsnmp_mirror_if_row *row, int oper_status)
{
    netsnmp_mirror_netns *netns = ((stock_rows *) follower)->follower.netns;

    if (netns->settings->queue_link_trap)
        netns->settings->queue_link_trap(netns, row, oper_status);
    else if (netsnmp_mirror_if_trap_enable(row) == TV_TRUE)
        netsnmp_mirror_send_link_trap(netsnmp_mirror_get32(row->key), row->admin_status,
                                      oper_status);
}

/* Another module may be in the middle of a scan, so the row is freed later. */
static void
row_removed(void *follower, uint32_t if_index)
{
    stock_rows     *self = follower;
    made_row       *made;

    if (self->saved)
        self->saver->hold(self->saved, netsnmp_mirror_if_row_at(self->interfaces, if_index));
    made = netsnmp_mirror_record_of(self->made, if_index);
    if (made) {
        made->orphaned = made->lent;
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->sweep_timer,
                                 SWEEP_DELAY);
    }
}

/*
 * SETs
 */

static void
begin_set(netsnmp_mirror_netns *netns)
{
    if (stock_rows_of(netns))
        stock_rows_of(netns)->sets++;
}

static void
end_set(netsnmp_mirror_netns *netns)
{
    stock_rows     *self = stock_rows_of(netns);

    if (self && --self->sets == 0)
        netsnmp_mirror_sweep_stock_rows(self);
}

static void
lend(const netsnmp_mirror_loan *loan)
{
    stock_rows     *self = stock_rows_of(loan->query->netns);
    const netsnmp_mirror_if_row *row = loan->row;

    if (netsnmp_mirror_stock_row(self, row))
        ((made_row *) netsnmp_btree_find(self->made, row->key))->lent = 1;
}

/* Stock sets a link by its name, which another may have by now. */
static int
link_is_gone(const void *row, oid column)
{
    return column == COLUMN_IFADMINSTATUS && ((const netsnmp_mirror_if_row *) row)->fading;
}

static void
finish_restoring(netsnmp_mirror_netns *netns, void *rows)
{
    stock_rows     *self = stock_rows_of(netns);

    (void) rows;
    self->restoring = 0;
    netsnmp_mirror_sweep_stock_rows(self);
    if (self->saved)
        self->saver->restore(self->saved);
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_interfaces = {
    .start = finish_restoring,
    .begin_set = begin_set,
    .end_set = end_set,
    .lend = lend,
    .refuses = link_is_gone,
    .keeps_cache = 1
};

/*
 * Other modules
 */

/* For those that read the rows themselves, as Interface_Scan_Init() does. */
static int
load_cache(netsnmp_cache *cache, void *container)
{
    stock_rows     *self = ((netsnmp_container *) container)->container_data;
    netsnmp_mirror_query query = { .netns = self->follower.netns };
    const netsnmp_mirror_if_row *row;
    uint32_t        if_index = 0;

    if (self->sets)
        return 0;
    self->kept = 1;
    query.max_age = NETSNMP_MIRROR_SECONDS(SNMP_MAX(cache->timeout, 0));
    /* Waiting applies events, so a row is sought anew after it. */
    while (netsnmp_mirror_try_again(&query)) {
        while (!query.wait_until &&
               (row = netsnmp_mirror_if_row_from(self->interfaces, if_index, NULL))) {
            ifTable_rowreq_ctx *stock;
            uint64_t        speed;

            netsnmp_mirror_if_counters(&query, row);
            netsnmp_mirror_if_speed(&query, row, &speed);
            stock = netsnmp_mirror_stock_row(self, row);
            if (stock) {
                stock->data.ifentry->speed = (u_int) SNMP_MIN(speed, UINT32_MAX);
                stock->data.ifentry->speed_high = (u_int) (speed / 1000000);
            }
            if_index = netsnmp_mirror_get32(row->key) + !query.wait_until;
        }
    }
    return 0;
}

static int
open_rows(void *follower)
{
    static const netsnmp_mirror_if_listener listener = {
        status_changed, row_removed, ifTable_lastChange_set
    };
    stock_rows     *self = follower;

    /* Now, since the persistent file restores only rows that exist. */
    self->interfaces = netsnmp_mirror_follow(self->follower.netns, &netsnmp_mirror_if_rows, NULL);
    if (!self->interfaces)
        return -1;
    self->interfaces->listener = &listener;
    self->interfaces->context = self;
    self->restoring = 1;
    return 0;
}

static void
close_rows(void *follower)
{
    netsnmp_mirror_stock_rows_free(follower);
}

static const netsnmp_mirror_follower_type stock_rows_type = {
    .size = sizeof(stock_rows),
    .trees = { { offsetof(stock_rows, made), sizeof(made_row), 4 } },
    .timers = { { offsetof(stock_rows, sweep_timer), netsnmp_mirror_sweep_stock_rows } },
    .open = open_rows,
    .close = close_rows
};

netsnmp_container *
netsnmp_mirror_take_interfaces(netsnmp_mirror_netns *netns, netsnmp_cache *cache)
{
    stock_rows     *self = netsnmp_mirror_follow(netns, &stock_rows_type, NULL);
    netsnmp_container *container = self ? netsnmp_mirror_if_container_new(self) : NULL;

    if (!container)
        return NULL;
    cache->flags &= ~(NETSNMP_CACHE_PRELOAD | NETSNMP_CACHE_AUTO_RELOAD);
    cache->load_cache = load_cache;
    return container;
}
