#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>

#include "../kernel/abi.h"
#include "if_detail.h"
#include "if_rows.h"

#define FADED_AT_ONCE 256
/* Links that go together are looked at together. */
#define FADE_CHECK_DELAY NETSNMP_MIRROR_MS(500)
#define STOCK_RELOAD_SECONDS 3

typedef netsnmp_mirror_interfaces interfaces;

/* A row that fades out, in the order of the times at which the links went or of their names. */
typedef struct fading_key {
    uint8_t         order[NETSNMP_MIRROR_NAME_SIZE], if_index[4];
} fading_key;

netsnmp_mirror_if_row *
netsnmp_mirror_if_row_from(const interfaces *self, uint32_t if_index,
                           netsnmp_btree_cursor *cursor)
{
    return self ? netsnmp_btree_seek(self->rows, NETSNMP_MIRROR_KEY32(if_index), cursor) : NULL;
}

netsnmp_mirror_if_row *
netsnmp_mirror_if_row_at(const interfaces *self, uint32_t if_index)
{
    return self ? netsnmp_mirror_record_of(self->rows, if_index) : NULL;
}

const void     *
netsnmp_mirror_seek_if_row(netsnmp_mirror_query *query, uint32_t *if_index)
{
    const netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_from(query->rows, *if_index, NULL);

    if (row)
        *if_index = netsnmp_mirror_get32(row->key);
    return row;
}

static netsnmp_mirror_if_extra *
extra_of(netsnmp_mirror_if_row *row)
{
    if (!row->extra)
        row->extra = calloc(1, sizeof(*row->extra));
    return row->extra;
}

int
netsnmp_mirror_if_row_set(interfaces *self, netsnmp_mirror_if_row *row,
                          const char *alias, size_t alias_length, int trap_enable)
{
    if (!row->extra && !alias_length && !trap_enable)
        return 0;
    if (!extra_of(row))
        return -1;
    row->extra->alias_length = (uint8_t) SNMP_MIN(alias_length, sizeof(row->extra->alias));
    memcpy(row->extra->alias, alias, row->extra->alias_length);
    row->extra->trap_enable = (uint8_t) trap_enable;
    self->any_trap_enable |= trap_enable;
    return 0;
}

static uint32_t
stamp(const interfaces *self)
{
    return self->built ?
        netsnmp_mirror_stamp(self->follower.netns, NETSNMP_MIRROR_LINKS) : 0;
}

/*
 * Status
 */

/* Stock misses what passes between two reloads, such as a deletion's own down. */
static void
end_status(netsnmp_mirror_if_row *row, int was)
{
    uint32_t        now = netsnmp_mirror_seconds();

    if (now - row->status_since > STOCK_RELOAD_SECONDS && was != row->lasting_status) {
        if (row->lasting_status)
            row->lasting_since = row->status_since;
        row->lasting_status = (uint8_t) was;
    }
    row->status_since = now;
}

static void
status_changed(interfaces *self, netsnmp_mirror_if_row *row, int was, int is)
{
    row->last_change = stamp(self);
    end_status(row, was);
    if (self->listener && NETSNMP_MIRROR_IS_DOWN(was) != NETSNMP_MIRROR_IS_DOWN(is) &&
        was != NETSNMP_MIRROR_NOT_PRESENT && is != NETSNMP_MIRROR_NOT_PRESENT)
        self->listener->status_changed(self->context, row, is);
}

/* The kernel announces a link's state once a second at most; it counts more. */
static void
follow_status(interfaces *self, netsnmp_mirror_if_row *row, int was)
{
    const netsnmp_mirror_link *link = row->link;
    int             is = row->oper_status;
    uint16_t        changes = (uint16_t) (link->carrier_changes - row->carrier_changes);
    int             settled =
        !(link->flags & IFF_RUNNING) == !(link->flags & ABI_IFF_LOWER_UP);

    if (settled || is != was)
        row->carrier_changes = (uint16_t) link->carrier_changes;
    if (is != was) {
        status_changed(self, row, was, is);
    } else if (settled && changes >= 2 && is == NETSNMP_MIRROR_UP) {
        status_changed(self, row, is, NETSNMP_MIRROR_DOWN);
        status_changed(self, row, NETSNMP_MIRROR_DOWN, is);
    } else if (settled && changes >= 2 && (link->flags & IFF_UP)) {
        status_changed(self, row, was, is);
    }
}

/*
 * Rows that go
 */

