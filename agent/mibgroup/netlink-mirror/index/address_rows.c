#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "address_rows.h"
#include "if_kept.h"

#define INET_IPV6Z 4
#define LONGEST_PREFIX_INDEX 19
#define ROW_KEY_SIZE sizeof(((netsnmp_mirror_address_row *) 0)->key)

/* Of the claims to an address, the first makes the row.  A lone one is not kept. */
struct claim {
    uint8_t         family;
    uint8_t         claimed[16];
    uint8_t         precedence[4];
    uint8_t         tie_break[4];
    uint8_t         is_broadcast;
    const netsnmp_mirror_address *address;
};
#define CLAIMED_SIZE offsetof(struct claim, precedence)
#define CLAIM_KEY_SIZE (offsetof(struct claim, is_broadcast) + 1)

/* One for each row.  All of it is the key, and IPv4's tree holds only what it uses. */
struct prefix {
    uint8_t         if_index[4];
    /* Type, length, prefix and prefix length; then the row's key. */
    uint8_t         index[LONGEST_PREFIX_INDEX + ROW_KEY_SIZE];
};
#define PREFIX_INDEX_SIZE(prefix) (3U + (prefix)->index[1])
#define IPV4_PREFIX_SIZE (4 + 7 + 6)

typedef struct address_index {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *claims, *rows;
    netsnmp_btree  *prefixes[2];        /* by family - 1 */
} address_index;

/*
 * Stock keeps the first that it reads: the lowest link's IPv4 address, and the
 * newest IPv6 one.
 */
static void
make_claim(struct claim *claim, const netsnmp_mirror_address *address,
           int is_broadcast)
{
    int             ipv4 = address->family == NETSNMP_MIRROR_IPV4;

    memset(claim, 0, sizeof(*claim));
    claim->family = address->family;
    memcpy(claim->claimed, is_broadcast ? address->broadcast : address->local,
           NETSNMP_MIRROR_ADDRESS_SIZE(address->family));
    netsnmp_mirror_put32(claim->precedence,
                         ipv4 ? address->if_index : ~address->kernel_created);
    netsnmp_mirror_put32(claim->tie_break,
                         ipv4 ? address->rank : ~address->if_index);
    claim->is_broadcast = (uint8_t) is_broadcast;
    claim->address = address;
}

static void
make_row_key(uint8_t *key, const struct claim *claim, uint32_t zone)
{
    size_t          size = NETSNMP_MIRROR_ADDRESS_SIZE(claim->family);

    memset(key, 0, ROW_KEY_SIZE);
    key[0] = zone ? INET_IPV6Z : claim->family;
    key[1] = (uint8_t) (zone ? size + 4 : size);
    memcpy(key + 2, claim->claimed, size);
    if (zone)
        netsnmp_mirror_put32(key + 2 + size, zone);
}

static void
make_prefix(struct prefix *prefix, const netsnmp_mirror_address_row *row)
{
    const netsnmp_mirror_address *address = row->address;
    size_t          size = NETSNMP_MIRROR_ADDRESS_SIZE(address->family);

    memset(prefix, 0, sizeof(*prefix));
    memcpy(prefix->if_index, address->link_key, sizeof(prefix->if_index));
    prefix->index[0] = address->family;
    prefix->index[1] = (uint8_t) size;
    netsnmp_mirror_mask(prefix->index + 2, row->key + 2, size,
                        address->prefix_length);
    prefix->index[2 + size] = address->prefix_length;
    memcpy(prefix->index + PREFIX_INDEX_SIZE(prefix), row->key, sizeof(row->key));
}

/* Makes the row with this key show the claim, or with NULL go away. */
static void
set_row(address_index *self, const uint8_t *key, const struct claim *claim)
{
    netsnmp_mirror_address_row *row = netsnmp_btree_find(self->rows, key);
    uint32_t        now =
        netsnmp_mirror_stamp(self->follower.netns, NETSNMP_MIRROR_ADDRESSES);
    struct prefix   prefix;

    if (row && claim && row->address == claim->address &&
        row->is_broadcast == claim->is_broadcast)
        return;
    if (row) {
        make_prefix(&prefix, row);
        netsnmp_btree_remove(self->prefixes[prefix.index[0] - 1], &prefix);
    } else if (claim && (row = netsnmp_btree_insert(self->rows, key, NULL)) != NULL) {
        row->stamps.created = now;
    }
    if (row && claim) {
        row->address = claim->address;
        row->is_broadcast = claim->is_broadcast;
        row->stamps.changed = now;
        make_prefix(&prefix, row);
        if (netsnmp_btree_insert(self->prefixes[prefix.index[0] - 1], &prefix, NULL))
            return;
    }
    netsnmp_btree_remove(self->rows, key);
    if (claim)
        netsnmp_mirror_out_of_memory(self->follower.netns);
}

