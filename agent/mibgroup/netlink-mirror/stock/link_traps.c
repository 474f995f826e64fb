/*
 * Links wait their turn in one line, each at most once, so a flapping link
 * cannot crowd out the others.  A link that changed and changed back while it
 * waited reports the first change, and queues again for the last.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-features.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "interfaces.h"

netsnmp_feature_require(send_v3trap);

/* How far the pace may catch up after a late start, and how long at a time. */
#define BURST NETSNMP_MIRROR_MS(10)
#define SENDING_TIME NETSNMP_MIRROR_MS(2)
/* Deleted links get new indexes, so only a bound keeps their line finite. */
#define MAX_DELETED_WAITING 65536

struct status {
    uint8_t         admin, oper;
};

struct waiter {
    uint32_t        if_index;
    struct status   first, last;
    uint32_t        next;       /* the link behind it in the line, or 0 */
};

typedef struct line {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *waiting;
    uint32_t        head, tail;
    uint64_t        next_due;
    netsnmp_mirror_timer timer;
} line;

static struct waiter *
waiter_of(line *self, uint32_t if_index)
{
    return netsnmp_btree_find(self->waiting, &if_index);
}

static void
join_line(line *self, uint32_t if_index)
{
    waiter_of(self, if_index)->next = 0;
    if (self->head)
        waiter_of(self, self->tail)->next = if_index;
    else
        self->head = if_index;
    self->tail = if_index;
}

static struct waiter *
leave_line(line *self)
{
    struct waiter  *waiter = waiter_of(self, self->head);

    self->head = waiter->next;
    return waiter;
}

static int
is_up(struct status status)
{
    return !NETSNMP_MIRROR_IS_DOWN(status.oper);
}

/* The name goes into a varbind too, since only SNMPv3 has a field for it. */
static void
send_from_context(const char *context, long if_index, struct status status)
{
    static const oid trap_oid[] = { 1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0 };
    static const oid context_oid[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 1161, 20, 3, 0 };
    const oid       trap[] = { 1, 3, 6, 1, 6, 3, 1, 1, 5, is_up(status) ? 4 : 3 };
    const long      columns[][2] = { {1, if_index}, {7, status.admin}, {8, status.oper} };
    netsnmp_variable_list *vars = NULL;
    size_t          i;
    int             is_whole = snmp_varlist_add_variable(&vars, trap_oid, OID_LENGTH(trap_oid),
                                                         ASN_OBJECT_ID, trap, sizeof(trap)) != NULL;

    for (i = 0; is_whole && i < sizeof(columns) / sizeof(columns[0]); i++) {
        const oid       name[] = { SNMP_OID_MIB2, 2, 2, 1, (oid) columns[i][0], (oid) if_index };

        is_whole = snmp_varlist_add_variable(&vars, name, OID_LENGTH(name), ASN_INTEGER,
                                             &columns[i][1], sizeof(long)) != NULL;
    }
    if (is_whole && snmp_varlist_add_variable(&vars, context_oid, OID_LENGTH(context_oid),
                                              ASN_OCTET_STR, context, strlen(context)))
        send_v3trap(vars, context);
    snmp_free_varbind(vars);
}

static void
send_next(line *self)
{
    struct waiter  *waiter = leave_line(self);
    uint32_t        if_index = waiter->if_index;
    struct status   told = waiter->last;

    if (is_up(waiter->first) == is_up(waiter->last)) {
        netsnmp_btree_remove(self->waiting, &if_index);
    } else {
        told = waiter->first;
        waiter->first = waiter->last;
        join_line(self, if_index);
    }
    if (self->follower.netns->place)
        send_from_context(self->follower.netns->place->name, (long) if_index, told);
    else
        netsnmp_mirror_send_link_trap(if_index, told.admin, told.oper);
}

static void
send_due(void *follower)
{
    line           *self = follower;
    unsigned long   rate = self->follower.netns->settings->trap_rate;
    uint64_t        now = netsnmp_mirror_now(), deadline = now + SENDING_TIME;

    while (!rate && self->head)
        netsnmp_btree_remove(self->waiting, leave_line(self));
    if (self->next_due + BURST < now)
        self->next_due = now - BURST;
    while (self->head && self->next_due <= now && now < deadline) {
        send_next(self);
        self->next_due += NETSNMP_MIRROR_MS(1000) / rate;
        now = netsnmp_mirror_now();
    }
    if (self->head)
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->timer,
                                 self->next_due > now ? self->next_due - now : 0);
}

static void
drop_oldest_deleted(line *self)
{
    struct waiter  *waiter = leave_line(self);

    while (netsnmp_mirror_link_at(self->follower.netns, waiter->if_index)) {
        join_line(self, waiter->if_index);
        waiter = leave_line(self);
    }
    netsnmp_btree_remove(self->waiting, waiter);
    netsnmp_mirror_complain(self->follower.netns, "dropped the trap of", "a deleted link", ENOBUFS);
}

static int
open_line(void *follower)
{
    line           *self = follower;

    self->timer = NETSNMP_MIRROR_TIMER(send_due, self);
    self->waiting = netsnmp_btree_create(sizeof(struct waiter), sizeof(uint32_t));
    return self->waiting ? 0 : -1;
}

static void
close_line(void *follower)
{
    line           *self = follower;

    netsnmp_mirror_timer_cancel(self->follower.netns->loop, &self->timer);
    netsnmp_btree_free(self->waiting);
}

static const netsnmp_mirror_follower_type line_type = {
    .size = sizeof(line),
    .open = open_line,
    .close = close_line
};

int
netsnmp_mirror_queue_link_trap(netsnmp_mirror_netns *netns,
                               const netsnmp_mirror_if_row *row, int oper_status)
{
    uint32_t        if_index = netsnmp_mirror_get32(row->key);
    struct waiter  *waiter;
    int             created = 0;
    line           *self;

    if (!netns->settings->trap_rate || netsnmp_mirror_if_trap_enable(row) == TV_FALSE)
        return netns->settings->trap_rate != 0;
    self = netsnmp_mirror_follow(netns, &line_type, NULL);
    waiter = self ? netsnmp_btree_insert(self->waiting, &if_index, &created) : NULL;
    if (!waiter) {
        netsnmp_mirror_complain(netns, "cannot queue", "a link trap", ENOMEM);
        return 1;
    }
    waiter->last.admin = row->admin_status;
    waiter->last.oper = (uint8_t) oper_status;
    if (created) {
        waiter->first = waiter->last;
        join_line(self, if_index);
    }
    if (netsnmp_btree_size(self->waiting) >
        netsnmp_mirror_count(&netns->links) + MAX_DELETED_WAITING)
        drop_oldest_deleted(self);
    if (!self->timer.due)
        netsnmp_mirror_timer_set(netns->loop, &self->timer, 0);
    return 1;
}
