#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <unistd.h>
#include <sys/eventfd.h>

#include "netlink-mirror/base/array.h"
#include "netlink-mirror/base/hash.h"
#include "netlink-mirror/model/records.h"
#include "ledger.h"

#define KEY_SIZE NETSNMP_MIRROR_ENTRY_KEY_SIZE
#define ADDRESS_SIZE sizeof(((entry *) 0)->address)
#define ADDRESS_SEED NETSNMP_MIRROR_SERIES

typedef netsnmp_mirror_ledger ledger;
typedef netsnmp_mirror_entry entry;

typedef struct numbered {
    uint8_t         key[KEY_SIZE];      /* the series and the number */
    entry          *entry;
} numbered;

/* All key.  A name and an address each have one. */
typedef struct hashed {
    uint8_t         hash[8], number[4];
} hashed;

static const uint8_t *
make_key(uint8_t *key, int series, uint32_t number)
{
    key[0] = (uint8_t) series;
    netsnmp_mirror_put32(key + 1, number);
    return key;
}

#define KEY(series, number) make_key((uint8_t[KEY_SIZE]) { 0 }, series, number)

static hashed
hash_of(int seed, const void *data, size_t size, uint32_t number)
{
    uint64_t        hash = netsnmp_mirror_hash((uint64_t) seed, data, size);
    hashed          key;

    memcpy(key.hash, &hash, sizeof(hash));
    netsnmp_mirror_put32(key.number, number);
    return key;
}

/* Returns how many it has. */
static size_t
hashes_of(const entry *one, hashed keys[2])
{
    keys[0] = hash_of(one->series, one->name, strlen(one->name), one->number);
    keys[1] = hash_of(ADDRESS_SEED, one->address, ADDRESS_SIZE, one->number);
    return netsnmp_mirror_is_address(one->address) ? 2 : 1;
}

/*
 * Finding
 */

entry          *
netsnmp_mirror_ledger_at(const ledger *self, int series, uint32_t number)
{
    const numbered *found = netsnmp_btree_find(self->by_number, KEY(series, number));

    return found ? found->entry : NULL;
}

const entry    *
netsnmp_mirror_ledger_from(const ledger *self, uint8_t *key)
{
    const numbered *found = netsnmp_btree_seek(self->by_number, key, NULL);

    if (!found)
        return NULL;
    memcpy(key, found->key, KEY_SIZE);
    return found->entry;
}

/* The entry may have only the hash in common with what is sought. */
static const entry *
next_hashed(const ledger *self, int series, hashed key)
{
    netsnmp_btree_cursor cursor;
    const hashed   *at = netsnmp_btree_seek(self->by_hash, &key, &cursor);
    const entry    *found = NULL;

    for (; !found && at && !memcmp(at->hash, key.hash, sizeof(key.hash));
         at = netsnmp_btree_next(&cursor))
        found = netsnmp_mirror_ledger_at(self, series, netsnmp_mirror_get32(at->number));
    return found;
}

const entry    *
netsnmp_mirror_ledger_named(const ledger *self, int series, const char *name, const entry *after)
{
    do
        after = next_hashed(self, series,
                            hash_of(series, name, strlen(name), after ? after->number + 1 : 0));
    while (after && strcmp(after->name, name) != 0);
    return after;
}

const entry    *
netsnmp_mirror_ledger_addressed(const ledger *self, const uint8_t *address, const entry *after)
{
    do
        after = next_hashed(self, NETSNMP_MIRROR_IF_INDEXES,
                            hash_of(ADDRESS_SEED, address, ADDRESS_SIZE,
                                    after ? after->number + 1 : 0));
    while (after && memcmp(after->address, address, ADDRESS_SIZE) != 0);
    return after;
}

/*
 * Changing
 */

static void
note_change(ledger *self, const entry *one)
{
    size_t          changed = netsnmp_btree_size(self->changed);

    if (self->all_changed)
        return;
    /* The keys of those that are forgotten must not pile up while the disk hangs. */
    self->all_changed = changed > netsnmp_btree_size(self->by_number) ||
        !netsnmp_btree_insert(self->changed, KEY(one->series, one->number), NULL);
    if (!changed)
        eventfd_write(self->change_fd, 1);
}

