/*
 * A bridge or bond lies above its ports, and a VLAN above its parent.  A link
 * with nothing above or below it has a row with 0 in that place.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/index/if_detail.h"
#include "if_stack.h"

#define COLUMN_IFSTACKSTATUS 3
#define COLUMN_IFSTACKLASTCHANGE 6

typedef struct stack {
    netsnmp_mirror_follower follower;
    /* Sets of pairs of indexes; empty unless netlinkDetail asks for the stack. */
    netsnmp_btree  *rows;       /* higher, lower */
    netsnmp_btree  *inverse;    /* lower, higher; none with a 0 */
    netsnmp_btree  *named_by;   /* a master or parent, the link that names it */
    uint32_t        last_change;
    int             built;
} stack;

static const netsnmp_mirror_link *
shown(stack *self, uint32_t if_index)
{
    const netsnmp_mirror_link *link = netsnmp_mirror_link_at(self->follower.netns, if_index);

    return link && !link->hidden ? link : NULL;
}

static void
set_row(stack *self, uint32_t higher, uint32_t lower, int present)
{
    if (netsnmp_mirror_include(self, self->rows, NETSNMP_MIRROR_PAIR(higher, lower), present) &&
        self->built)
        self->last_change =
            netsnmp_mirror_stamp(self->follower.netns, NETSNMP_MIRROR_LINKS);
}

static void
settle_ends(stack *self, uint32_t if_index)
{
    int             present = shown(self, if_index) != NULL;

    set_row(self, 0, if_index, present && !netsnmp_mirror_next_partner(self->inverse, if_index, 0));
    set_row(self, if_index, 0, present && !netsnmp_mirror_next_partner(self->rows, if_index, 0));
}

static void
settle_layers(stack *self, uint32_t higher, uint32_t lower)
{
    const netsnmp_mirror_link *above = shown(self, higher), *below = shown(self, lower);
    int             present = above && below &&
        (below->master == higher || netsnmp_mirror_lower_link(above) == lower);

    set_row(self, higher, lower, present);
    netsnmp_mirror_include(self, self->inverse, NETSNMP_MIRROR_PAIR(lower, higher), present);
}

static void
settle_pair(stack *self, uint32_t one, uint32_t other)
{
    settle_layers(self, one, other);
    settle_layers(self, other, one);
    settle_ends(self, other);
}

static void
note_names(stack *self, const netsnmp_mirror_link *link, int present)
{
    const uint32_t  named[] = { link->master, netsnmp_mirror_lower_link(link) };
    size_t          i;

    for (i = 0; i < sizeof(named) / sizeof(named[0]); i++) {
        if (!named[i])
            continue;
        netsnmp_mirror_include(self, self->named_by, NETSNMP_MIRROR_PAIR(named[i], link->if_index),
                               present);
        settle_pair(self, link->if_index, named[i]);
    }
}

static void
link_changed(void *follower, const void *old, void *new)
{
    stack          *self = follower;
    const netsnmp_mirror_link *before = old, *after = new;
    uint32_t        if_index = after ? after->if_index : before->if_index;
    uint32_t        other = 0;

    if (!NETSNMP_MIRROR_SHOWS(self->follower.netns->settings, STACK))
        return;
    if (before)
        note_names(self, before, 0);
    if (after)
        note_names(self, after, 1);
    if (!before || !after || before->hidden != after->hidden)
        while ((other = netsnmp_mirror_next_partner(self->named_by, if_index, other)) != 0)
            settle_pair(self, if_index, other);
    settle_ends(self, if_index);
}

static void
refresh(void *follower)
{
    stack          *self = follower;

    if (NETSNMP_MIRROR_SHOWS(self->follower.netns->settings, STACK)) {
        netsnmp_mirror_replay_links(self);
    } else {
        netsnmp_btree_clear(self->rows);
        netsnmp_btree_clear(self->inverse);
        netsnmp_btree_clear(self->named_by);
    }
    self->built = 1;
}

static const netsnmp_mirror_follower_type stack_type = {
    .size = sizeof(stack),
    .trees = {
        { offsetof(stack, rows), NETSNMP_MIRROR_PAIR_SIZE, NETSNMP_MIRROR_PAIR_SIZE },
        { offsetof(stack, inverse), NETSNMP_MIRROR_PAIR_SIZE, NETSNMP_MIRROR_PAIR_SIZE },
        { offsetof(stack, named_by), NETSNMP_MIRROR_PAIR_SIZE, NETSNMP_MIRROR_PAIR_SIZE }
    },
    .refresh = refresh,
    .link_changed = link_changed
};

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    const stack    *self = query->rows;
    uint64_t        least = 0;
    const uint8_t  *pair;

    if (from->length > 0)
        least = (uint64_t) from->id[0] << 32;
    if (from->length > 1)
        least |= (uint32_t) from->id[1];
    if (from->length > 2 && ++least == 0)
        return NULL;
    pair = netsnmp_btree_seek(self->rows, &(uint64_t) { htobe64(least) }, NULL);
    if (pair) {
        found->length = 2;
        found->id[0] = netsnmp_mirror_get32(pair);
        found->id[1] = netsnmp_mirror_get32(pair + 4);
    }
    return pair;
}

static int
get_status(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    (void) query, (void) row, (void) column;
    return netsnmp_mirror_set_integer(var, RS_ACTIVE);
}

static int
get_last_change(netsnmp_mirror_query *query, const void *row, oid column,
                netsnmp_variable_list *var)
{
    (void) row, (void) column;
    return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS,
                                       ((const stack *) query->rows)->last_change);
}

const netsnmp_mirror_table netsnmp_mirror_if_stack_table = {
    .name = "ifStackTable",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 31, 1, 2, 1),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_IFSTACKSTATUS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .rows = &stack_type,
    .seek = seek,
    .get_column = get_status
};

const netsnmp_mirror_table netsnmp_mirror_if_stack_last_change = {
    .name = "ifStackLastChange",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 31, 1),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_IFSTACKLASTCHANGE),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .rows = &stack_type,
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_last_change
};
