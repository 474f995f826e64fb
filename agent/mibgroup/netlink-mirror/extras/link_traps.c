/*
 * Links wait their turn in one line, each at most once, so a flapping link
 * cannot crowd out the others.  A link that changed and changed back while it
 * waited reports the first change, and queues again for the last.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include <errno.h>

#include "if-mib/ifTable/ifTable.h"

#include "../mirror.h"
#include "../rows/if_rows.h"
#include "../settings.h"
#include "../store/links.h"
#include "../timer.h"
#include "link_traps.h"

/* Common receivers lose traps above about 1,400 a second. */
#define DEFAULT_RATE 1000
#define MAX_RATE 1000000
/* How far the pace may catch up after a late start, and how long at a time. */
#define BURST NETSNMP_MIRROR_MS(10)
#define SLICE NETSNMP_MIRROR_MS(2)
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

static unsigned long rate;      /* a second; 0 while off */
static netsnmp_btree *waiting;
static uint32_t head, tail;
static uint64_t next_due;

static void     send_due(void);
static netsnmp_mirror_timer timer = { send_due, 0, NULL };

static struct waiter *
waiter_of(uint32_t if_index)
{
    return netsnmp_btree_find(waiting, &if_index);
}

static void
join_line(uint32_t if_index)
{
    waiter_of(if_index)->next = 0;
    if (head)
        waiter_of(tail)->next = if_index;
    else
        head = if_index;
    tail = if_index;
}

static struct waiter *
leave_line(void)
{
    struct waiter  *waiter = waiter_of(head);

    head = waiter->next;
    return waiter;
}

static int
is_up(struct status status)
{
    return !NETSNMP_MIRROR_IS_DOWN(status.oper);
}

static void
send_next(void)
{
    struct waiter  *waiter = leave_line();
    uint32_t        if_index = waiter->if_index;
    struct status   told = waiter->last;

    if (is_up(waiter->first) == is_up(waiter->last)) {
        netsnmp_btree_remove(waiting, &if_index);
    } else {
        told = waiter->first;
        waiter->first = waiter->last;
        join_line(if_index);
    }
    netsnmp_mirror_send_link_trap(if_index, told.admin, told.oper);
}

static void
send_due(void)
{
    uint64_t        now = netsnmp_mirror_now(), deadline = now + SLICE;

    if (!rate) {
        netsnmp_btree_free(waiting);
        waiting = NULL;
        head = 0;
        return;
    }
    if (next_due + BURST < now)
        next_due = now - BURST;
    while (head && next_due <= now && now < deadline) {
        send_next();
        next_due += NETSNMP_MIRROR_MS(1000) / rate;
        now = netsnmp_mirror_now();
    }
    if (head)
        netsnmp_mirror_timer_set(&timer, next_due > now ? next_due - now : 0);
}

static void
drop_oldest_deleted(void)
{
    struct waiter  *waiter = leave_line();

    while (netsnmp_mirror_link_at(waiter->if_index)) {
        join_line(waiter->if_index);
        waiter = leave_line();
    }
    netsnmp_btree_remove(waiting, waiter);
    netsnmp_mirror_complain("dropped the trap of", "a deleted link", ENOBUFS);
}

static int
status_changed(const netsnmp_mirror_if_row *row, int is)
{
    uint32_t        if_index = netsnmp_mirror_get32(row->key);
    struct waiter  *waiter = NULL;
    int             created = 0;

    if (!rate)
        return 0;
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
    if (row->stock->data.ifLinkUpDownTrapEnable == TV_FALSE)
        return 1;
#endif
    if (!waiting)
        waiting = netsnmp_btree_create(sizeof(*waiter), sizeof(if_index));
    if (waiting)
        waiter = netsnmp_btree_insert(waiting, &if_index, &created);
    if (!waiter) {
        netsnmp_mirror_complain("cannot queue", "a link trap", ENOMEM);
        return 1;
    }
    waiter->last.admin = row->stock->data.ifentry->admin_status;
    waiter->last.oper = (uint8_t) is;
    if (created) {
        waiter->first = waiter->last;
        join_line(if_index);
    }
    if (netsnmp_btree_size(waiting) >
        netsnmp_mirror_count(NETSNMP_MIRROR_LINKS) + MAX_DELETED_WAITING)
        drop_oldest_deleted();
    if (!timer.due)
        netsnmp_mirror_timer_set(&timer, 0);
    return 1;
}

static void
parse_traps(const char *token, char *line)
{
    char            word[32], *end;
    unsigned long   number;
    int             boolean;

    netsnmp_mirror_only_word(line, word, sizeof(word));
    number = strtoul(word, &end, 10);
    boolean = netsnmp_mirror_boolean(word);
    /* So 1 is one a second, not "yes". */
    if (word[0] >= '0' && word[0] <= '9' && !*end && number <= MAX_RATE) {
        rate = number;
    } else if (boolean >= 0) {
        rate = boolean ? DEFAULT_RATE : 0;
    } else {
        netsnmp_config_error("%s takes no, yes or a number of traps a second "
                             "up to %d, not \"%s\"", token, MAX_RATE, line);
        return;
    }
    if (rate)
        netsnmp_mirror_warn_if_inactive(token);
}

static void
reset_traps(void)
{
    rate = 0;
}

void
netsnmp_mirror_offer_link_traps(void)
{
    register_app_config_handler("netlinkLinkTraps", parse_traps, reset_traps,
                                "no|yes|RATE");
    netsnmp_mirror_status_listener = status_changed;
}