static struct netsnmp_mirror_gone *
queue_of(ledger *self, const entry *one)
{
    return &self->gone[one->series][one->is_fleeting];
}

static void
join_gone(ledger *self, entry *one)
{
    struct netsnmp_mirror_gone *queue = queue_of(self, one);

    one->departure = ++self->departures;
    one->gone_before = queue->last;
    *(queue->last ? &queue->last->gone_after : &queue->first) = one;
    queue->last = one;
    queue->count++;
}

/* Keeps the hashes that its successor, which may be NULL, has too. */
static void
free_entry(ledger *self, entry *one, const entry *successor)
{
    struct netsnmp_mirror_gone *queue = queue_of(self, one);
    hashed          keys[2], kept[2];
    size_t          count = hashes_of(one, keys), i;
    size_t          kept_count = successor ? hashes_of(successor, kept) : 0;

    for (i = 0; i < count; i++)
        if (i >= kept_count || memcmp(&keys[i], &kept[i], sizeof(keys[i])) != 0)
            netsnmp_btree_remove(self->by_hash, &keys[i]);
    if (one->gone_before || queue->first == one) {
        *(one->gone_before ? &one->gone_before->gone_after : &queue->first) = one->gone_after;
        *(one->gone_after ? &one->gone_after->gone_before : &queue->last) = one->gone_before;
        queue->count--;
    }
    free(one);
}

void
netsnmp_mirror_ledger_remove(ledger *self, int series, uint32_t number)
{
    entry          *one = netsnmp_mirror_ledger_at(self, series, number);

    if (!one)
        return;
    note_change(self, one);
    netsnmp_btree_remove(self->by_number, KEY(series, number));
    free_entry(self, one, NULL);
}

static void
forget_oldest(ledger *self, const struct netsnmp_mirror_gone *queue)
{
    self->forgotten++;
    netsnmp_mirror_ledger_remove(self, queue->first->series, queue->first->number);
}

int
netsnmp_mirror_ledger_put(ledger *self, const entry *facts, const char *name)
{
    size_t          size = strlen(name) + 1, count, entered = 0;
    entry          *one = malloc(sizeof(*one) + size), *old;
    numbered       *record = NULL;
    hashed          keys[2];

    if (!one)
        return 0;
    *one = *facts;
    one->gone_before = one->gone_after = NULL;
    memcpy(one->name, name, size);
    old = netsnmp_mirror_ledger_at(self, one->series, one->number);
    count = hashes_of(one, keys);
    while (entered < count && netsnmp_btree_insert(self->by_hash, &keys[entered], NULL))
        entered++;
    if (entered == count)
        record = netsnmp_btree_insert(self->by_number, KEY(one->series, one->number), NULL);
    if (!record) {
        free_entry(self, one, old);
        return 0;
    }
    record->entry = one;
    if (old)
        free_entry(self, old, one);
    note_change(self, one);
    return 1;
}

/* The tables add offsets of their own, and diskIOTable keeps an array by number. */
uint32_t
netsnmp_mirror_highest_number(int series)
{
    static const uint32_t highest[NETSNMP_MIRROR_SERIES] = {
        [NETSNMP_MIRROR_IF_INDEXES] = INT32_MAX,
        [NETSNMP_MIRROR_FS_INDEXES] = 0x7fffff00,
        [NETSNMP_MIRROR_DSK_INDEXES] = 0x7fffff00,
        [NETSNMP_MIRROR_DEVICE_INDEXES] = 0xff00,
        [NETSNMP_MIRROR_DISK_IO_INDEXES] = 0x40000
    };

    return highest[series];
}

uint32_t
netsnmp_mirror_ledger_new_number(ledger *self, int series, uint32_t wanted)
{
    uint32_t        highest = netsnmp_mirror_highest_number(series), *last = &self->last[series];
    uint32_t        tries;

    if (wanted && wanted <= highest && !netsnmp_mirror_ledger_at(self, series, wanted)) {
        *last = wanted > *last ? wanted : *last;
        return wanted;
    }
    for (tries = 0; tries < highest; tries++) {
        *last = *last % highest + 1;
        if (!netsnmp_mirror_ledger_at(self, series, *last))
            return *last;
    }
    if (!self->gone[series][0].first)
        return 0;
    wanted = self->gone[series][0].first->number;
    forget_oldest(self, &self->gone[series][0]);
    return wanted;
}