static const struct claim *
if_same_address(const struct claim *claim, const struct claim *like)
{
    return claim && memcmp(claim, like, CLAIMED_SIZE) == 0 ? claim : NULL;
}

static const struct claim *
first_claim(const address_index *self, const struct claim *like, netsnmp_btree_cursor *cursor)
{
    struct claim    start;

    memset(&start, 0, sizeof(start));
    memcpy(&start, like, CLAIMED_SIZE);
    return if_same_address(netsnmp_btree_seek(self->claims, &start, cursor), like);
}

static void
set_zoned_row(address_index *self, const struct claim *like, uint32_t zone, const struct claim *claim)
{
    uint8_t         key[ROW_KEY_SIZE];

    make_row_key(key, like, zone);
    set_row(self, key, claim);
}

/* Redoes the rows that one claim's coming or going can affect. */
static void
settle(address_index *self, const struct claim *changed, uint32_t if_index)
{
    const struct claim *first, *second;
    netsnmp_btree_cursor cursor;
    int             link_local = changed->family == NETSNMP_MIRROR_IPV6 &&
        changed->claimed[0] == 0xfe && (changed->claimed[1] & 0xc0) == 0x80;
    int             zoned;

    first = first_claim(self, changed, &cursor);
    second = first ? if_same_address(netsnmp_btree_next(&cursor), changed) : NULL;
    zoned = link_local && second &&
        NETSNMP_MIRROR_SHOWS(self->follower.netns->settings, ADDRESSES);

    set_zoned_row(self, changed, 0, zoned ? NULL : first);
    if (!link_local)
        return;
    set_zoned_row(self, changed, if_index,
                  zoned ? netsnmp_btree_find(self->claims, changed) : NULL);
    if (first)
        set_zoned_row(self, changed, first->address->if_index, zoned ? first : NULL);
    if (second)
        set_zoned_row(self, changed, second->address->if_index, zoned ? second : NULL);
}

static void
keep_claim(address_index *self, const netsnmp_mirror_address *address, int is_broadcast)
{
    struct claim    claim;

    make_claim(&claim, address, is_broadcast);
    if (!netsnmp_btree_put(self->claims, &claim))
        netsnmp_mirror_out_of_memory(self->follower.netns);
}

/* Returns 0 if the claim has others to contend with, which are then all kept. */
static int
set_lone_claim(address_index *self, const struct claim *claim, int made)
{
    const netsnmp_mirror_address_row *row;
    uint8_t         key[ROW_KEY_SIZE];

    if (first_claim(self, claim, NULL))
        return 0;
    make_row_key(key, claim, 0);
    row = netsnmp_btree_find(self->rows, key);
    /* By its key, since a changed address is withdrawn as a copy. */
    if (!row || (row->is_broadcast == claim->is_broadcast &&
                 memcmp(row->address, claim->address,
                        offsetof(netsnmp_mirror_address, scope)) == 0)) {
        set_row(self, key, made ? claim : NULL);
        return 1;
    }
    if (made)
        keep_claim(self, row->address, row->is_broadcast);
    return !made;
}

static void
set_claims(address_index *self, const netsnmp_mirror_address *address, int made)
{
    int             is_broadcast;

    for (is_broadcast = 0; is_broadcast <= address->has_broadcast; is_broadcast++) {
        struct claim    claim;

        make_claim(&claim, address, is_broadcast);
        if (set_lone_claim(self, &claim, made))
            continue;
        if (made)
            keep_claim(self, address, is_broadcast);
        else
            netsnmp_btree_remove(self->claims, &claim);
        settle(self, &claim, address->if_index);
    }
}

static void
address_changed(void *follower, const void *old, void *new)
{
    address_index  *self = follower;
    const netsnmp_mirror_address *before = old, *after = new;
    const netsnmp_mirror_link *link =
        after ? netsnmp_mirror_link_at(self->follower.netns, after->if_index) : NULL;

    if (before &&
        (!after || before->rank != after->rank ||
         before->kernel_created != after->kernel_created ||
         memcmp(before->broadcast, after->broadcast,
                sizeof(after->broadcast)) != 0))
        set_claims(self, before, 0);
    if (after)
        set_claims(self, after, !link || !link->hidden);
}

