/*
 * A bridge or bond lies above its ports, and a VLAN above its parent.  A link
 * with nothing above or below it has a row with 0 in that place.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../handler/codec.h"
#include "../mirror.h"
#include "../store/links.h"
#include "../store/pump.h"
#include "if_detail.h"
#include "if_stack.h"

#define COLUMN_IFSTACKSTATUS 3
#define COLUMN_IFSTACKLASTCHANGE 6
#define PAIR_SIZE 8
/* In named_by, any parent in another namespace. */
#define AWAY 0

static const oid stack_entry[] = { 1, 3, 6, 1, 2, 1, 31, 1, 2, 1 };
static const oid if_mib_objects[] = { 1, 3, 6, 1, 2, 1, 31, 1 };

/* Sets of pairs of indexes. */
static netsnmp_btree *rows;     /* higher, lower */
static netsnmp_btree *inverse;  /* lower, higher; none with a 0 */
static netsnmp_btree *named_by; /* a master or parent, the link that names it */

static uint32_t last_change;
static int      built;

/* Returns whether the set changed. */
static int
set_pair(netsnmp_btree *set, uint32_t first, uint32_t second, int present)
{
    uint8_t         key[PAIR_SIZE];
    int             created = 0;

    netsnmp_mirror_put32(key, first);
    netsnmp_mirror_put32(key + 4, second);
    if (!present)
        return netsnmp_btree_remove(set, key);
    if (!netsnmp_btree_insert(set, key, &created))
        netsnmp_mirror_out_of_memory();
    return created;
}

static const uint8_t *
pair_from(const netsnmp_btree *set, uint32_t first, uint32_t second)
{
    uint8_t         key[PAIR_SIZE];

    netsnmp_mirror_put32(key, first);
    netsnmp_mirror_put32(key + 4, second);
    return netsnmp_btree_seek(set, key, NULL);
}

/* The least partner of first that is above after, or 0. */
static uint32_t
next_partner(const netsnmp_btree *set, uint32_t first, uint32_t after)
{
    const uint8_t  *pair = pair_from(set, first, after + 1);

    return pair && netsnmp_mirror_get32(pair) == first ?
        netsnmp_mirror_get32(pair + 4) : 0;
}

static const netsnmp_mirror_link *
shown(uint32_t if_index)
{
    const netsnmp_mirror_link *link = netsnmp_mirror_link_at(if_index);

    return link && !link->hidden ? link : NULL;
}

static void
set_row(uint32_t higher, uint32_t lower, int present)
{
    if (set_pair(rows, higher, lower, present) && built)
        last_change = netsnmp_mirror_stamp(NETSNMP_MIRROR_LINKS);
}

static void
settle_ends(uint32_t if_index)
{
    int             present = shown(if_index) != NULL;

    set_row(0, if_index, present && !next_partner(inverse, if_index, 0));
    set_row(if_index, 0, present && !next_partner(rows, if_index, 0));
}

static void
settle_layers(uint32_t higher, uint32_t lower)
{
    const netsnmp_mirror_link *above = shown(higher), *below = shown(lower);
    int             present = above && below &&
        (below->master == higher || netsnmp_mirror_lower_link(above) == lower);

    set_row(higher, lower, present);
    set_pair(inverse, lower, higher, present);
}

static void
settle_pair(uint32_t one, uint32_t other)
{
    settle_layers(one, other);
    settle_layers(other, one);
    settle_ends(other);
}

static void
note_names(const netsnmp_mirror_link *link, int present)
{
    const uint32_t  named[] = { link->master, netsnmp_mirror_lower_link(link) };
    size_t          i;

    if (netsnmp_mirror_lower_link_is_away(link))
        set_pair(named_by, AWAY, link->if_index, present);
    for (i = 0; i < sizeof(named) / sizeof(named[0]); i++) {
        if (!named[i])
            continue;
        set_pair(named_by, named[i], link->if_index, present);
        settle_pair(link->if_index, named[i]);
    }
}

static void
link_changed(const void *old, void *new)
{
    const netsnmp_mirror_link *before = old, *after = new;
    uint32_t        if_index = after ? after->if_index : before->if_index;
    uint32_t        other = 0;

    if (!named_by)
        return;
    if (before)
        note_names(before, 0);
    if (after)
        note_names(after, 1);
    if (!before || !after || before->hidden != after->hidden)
        while ((other = next_partner(named_by, if_index, other)) != 0)
            settle_pair(if_index, other);
    settle_ends(if_index);
    /* A link has no event when its parent leaves the namespace, or returns. */
    if ((!before && built && next_partner(named_by, AWAY, 0)) ||
        (!after && next_partner(named_by, if_index, 0)))
        netsnmp_mirror_audit(NETSNMP_MIRROR_LINKS);
}

static void
free_sets(void)
{
    netsnmp_btree_free(rows);
    netsnmp_btree_free(inverse);
    netsnmp_btree_free(named_by);
    rows = inverse = named_by = NULL;
}

void
netsnmp_mirror_if_stack_refresh(void)
{
    if (!netsnmp_mirror_full_detail) {
        free_sets();
        built = 1;
        return;
    }
    if (!named_by) {
        free_sets();
        rows = netsnmp_btree_create(PAIR_SIZE, PAIR_SIZE);
        inverse = netsnmp_btree_create(PAIR_SIZE, PAIR_SIZE);
        if (rows && inverse)
            named_by = netsnmp_btree_create(PAIR_SIZE, PAIR_SIZE);
        if (!named_by)
            netsnmp_mirror_out_of_memory();
    }
    netsnmp_mirror_watch(NETSNMP_MIRROR_LINKS, link_changed);
    netsnmp_mirror_replay(NETSNMP_MIRROR_LINKS, link_changed);
    built = 1;
}

static const void *
seek(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    uint64_t        least = 0;
    const uint8_t  *pair;

    if (from->length > 0)
        least = (uint64_t) from->id[0] << 32;
    if (from->length > 1)
        least |= (uint32_t) from->id[1];
    if (!named_by || (from->length > 2 && ++least == 0))
        return NULL;
    pair = pair_from(rows, (uint32_t) (least >> 32), (uint32_t) least);
    if (pair) {
        found->length = 2;
        found->id[0] = netsnmp_mirror_get32(pair);
        found->id[1] = netsnmp_mirror_get32(pair + 4);
    }
    return pair;
}

static int
get_status(const void *row, oid column, netsnmp_variable_list *var)
{
    (void) row, (void) column;
    return netsnmp_mirror_set_integer(var, RS_ACTIVE);
}

static int
get_last_change(const void *row, oid column, netsnmp_variable_list *var)
{
    (void) row, (void) column;
    return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, last_change);
}

const netsnmp_mirror_table netsnmp_mirror_if_stack_table = {
    .name = "ifStackTable",
    .entry = stack_entry,
    .entry_length = OID_LENGTH(stack_entry),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_IFSTACKSTATUS),
    .seek = seek,
    .get_column = get_status
};

const netsnmp_mirror_table netsnmp_mirror_if_stack_last_change = {
    .name = "ifStackLastChange",
    .entry = if_mib_objects,
    .entry_length = OID_LENGTH(if_mib_objects),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_IFSTACKLASTCHANGE),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_last_change
};