uint32_t
netsnmp_mirror_ledger_claim(ledger *self, int series, const char *name, uint32_t wanted)
{
    entry           facts = { .series = (uint8_t) series };
    const entry    *known = NULL;

    /* Two that are there under one name must not share a number. */
    do
        known = netsnmp_mirror_ledger_named(self, series, name, known);
    while (known && !known->departure);
    facts.number = known ? known->number : netsnmp_mirror_ledger_new_number(self, series, wanted);
    facts.is_fleeting = !known &&
        (series == NETSNMP_MIRROR_FS_INDEXES || series == NETSNMP_MIRROR_DSK_INDEXES);
    return facts.number && netsnmp_mirror_ledger_put(self, &facts, name) ? facts.number : 0;
}

static size_t
most_like(const entry *one)
{
    return one->is_fleeting ? NETSNMP_MIRROR_MOST_FLEETING : NETSNMP_MIRROR_MOST_LASTING;
}

/* One at a time, so that all that were there before a restart get their chance to return. */
static void
depart(ledger *self, entry *one)
{
    struct netsnmp_mirror_gone *queue = queue_of(self, one);

    join_gone(self, one);
    note_change(self, one);
    if (queue->count > most_like(one))
        forget_oldest(self, queue);
}

void
netsnmp_mirror_ledger_release(ledger *self, int series, uint32_t number)
{
    entry          *one = netsnmp_mirror_ledger_at(self, series, number);

    if (one && !one->departure)
        depart(self, one);
}

/*
 * Its life
 */

/* Those that were still there come last. */
static int
by_departure(const void *one, const void *other)
{
    uint64_t        first = (*(entry *const *) one)->departure - 1;
    uint64_t        second = (*(entry *const *) other)->departure - 1;

    return (first > second) - (first < second);
}

int
netsnmp_mirror_ledger_begin(ledger *self)
{
    netsnmp_mirror_array all = { 0 };
    netsnmp_btree_cursor cursor;
    const numbered *at;
    entry         **each;
    size_t          i;

    for (at = netsnmp_btree_seek(self->by_number, NULL, &cursor); at;
         at = netsnmp_btree_next(&cursor)) {
        each = netsnmp_mirror_array_add(&all, sizeof(entry *));
        if (!each) {
            free(all.records);
            return 0;
        }
        *each = at->entry;
        self->last[at->entry->series] = at->entry->number;
    }
    netsnmp_mirror_array_sort(&all, sizeof(entry *), by_departure);
    for (each = all.records, i = 0; i < all.count; i++) {
        if (each[i]->departure) {
            depart(self, each[i]);
        } else {
            each[i]->is_fleeting = 0;
            join_gone(self, each[i]);
        }
    }
    free(all.records);
    return 1;
}

int
netsnmp_mirror_ledger_open(ledger *self)
{
    *self = (ledger) {
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .by_number = netsnmp_btree_create(sizeof(numbered), KEY_SIZE),
        .by_hash = netsnmp_btree_create(sizeof(hashed), sizeof(hashed)),
        .changed = netsnmp_btree_create(KEY_SIZE, KEY_SIZE),
        .all_changed = 1
    };
    self->change_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (self->change_fd < 0)
        return -errno;
    return self->by_number && self->by_hash && self->changed ? 0 : -ENOMEM;
}

void
netsnmp_mirror_ledger_close(ledger *self)
{
    netsnmp_btree_cursor cursor;
    const numbered *at =
        self->by_number ? netsnmp_btree_seek(self->by_number, NULL, &cursor) : NULL;

    for (; at; at = netsnmp_btree_next(&cursor))
        free(at->entry);
    netsnmp_btree_free(self->by_number);
    netsnmp_btree_free(self->by_hash);
    netsnmp_btree_free(self->changed);
    if (self->change_fd >= 0)
        close(self->change_fd);
}
