/*
 * A link that is recognised gets the number of its entry, and a new one the kernel's own
 * if that is free.  Links are often made under a passing name, so each is looked at again
 * when it is renamed.  If the new name says nothing, the entry takes that name.
 */
#include <net-snmp/net-snmp-config.h>

#include <string.h>

#include "netlink-mirror/base/reader.h"
#include "indexes.h"
#include "recognition.h"

/* The routes rely on it, and the kernel never gives the loopback link another. */
#define LOOPBACK_INDEX 1
#define LINKS_AT_ONCE 64
#define SERIES NETSNMP_MIRROR_IF_INDEXES
#define LINK_STORE NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS)

typedef netsnmp_mirror_indexes indexes;
typedef netsnmp_mirror_entry entry;

/* Of a dump.  Entries are freed before they are taken, and an address outweighs a name. */
enum { RELEASING, BY_ADDRESS, BY_ANY_MARK, COPYING, PASSES };

static int
hold_loopback(indexes *self)
{
    const entry     facts = { .series = SERIES, .number = LOOPBACK_INDEX };

    /* No link has this name, so none can be taken for it. */
    return netsnmp_mirror_ledger_put(&self->ledger, &facts, "loopback") ?
        netsnmp_mirror_bind(&self->bindings, LOOPBACK_INDEX, LOOPBACK_INDEX) : -1;
}

static void
release(indexes *self, uint32_t kernel_index, uint32_t if_index)
{
    if (if_index == LOOPBACK_INDEX)
        return;
    netsnmp_mirror_unbind(&self->bindings, kernel_index);
    self->hook.release(&self->hook, SERIES, if_index);
}

static void
resync(indexes *self, unsigned stores)
{
    netsnmp_mirror_sync *sync;

    for (sync = self->netns->syncs; stores; stores >>= 1, sync++)
        if ((stores & 1) && sync->status.followed)
            netsnmp_mirror_sync_want(sync, NETSNMP_MIRROR_UNANNOUNCED);
}

/*
 * Puts the link in the ledger, which must be locked, and sets *if_index from what it has
 * had to what it has now.  Returns -1 when out of memory.
 */
static int
enter(indexes *self, const netsnmp_mirror_link *link, int pass, uint32_t *if_index)
{
    netsnmp_mirror_ledger *ledger = &self->ledger;
    const entry    *held = netsnmp_mirror_ledger_at(ledger, SERIES, *if_index), *found;
    entry           facts = { .series = SERIES, .kernel_index = link->kernel_index };
    uint32_t        loser = 0;
    netsnmp_mirror_marks marks;

    netsnmp_mirror_marks_of(link, &marks);
    /* A link cannot change its kind, so the kernel has given its index to another. */
    if (held && strncmp(held->name, marks.name, strlen(link->kind) + 1) != 0)
        held = NULL;
    found = netsnmp_mirror_recognise_address(ledger, &marks, held);
    facts.known_by_address = found != NULL;
    if (!found && pass == BY_ADDRESS)
        return 0;
    if (!found)
        found = netsnmp_mirror_recognise_name(ledger, &marks, held);
    if (!found)
        found = held;

    if (found) {
        facts.number = found->number;
        facts.is_fleeting = found == held && held->is_fleeting;
        memcpy(facts.address, found->address, sizeof(facts.address));
        loser = found != held && !found->departure ? found->kernel_index : 0;
    } else {
        facts.number = netsnmp_mirror_ledger_new_number(ledger, SERIES, link->kernel_index);
        facts.is_fleeting = strcmp(link->kind, "veth") == 0;
    }
    if (netsnmp_mirror_is_address(marks.address))
        memcpy(facts.address, marks.address, sizeof(facts.address));
    if (!netsnmp_mirror_ledger_put(ledger, &facts, marks.name))
        return -1;
    if (loser)
        netsnmp_mirror_unbind(&self->bindings, loser);
    *if_index = facts.number;
    return 0;
}

static int
looks_the_same(const netsnmp_mirror_link *stored, const netsnmp_mirror_link *link)
{
    netsnmp_mirror_marks before, after;

    if (!stored || stored->kernel_index != link->kernel_index)
        return 0;
    netsnmp_mirror_marks_of(stored, &before);
    netsnmp_mirror_marks_of(link, &after);
    return memcmp(&before, &after, sizeof(before)) == 0;
}

/*
 * Binds the link's index.  Returns the stores that hold it under another ifIndex or lack
 * what is on it, or -1 when out of memory.
 */
static int
bind_link(indexes *self, const netsnmp_mirror_link *link, int pass)
{
    uint32_t        before = netsnmp_mirror_present_at(&self->bindings, link->kernel_index);
    uint32_t        after = before;
    const netsnmp_mirror_link *stored = netsnmp_mirror_link_at(self->netns, before);
    int             rc;

    if (before == LOOPBACK_INDEX || looks_the_same(stored, link))
        return 0;
    pthread_mutex_lock(&self->ledger.lock);
    rc = enter(self, link, pass, &after);
    pthread_mutex_unlock(&self->ledger.lock);
    if (rc < 0 || after == before)
        return rc;

    /* Those who follow the store must see one link go and another come. */
    if (before) {
        self->hook.release(&self->hook, SERIES, before);
        netsnmp_mirror_remove(&self->netns->links, NETSNMP_MIRROR_KEY32(before));
    }
    netsnmp_mirror_remove(&self->netns->links, NETSNMP_MIRROR_KEY32(after));
    rc = netsnmp_mirror_bind(&self->bindings, link->kernel_index, after);
    if (rc < 0)
        self->hook.release(&self->hook, SERIES, after);
    return rc;
}

