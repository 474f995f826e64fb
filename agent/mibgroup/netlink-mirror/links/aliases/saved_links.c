#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <time.h>

#include "saved_links.h"

/* A host whose links come and go must not gather their aliases for ever. */
#define LONGEST_ABSENCE ((int64_t) 30 * 24 * 3600)
#define MAX_DELETED 65536

#define IDENTITY_KEY_SIZE offsetof(netsnmp_mirror_identity, own_address)

typedef netsnmp_mirror_saved saved;

struct absent {
    netsnmp_mirror_saved_link link;
    int             deleted;    /* while this agent ran */
};

struct held {
    uint8_t         key[4];
    netsnmp_mirror_set_values values;
};

struct hardware {
    uint8_t         address[6];
    uint8_t         key[4];
};

static void
complain(saved *self, int error)
{
    netsnmp_mirror_complain(self->follower.netns, &self->limiter, "cannot keep", "an ifAlias",
                            error);
}

/*
 * Which link is which
 */

/* A virtual link's address is random, or its parent's. */
static int
is_hardware(const netsnmp_mirror_link *link)
{
    return !link->kind[0] && !NETSNMP_MIRROR_IS_ZERO(link->hardware_address);
}

static void
list_hardware(saved *self, const netsnmp_mirror_link *link, int present)
{
    struct hardware entry;

    if (!link || !is_hardware(link))
        return;
    memcpy(entry.address, link->hardware_address, sizeof(entry.address));
    memcpy(entry.key, link->key, sizeof(entry.key));
    netsnmp_mirror_include(self, self->hardware, &entry, present);
}

static int
shares_address(const saved *self, const netsnmp_mirror_link *link)
{
    struct hardware first = { { 0 }, { 0 } };
    const struct hardware *other;
    netsnmp_btree_cursor cursor;

    memcpy(first.address, link->hardware_address, sizeof(first.address));
    other = netsnmp_btree_seek(self->hardware, &first, &cursor);
    if (other && netsnmp_mirror_get32(other->key) == link->if_index)
        other = netsnmp_btree_next(&cursor);
    return other && memcmp(other->address, first.address, sizeof(first.address)) == 0;
}

/* A bond hands the address of one port to another. */
static int
is_bonded(const saved *self, const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_link *master = netsnmp_mirror_link_at(self->follower.netns, link->master);

    return master && (!strcmp(master->kind, "bond") || !strcmp(master->kind, "team"));
}

void
netsnmp_mirror_identify(const saved *self, const netsnmp_mirror_link *link,
                        netsnmp_mirror_identity *identity)
{
    memset(identity, 0, sizeof(*identity));
    strlcpy(identity->kind, link->kind, sizeof(identity->kind));
    strlcpy(identity->name, link->name, sizeof(identity->name));
    if (!is_hardware(link))
        return;
    memcpy(identity->address, link->hardware_address, sizeof(identity->address));
    identity->own_address = !is_bonded(self, link) && !shares_address(self, link);
}

static struct absent *
absent_as(const saved *self, const netsnmp_mirror_link *link)
{
    netsnmp_mirror_identity identity;
    struct absent  *found;

    netsnmp_mirror_identify(self, link, &identity);
    found = netsnmp_btree_find(self->absent, &identity);
    if (found || !identity.own_address)
        return found;
    memset(identity.name, 0, sizeof(identity.name));
    found = netsnmp_btree_seek(self->absent, &identity, NULL);
    return found && found->link.identity.own_address &&
        !memcmp(&found->link.identity, &identity, offsetof(netsnmp_mirror_identity, name)) ?
        found : NULL;
}

/*
 * Links that are there
 */

void
netsnmp_mirror_saved_get(const saved *self, uint32_t if_index, netsnmp_mirror_set_values *values)
{
    const netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_at(self->interfaces, if_index);
    const struct held *held = netsnmp_mirror_record_of(self->held, if_index);

    memset(values, 0, sizeof(*values));
    if (held) {
        *values = held->values;
    } else if (row && row->extra) {
        memcpy(values->alias, row->extra->alias, row->extra->alias_length);
        values->alias_length = row->extra->alias_length;
        values->trap_enable = row->extra->trap_enable;
    }
}

static int
hold(saved *self, const netsnmp_mirror_link *link, const netsnmp_mirror_set_values *values)
{
    struct held    *held = netsnmp_btree_insert(self->held, link->key, NULL);

    if (held)
        held->values = *values;
    return held ? 0 : -1;
}

int
netsnmp_mirror_saved_put(saved *self, uint32_t if_index, const netsnmp_mirror_set_values *values)
{
    const netsnmp_mirror_link *link = netsnmp_mirror_link_at(self->follower.netns, if_index);
    netsnmp_mirror_set_values present;

    netsnmp_mirror_saved_get(self, if_index, &present);
    return link && (netsnmp_mirror_is_set(values) || netsnmp_mirror_is_set(&present)) ?
        hold(self, link, values) : 0;
}

void
netsnmp_mirror_saved_hold(saved *self, const netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_set_values values;

    /* A fading row's values were taken when its link went. */
    if (row->fading || !row->extra)
        return;
    netsnmp_mirror_saved_get(self, row->link->if_index, &values);
    if (netsnmp_mirror_is_set(&values) && hold(self, row->link, &values) < 0)
        complain(self, ENOMEM);
}

