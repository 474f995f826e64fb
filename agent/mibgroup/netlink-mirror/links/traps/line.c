/*
 * Links wait their turn in one line, each at most once, so a flapping link
 * cannot crowd out the others.  A link that changed and changed back while it
 * waited reports the first change, and queues again for the last.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "netlink-mirror/links/interfaces/stock_rows.h"
#include "line.h"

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
    netsnmp_mirror_limiter limiter;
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

static void
tell(const netsnmp_mirror_place *place, uint32_t if_index, struct status status)
{
    const netsnmp_mirror_link_change change = {
        (long) if_index, status.admin, status.oper, is_up(status)
    };

    if (place)
        place->tell(place, &change);
    else
        netsnmp_mirror_send_link_trap(if_index, status.admin, status.oper);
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
    tell(self->follower.netns->place, if_index, told);
}

static void
send_due(void *follower)
{
    line           *self = follower;
    unsigned long   rate = netsnmp_mirror_trap_rate;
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
    netsnmp_mirror_complain(self->follower.netns, &self->limiter, "dropped the trap of",
                            "a deleted link", ENOBUFS);
}

static const netsnmp_mirror_follower_type line_type = {
    .size = sizeof(line),
    .trees = { { offsetof(line, waiting), sizeof(struct waiter), sizeof(uint32_t) } },
    .timers = { { offsetof(line, timer), send_due } }
};

void
netsnmp_mirror_queue_link_trap(netsnmp_mirror_netns *netns,
                               const netsnmp_mirror_if_row *row, int oper_status)
{
    uint32_t        if_index = netsnmp_mirror_get32(row->key);
    struct waiter  *waiter;
    int             created = 0;
    line           *self;

    if (netsnmp_mirror_if_trap_enable(row) == TV_FALSE)
        return;
    self = netsnmp_mirror_follow(netns, &line_type, NULL);
    waiter = self ? netsnmp_btree_insert(self->waiting, &if_index, &created) : NULL;
    if (!waiter) {
        netsnmp_mirror_complain(netns, &netns->memory_limiter, "cannot queue", "a link trap",
                                ENOMEM);
        return;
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
}