/* A new name may fall on the other side of include_ifmib_iface_prefix. */
static void
link_changed(void *follower, const void *old, void *new)
{
    const netsnmp_mirror_link *before = old, *after = new;

    if (after && (!before || before->hidden != after->hidden))
        netsnmp_mirror_replay_addresses_on(follower, after->if_index);
}

const netsnmp_mirror_follower_type netsnmp_mirror_address_rows = {
    .size = sizeof(address_index),
    .trees = {
        { offsetof(address_index, claims), sizeof(struct claim), CLAIM_KEY_SIZE },
        { offsetof(address_index, rows), sizeof(netsnmp_mirror_address_row), ROW_KEY_SIZE },
        { offsetof(address_index, prefixes[0]), IPV4_PREFIX_SIZE, IPV4_PREFIX_SIZE },
        { offsetof(address_index, prefixes[1]), sizeof(struct prefix), sizeof(struct prefix) }
    },
    .refresh = netsnmp_mirror_replay_addresses,
    .link_changed = link_changed,
    .address_changed = address_changed
};

const void     *
netsnmp_mirror_seek_address_row(netsnmp_mirror_query *query,
                                const netsnmp_mirror_index *from,
                                netsnmp_mirror_index *found)
{
    const address_index *self = query->rows;
    const netsnmp_mirror_address_row *row;
    netsnmp_btree_cursor cursor;
    uint8_t         key[ROW_KEY_SIZE];

    netsnmp_mirror_index_bytes(from, 0, sizeof(key), key);
    for (row = netsnmp_btree_seek(self->rows, key, &cursor); row;
         row = netsnmp_btree_next(&cursor)) {
        found->length = 0;
        netsnmp_mirror_index_add_bytes(found, row->key, 2U + row->key[1]);
        if (netsnmp_mirror_index_compare(found, from) >= 0)
            break;
    }
    return row;
}

static void
add_index(netsnmp_mirror_index *index, const struct prefix *prefix)
{
    netsnmp_mirror_index_add(index, netsnmp_mirror_get32(prefix->if_index));
    netsnmp_mirror_index_add_bytes(index, prefix->index, PREFIX_INDEX_SIZE(prefix));
}

void
netsnmp_mirror_add_prefix_index(netsnmp_mirror_index *index,
                                const netsnmp_mirror_address_row *row)
{
    struct prefix   prefix;

    make_prefix(&prefix, row);
    add_index(index, &prefix);
}

/* Moves the key to the first prefix not before it.  Returns 0 if there is none. */
static int
seek_prefix(const address_index *self, struct prefix *key)
{
    const void     *ipv4 = netsnmp_btree_seek(self->prefixes[0], key, NULL);
    const void     *ipv6 = netsnmp_btree_seek(self->prefixes[1], key, NULL);

    memset(key, 0, sizeof(*key));
    if (ipv4 && (!ipv6 || memcmp(ipv4, ipv6, IPV4_PREFIX_SIZE) < 0))
        memcpy(key, ipv4, IPV4_PREFIX_SIZE);
    else if (ipv6)
        memcpy(key, ipv6, sizeof(*key));
    return ipv4 || ipv6;
}

const void     *
netsnmp_mirror_seek_prefix_row(netsnmp_mirror_query *query,
                               const netsnmp_mirror_index *from,
                               netsnmp_mirror_index *found)
{
    const address_index *self = query->rows;
    struct prefix   key;

    memset(&key, 0, sizeof(key));
    netsnmp_mirror_put32(key.if_index, from->length ? (uint32_t) from->id[0] : 0);
    netsnmp_mirror_index_bytes(from, 1, LONGEST_PREFIX_INDEX, key.index);
    while (seek_prefix(self, &key)) {
        uint8_t        *row_key = key.index + PREFIX_INDEX_SIZE(&key);

        found->length = 0;
        add_index(found, &key);
        if (netsnmp_mirror_index_compare(found, from) >= 0)
            return netsnmp_btree_find(self->rows, row_key);
        memset(row_key, 0xff, ROW_KEY_SIZE);
    }
    return NULL;
}