static void
move_into_row(saved *self, uint32_t if_index)
{
    struct held    *held = netsnmp_mirror_record_of(self->held, if_index);
    netsnmp_mirror_if_row *row = held ? netsnmp_mirror_if_row_at(self->interfaces, if_index) : NULL;

    if (!row)
        return;
    if (netsnmp_mirror_if_row_set(self->interfaces, row, held->values.alias,
                                  held->values.alias_length, held->values.trap_enable) < 0)
        complain(self, ENOMEM);
    else
        netsnmp_btree_remove(self->held, held);
}

static void
claim(saved *self, const netsnmp_mirror_link *link)
{
    struct absent  *absent = netsnmp_btree_size(self->absent) ? absent_as(self, link) : NULL;
    netsnmp_mirror_set_values present;

    if (!absent)
        return;
    netsnmp_mirror_saved_get(self, link->if_index, &present);
    /* The next ppp0 after one that was seen to go is another link, unless it gets its index. */
    if ((!absent->deleted || is_hardware(link) || self->follower.netns->stable) &&
        (!self->restored || !netsnmp_mirror_is_set(&present)) &&
        hold(self, link, &absent->link.values) < 0)
        complain(self, ENOMEM);
    else
        netsnmp_btree_remove(self->absent, absent);
}

static void
give_values(void *follower, const void *before, void *after)
{
    (void) before;
    claim(follower, after);
    move_into_row(follower, ((const netsnmp_mirror_link *) after)->if_index);
}

void
netsnmp_mirror_saved_restore(saved *self)
{
    if (netsnmp_btree_size(self->absent) || netsnmp_btree_size(self->held))
        netsnmp_mirror_replay(&self->follower.netns->links, give_values, self);
    self->restored = 1;
}

/*
 * Links that are not
 */

static int
has_expired(const netsnmp_mirror_saved_link *link)
{
    return link->absent_since && link->absent_since < time(NULL) - LONGEST_ABSENCE;
}

static int
add_absent(saved *self, const netsnmp_mirror_saved_link *link, int deleted)
{
    struct absent  *absent = netsnmp_btree_insert(self->absent, &link->identity, NULL);

    if (!absent)
        return -1;
    *absent = (struct absent) { *link, deleted };
    if (!link->absent_since)
        absent->link.absent_since = time(NULL);
    return 0;
}

int
netsnmp_mirror_saved_expect(saved *self, const netsnmp_mirror_saved_link *link)
{
    return has_expired(link) ? 0 : add_absent(self, link, 0);
}

/* A shutdown may delete links before it stops the agent. */
static void
remember_deleted(saved *self, const netsnmp_mirror_link *link)
{
    netsnmp_mirror_saved_link deleted = { .absent_since = 0 };

    netsnmp_mirror_saved_get(self, link->if_index, &deleted.values);
    netsnmp_btree_remove(self->held, link->key);
    if (!netsnmp_mirror_is_set(&deleted.values))
        return;
    netsnmp_mirror_identify(self, link, &deleted.identity);
    if (netsnmp_btree_size(self->absent) >= MAX_DELETED)
        complain(self, ENOSPC);
    else if (add_absent(self, &deleted, 1) < 0)
        complain(self, ENOMEM);
}

void
netsnmp_mirror_saved_each(saved *self,
                          void (*visit)(void *context, const netsnmp_mirror_saved_link *link),
                          void *context)
{
    netsnmp_btree_cursor cursor;
    const struct absent *absent;
    const struct held *held;

    for (absent = netsnmp_btree_seek(self->absent, NULL, &cursor); absent;
         absent = netsnmp_btree_next(&cursor))
        if (!has_expired(&absent->link))
            visit(context, &absent->link);
    for (held = netsnmp_btree_seek(self->held, NULL, &cursor); held;
         held = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_saved_link hidden = { .values = held->values };

        netsnmp_mirror_identify(self, netsnmp_mirror_find(&self->follower.netns->links, held->key),
                                &hidden.identity);
        visit(context, &hidden);
    }
}

/*
 * The follower, which hears of a link after the rows have
 */

static void
link_changed(void *follower, const void *before, void *after)
{
    saved          *self = follower;

    list_hardware(self, before, 0);
    list_hardware(self, after, 1);
    if (!after)
        remember_deleted(self, before);
    else if (self->restored)
        give_values(self, before, after);
}

static void
list_link(void *follower, const void *before, void *after)
{
    (void) before;
    list_hardware(follower, after, 1);
}

static void
refresh(void *follower)
{
    netsnmp_mirror_replay(&((saved *) follower)->follower.netns->links, list_link, follower);
}

static int
open_saved(void *follower)
{
    saved          *self = follower;

    self->interfaces = netsnmp_mirror_follow(self->follower.netns, &netsnmp_mirror_if_rows, NULL);
    return self->interfaces ? 0 : -1;
}

const netsnmp_mirror_follower_type netsnmp_mirror_saved_links = {
    .size = sizeof(saved),
    .trees = {
        { offsetof(saved, absent), sizeof(struct absent), IDENTITY_KEY_SIZE },
        { offsetof(saved, held), sizeof(struct held), 4 },
        { offsetof(saved, hardware), sizeof(struct hardware), sizeof(struct hardware) }
    },
    .open = open_saved,
    .refresh = refresh,
    .link_changed = link_changed
};