/* Returns 0 when out of memory. */
static int
list_fading(interfaces *self, const netsnmp_mirror_if_row *row, int is_fading)
{
    fading_key      by_time = { .order = { 0 } }, by_name;

    memcpy(by_time.order, &(uint64_t) { htobe64(row->changed_at) }, sizeof(row->changed_at));
    memcpy(by_name.order, row->link->name, sizeof(by_name.order));
    memcpy(by_time.if_index, row->key, sizeof(row->key));
    memcpy(by_name.if_index, row->key, sizeof(row->key));
    return netsnmp_mirror_include(self, self->fading_by_time, &by_time, is_fading) &&
        netsnmp_mirror_include(self, self->fading_by_name, &by_name, is_fading);
}

/* The first with this name, or with NULL the oldest of all; NULL if there is none. */
static netsnmp_mirror_if_row *
fading_row(const interfaces *self, const char *name)
{
    fading_key      least = { .order = { 0 } };
    const fading_key *found;

    strlcpy((char *) least.order, name ? name : "", sizeof(least.order));
    found = netsnmp_btree_seek(name ? self->fading_by_name : self->fading_by_time, &least, NULL);
    return found && (!name || strcmp((const char *) found->order, name) == 0) ?
        netsnmp_btree_find(self->rows, found->if_index) : NULL;
}

static void
stop_fading(interfaces *self, netsnmp_mirror_if_row *row)
{
    if (row->fading) {
        list_fading(self, row, 0);
        free(NETSNMP_REMOVE_CONST(netsnmp_mirror_link *, row->link));
    }
    row->fading = 0;
    row->link = NULL;
}

static void
free_row(interfaces *self, netsnmp_mirror_if_row *row)
{
    stop_fading(self, row);
    if (row->extra)
        free(row->extra->description);
    free(row->extra);
    netsnmp_btree_remove(self->rows, row);
}

static void
remove_row(interfaces *self, netsnmp_mirror_if_row *row)
{
    if (self->listener)
        self->listener->row_removed(self->context, netsnmp_mirror_get32(row->key));
    free_row(self, row);
    if (self->listener && NETSNMP_MIRROR_SHOWS(self->follower.netns->settings, DELETIONS))
        self->listener->table_changed(stamp(self));
}

/* In seconds; stock takes a negative setting for "never". */
static int
fadeout(const interfaces *self)
{
    const netsnmp_mirror_settings *settings = self->follower.netns->settings;

    return NETSNMP_MIRROR_SHOWS(settings, DELETIONS) && !settings->fadeout_configured ?
        0 : *settings->fadeout;
}

static void
remove_faded(void *follower)
{
    interfaces     *self = follower;
    uint64_t        now = netsnmp_mirror_now();
    netsnmp_mirror_if_row *row;
    int             count = 0;

    while (fadeout(self) >= 0 && (row = fading_row(self, NULL)) != NULL) {
        uint64_t        due = row->changed_at + NETSNMP_MIRROR_SECONDS(fadeout(self));

        if (due > now || ++count > FADED_AT_ONCE) {
            netsnmp_mirror_timer_set(self->follower.netns->loop, &self->fade_timer,
                                     due > now ? due - now : 0);
            return;
        }
        remove_row(self, row);
        self->faded++;
    }
    netsnmp_mirror_discard(self->follower.netns, self->faded, NULL, NULL);
    self->faded = 0;
}

static void
begin_fading(interfaces *self, netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_link *copy = NULL;
    int             was = row->oper_status;

    netsnmp_mirror_if_values_freeze(self, row);
    row->changed_at = netsnmp_mirror_now();
    row->admin_status = row->oper_status = NETSNMP_MIRROR_DOWN;
    status_changed(self, row, was, NETSNMP_MIRROR_DOWN);

    /* As in stock, a status that outlasted the fade-out leaves no row behind. */
    if (fadeout(self) < 0 ||
        netsnmp_mirror_seconds() - row->lasting_since < (uint32_t) fadeout(self))
        copy = netsnmp_memdup(row->link, sizeof(*copy));
    if (copy) {
        row->link = copy;
        row->fading = 1;
    }
    if (!copy || !list_fading(self, row, 1)) {
        remove_row(self, row);
        self->faded++;
    }
    if (!self->fade_timer.due)
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->fade_timer,
                                 FADE_CHECK_DELAY);
}

/*
 * Rows that come or change
 */

static void
follow_name(interfaces *self, netsnmp_mirror_if_row *row)
{
    char           *description = self->follower.netns->settings->describe(row->link);

    /* Samples from before now may be another link's, by index or by name. */
    row->counters_at = netsnmp_mirror_now();
    row->has_counters = 0;
    if (row->extra)
        SNMP_FREE(row->extra->description);
    if (description && extra_of(row))
        row->extra->description = description;
    else
        free(description);
}