static int
take_link(netsnmp_mirror_stable *hook, netsnmp_mirror_link *link, int removed)
{
    indexes        *self = (indexes *) hook;
    int             stale = removed ? 0 : bind_link(self, link, BY_ANY_MARK);
    uint32_t        if_index = netsnmp_mirror_present_at(&self->bindings, link->kernel_index);

    if (stale < 0 || !if_index)
        return stale;
    resync(self, (unsigned) stale);
    if (removed)
        release(self, link->kernel_index, if_index);
    netsnmp_mirror_renumber_link(&self->bindings, link, if_index, removed ? 0 : LINK_STORE);
    return 1;
}

/*
 * Dumps.  Each of these takes the link at self->resume or the next one, and returns
 * 1, or 0 at the end, or -1 when out of memory.
 */

static int
release_if_missing(indexes *self, const netsnmp_btree *dumped)
{
    uint32_t        if_index = netsnmp_mirror_present_from(&self->bindings, &self->resume);

    if (if_index && !netsnmp_mirror_record_of(dumped, self->resume))
        release(self, self->resume, if_index);
    return if_index != 0;
}

static int
copy_link(indexes *self, netsnmp_mirror_link link)
{
    uint32_t        if_index = netsnmp_mirror_present_at(&self->bindings, link.kernel_index);

    if (!if_index)
        return 1;
    netsnmp_mirror_renumber_link(&self->bindings, &link, if_index, LINK_STORE);
    return netsnmp_btree_put(self->renumbered, &link) ? 1 : -1;
}

static int
take_dumped(indexes *self, const netsnmp_btree *dumped)
{
    const netsnmp_mirror_link *link;
    int             stale;

    link = netsnmp_btree_seek(dumped, NETSNMP_MIRROR_KEY32(self->resume), NULL);
    if (!link)
        return 0;
    self->resume = link->kernel_index;
    if (self->pass == COPYING)
        return copy_link(self, *link);
    stale = self->pass == BY_ADDRESS && link->kind[0] ? 0 : bind_link(self, link, self->pass);
    if (stale < 0)
        return -1;
    resync(self, (unsigned) stale & ~LINK_STORE);
    return 1;
}

static int
take_dump(netsnmp_mirror_stable *hook, netsnmp_mirror_dump *dump, int may_skip)
{
    indexes        *self = (indexes *) hook;
    netsnmp_btree  *garbage;
    int             rc = 1, count;

    if (!self->renumbered) {
        self->renumbered = netsnmp_btree_create(sizeof(netsnmp_mirror_link), 4);
        self->pass = may_skip ? BY_ADDRESS : RELEASING;
        self->resume = 0;
    }
    if (!self->renumbered)
        return -1;
    for (count = 0; rc > 0 && count < LINKS_AT_ONCE; count++, self->resume++)
        rc = self->pass == RELEASING ? release_if_missing(self, dump->contents) :
            take_dumped(self, dump->contents);
    if (rc == 0) {
        self->resume = 0;
        rc = ++self->pass < PASSES;
    }
    if (rc > 0)
        return 1;

    garbage = rc < 0 ? self->renumbered : dump->contents;
    if (rc == 0)
        dump->contents = self->renumbered;
    self->renumbered = NULL;
    netsnmp_mirror_discard(self->netns, netsnmp_btree_size(garbage), netsnmp_mirror_free_tree,
                           garbage);
    return rc;
}

/*
 * The rest of the hook
 */

static uint32_t
claim(netsnmp_mirror_stable *hook, enum netsnmp_mirror_series series, const char *name,
      uint32_t wanted)
{
    netsnmp_mirror_ledger *ledger = &((indexes *) hook)->ledger;
    uint32_t        number;

    pthread_mutex_lock(&ledger->lock);
    number = netsnmp_mirror_ledger_claim(ledger, series, name, wanted);
    pthread_mutex_unlock(&ledger->lock);
    return number;
}

static void
release_number(netsnmp_mirror_stable *hook, enum netsnmp_mirror_series series, uint32_t number)
{
    netsnmp_mirror_ledger *ledger = &((indexes *) hook)->ledger;

    pthread_mutex_lock(&ledger->lock);
    netsnmp_mirror_ledger_release(ledger, series, number);
    pthread_mutex_unlock(&ledger->lock);
}

static uint32_t
if_index_of(netsnmp_mirror_stable *hook, uint32_t kernel_index)
{
    return netsnmp_mirror_present_at(&((indexes *) hook)->bindings, kernel_index);
}

static int
renumber(netsnmp_mirror_stable *hook, netsnmp_mirror_event *event,
         enum netsnmp_mirror_if_unknown if_unknown)
{
    return netsnmp_mirror_renumber_event(&((indexes *) hook)->bindings, event, if_unknown);
}

int
netsnmp_mirror_indexes_open(indexes *self, netsnmp_mirror_netns *netns)
{
    int             rc = netsnmp_mirror_ledger_open(&self->ledger);

    if (netsnmp_mirror_bindings_open(&self->bindings) < 0)
        rc = -ENOMEM;
    if (rc == 0) {
        netsnmp_mirror_ledger_saver_open(&self->saver, netns, &self->ledger);
        if (!netsnmp_mirror_ledger_begin(&self->ledger) || hold_loopback(self) < 0)
            rc = -ENOMEM;
    }
    if (rc < 0) {
        netsnmp_mirror_ledger_close(&self->ledger);
        netsnmp_mirror_bindings_close(&self->bindings);
        return rc;
    }
    self->hook = (netsnmp_mirror_stable) {
        claim, release_number, if_index_of, renumber, take_link, take_dump
    };
    self->netns = netns;
    netns->stable = &self->hook;
    return 0;
}