/* The link is new, or has come back under an index that was fading out. */
static void
attach(interfaces *self, netsnmp_mirror_if_row *row, const netsnmp_mirror_link *link)
{
    if (row->link) {
        stop_fading(self, row);
        memset(&row->counters, 0, sizeof(row->counters));
        row->discontinuity = stamp(self);
    } else if (self->listener) {
        self->listener->table_changed(stamp(self));
    }
    /* It may have had a row under this index before. */
    if (self->follower.netns->stable)
        row->discontinuity = stamp(self);
    row->link = link;
    row->oper_status = NETSNMP_MIRROR_DOWN;
    row->last_change = stamp(self);
    row->lasting_since = row->status_since = netsnmp_mirror_seconds();
    row->lasting_status = 0;
    row->carrier_changes = (uint16_t) link->carrier_changes;
    follow_name(self, row);
}

/* before is the link as its last event left it; NULL in a refresh. */
static void
show(interfaces *self, const netsnmp_mirror_link *before, const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_settings *settings = self->follower.netns->settings;
    netsnmp_mirror_if_row *row = link->hidden ?
        netsnmp_mirror_if_row_at(self, link->if_index) :
        netsnmp_btree_insert(self->rows, link->key, NULL);
    int             was, announced = before != NULL;

    if (link->hidden && row)
        remove_row(self, row);
    if (!link->hidden && !row)
        netsnmp_mirror_out_of_memory(self->follower.netns);
    if (link->hidden || !row)
        return;

    if (!row->link || row->fading) {
        attach(self, row, link);
        announced = 1;
    } else if (before && strcmp(before->name, link->name) != 0) {
        follow_name(self, row);
    }
#ifdef NETSNMP_MIRROR_STOCK_READS_ALIAS
    /* What was SET must not come back once the kernel's alias has been changed. */
    if (before && row->extra && strcmp(before->alias, link->alias) != 0) {
        netsnmp_mirror_if_row_set(self, row, link->alias, strlen(link->alias),
                                  row->extra->trap_enable);
        row->extra->alias_is_unannounced = 0;
    }
#endif
    was = row->oper_status;
    row->admin_status = link->flags & IFF_UP ? NETSNMP_MIRROR_UP : NETSNMP_MIRROR_DOWN;
    row->oper_status = (uint8_t) netsnmp_mirror_oper_status(settings, link);
    if (announced) {
        row->changed_at = netsnmp_mirror_now();
        follow_status(self, row, was);
    }
    while (*settings->replace_old && (row = fading_row(self, link->name)) != NULL)
        remove_row(self, row);
}

static void
link_changed(void *follower, const void *before, void *after)
{
    netsnmp_mirror_if_row *row;

    netsnmp_mirror_if_values_contend(follower);
    if (after) {
        show(follower, before, after);
        return;
    }
    row = netsnmp_mirror_if_row_at(follower, ((const netsnmp_mirror_link *) before)->if_index);
    if (row && !row->fading)
        begin_fading(follower, row);
}

/* The store no longer has these links, so a replay does not reach their rows. */
static void
remove_excluded_fading(interfaces *self)
{
    const netsnmp_mirror_settings *settings = self->follower.netns->settings;
    netsnmp_mirror_if_row *row;
    uint32_t        if_index = 0;

    while (settings->excludes_links && (row = netsnmp_mirror_if_row_from(self, if_index, NULL))) {
        if_index = netsnmp_mirror_get32(row->key) + 1;
        if (row->fading && (settings->hides(row->link) & NETSNMP_MIRROR_EXCLUDED))
            remove_row(self, row);
    }
}

static void
refresh(void *follower)
{
    interfaces     *self = follower;

    netsnmp_mirror_replay_links(self);
    remove_excluded_fading(self);
    remove_faded(self);
    self->built = 1;
}

static void
close_rows(void *follower)
{
    netsnmp_mirror_if_row *row;

    while ((row = netsnmp_mirror_if_row_from(follower, 0, NULL)) != NULL)
        free_row(follower, row);
}

const netsnmp_mirror_follower_type netsnmp_mirror_if_rows = {
    .size = sizeof(interfaces),
    .trees = {
        { offsetof(interfaces, rows), sizeof(netsnmp_mirror_if_row), 4 },
        { offsetof(interfaces, fading_by_time), sizeof(fading_key), sizeof(fading_key) },
        { offsetof(interfaces, fading_by_name), sizeof(fading_key), sizeof(fading_key) }
    },
    .timers = {
        { offsetof(interfaces, fade_timer), remove_faded },
        { offsetof(interfaces, wraps_timer), netsnmp_mirror_look_for_wraps }
    },
    .close = close_rows,
    .refresh = refresh,
    .link_changed = link_changed
};
