#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "fdb_rows.h"
#include "switch_ports.h"

#define MAC_SIZE 6
#define NO_VLAN 0

/* An entry's key, in the order of dot1dTpFdbTable. */
typedef struct address_key {
    uint8_t         address[MAC_SIZE], database[4], bridge[4];
} address_key;

/* A database's entries on one link, which may be hidden while others are not. */
typedef struct tally {
    uint8_t         database[4], bridge[4], link[4];
    uint32_t        entries, learned;
} tally;

typedef struct fdb_rows {
    netsnmp_mirror_follower follower;
    const netsnmp_mirror_switch *ports;
    /* Both are NULL while there is no entry, or no memory for them. */
    netsnmp_btree  *by_address, *tallies;
    int             incomplete;
} fdb_rows;

static void
free_trees(void *follower)
{
    fdb_rows       *self = follower;

    netsnmp_btree_free(self->by_address);
    netsnmp_btree_free(self->tallies);
    self->by_address = self->tallies = NULL;
}

static int
lacks_vlan(const uint8_t *database)
{
    return netsnmp_mirror_get32(database) >= NETSNMP_MIRROR_LOCAL_VLANS;
}

/* This and the next two return 0 when out of memory. */
static int
count_in(fdb_rows *self, uint32_t database, const netsnmp_mirror_fdb_entry *entry, int change)
{
    tally           key, *kept;

    netsnmp_mirror_put32(key.database, database);
    memcpy(key.bridge, entry->bridge, sizeof(key.bridge));
    netsnmp_mirror_put32(key.link, entry->if_index);
    kept = netsnmp_btree_insert(self->tallies, &key, NULL);
    if (!kept)
        return 0;
    kept->entries += change;
    if (entry->origin == NETSNMP_MIRROR_LEARNED)
        kept->learned += change;
    if (!kept->entries)
        netsnmp_btree_remove(self->tallies, &key);
    return 1;
}

static int
count(fdb_rows *self, const netsnmp_mirror_fdb_entry *entry, int change)
{
    return !entry || (count_in(self, netsnmp_mirror_get32(entry->database), entry, change) &&
                      (!lacks_vlan(entry->database) || count_in(self, NO_VLAN, entry, change)));
}

static int
update(fdb_rows *self, const netsnmp_mirror_fdb_entry *before,
       const netsnmp_mirror_fdb_entry *after)
{
    const netsnmp_mirror_fdb_entry *entry = after ? after : before;
    address_key     key;

    if (!self->by_address) {
        self->by_address = netsnmp_btree_create(sizeof(key), sizeof(key));
        self->tallies = netsnmp_btree_create(sizeof(tally), offsetof(tally, entries));
    }
    if (!self->by_address || !self->tallies)
        return 0;
    memcpy(key.address, entry->address, sizeof(key.address));
    memcpy(key.database, entry->database, sizeof(key.database));
    memcpy(key.bridge, entry->bridge, sizeof(key.bridge));
    if (!before && !netsnmp_btree_insert(self->by_address, &key, NULL))
        return 0;
    if (!after)
        netsnmp_btree_remove(self->by_address, &key);
    return count(self, after, 1) && count(self, before, -1);
}

static void
entry_changed(void *follower, const void *before, void *after)
{
    fdb_rows       *self = follower;

    if (self->incomplete || update(self, before, after))
        return;
    free_trees(self);
    self->incomplete = 1;
    netsnmp_mirror_out_of_memory(self->follower.netns);
}

/* No setting affects the trees, so a SIGHUP need not rebuild them. */
static void
refresh(void *follower)
{
    fdb_rows       *self = follower;
    const netsnmp_mirror_objects *fdb = &self->follower.netns->fdb;

    if (self->by_address && netsnmp_btree_size(self->by_address) == netsnmp_mirror_count(fdb))
        return;
    free_trees(self);
    self->incomplete = 0;
    netsnmp_mirror_replay(fdb, entry_changed, self);
}

static int
open_rows(void *follower)
{
    fdb_rows       *self = follower;

    self->ports = netsnmp_mirror_follow(self->follower.netns, &netsnmp_mirror_switch_type, NULL);
    return self->ports ? 0 : -1;
}

const netsnmp_mirror_follower_type netsnmp_mirror_fdb_rows = {
    .size = sizeof(fdb_rows),
    .open = open_rows,
    .close = free_trees,
    .refresh = refresh,
    .fdb_changed = entry_changed
};

/*
 * Seeking
 */

/* The least address whose index is not before the one at offset. */
static void
least_address(const netsnmp_mirror_index *from, size_t offset, uint8_t *address)
{
    int             is_past = from->length > offset + MAC_SIZE, i;

    netsnmp_mirror_index_bytes(from, offset, MAC_SIZE, address);
    for (; !is_past && offset < from->length; offset++)
        is_past = from->id[offset] > 255;
    /* The last address of all stays as it is, since it is no entry's. */
    for (i = MAC_SIZE - 1; is_past && i >= 0; i--) {
        if (address[i] < 255) {
            address[i]++;
            memset(address + i + 1, 0, MAC_SIZE - 1 - i);
            return;
        }
    }
}

/* The link's port number, 0 for the bridge itself, or -1 if either is not shown. */
static long
port_number(const fdb_rows *self, const uint8_t *bridge_key, uint32_t if_index)
{
    uint32_t        bridge = netsnmp_mirror_get32(bridge_key);
    const netsnmp_mirror_port *port;

    if (if_index == bridge)
        return netsnmp_mirror_is_among(&self->ports->bridges, bridge) ? 0 : -1;
    port = netsnmp_mirror_port_of(self->ports, bridge, if_index);
    return port ? (long) port->number : -1;
}

/* NULL if the entry is not shown. */
static const netsnmp_mirror_fdb_row *
make_row(netsnmp_mirror_query *query, const netsnmp_mirror_fdb_entry *entry)
{
    long            port = port_number(query->rows, entry->bridge, entry->if_index);
    netsnmp_mirror_fdb_row row = { entry, (uint32_t) port };

    return port < 0 ? NULL : NETSNMP_MIRROR_KEEP_ROW(query, row);
}

/* The first row whose address is not before the one at offset. */
static const netsnmp_mirror_fdb_row *
row_by_address(netsnmp_mirror_query *query, const netsnmp_mirror_index *from, size_t offset,
               int only_without_vlan)
{
    const fdb_rows *self = query->rows;
    address_key     least = { .address = { 0 } };
    const address_key *key;
    const netsnmp_mirror_fdb_row *row = NULL;
    netsnmp_btree_cursor cursor;

    query->failed |= self->incomplete;
    if (!self->by_address)
        return NULL;
    least_address(from, offset, least.address);
    for (key = netsnmp_btree_seek(self->by_address, &least, &cursor); key && !row;
         key = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_fdb_entry wanted;

        if (only_without_vlan && !lacks_vlan(key->database))
            continue;
        memcpy(wanted.database, key->database, sizeof(wanted.database));
        memcpy(wanted.address, key->address, sizeof(wanted.address));
        memcpy(wanted.bridge, key->bridge, sizeof(wanted.bridge));
        row = make_row(query, netsnmp_mirror_find(&query->netns->fdb, &wanted));
    }
    return row;
}

/* The first row from this database and the address that follows it in from. */
static const netsnmp_mirror_fdb_row *
row_by_database(netsnmp_mirror_query *query, uint32_t database, const netsnmp_mirror_index *from)
{
    const netsnmp_mirror_objects *fdb = &query->netns->fdb;
    netsnmp_mirror_fdb_entry least = { .if_index = 0 };
    const netsnmp_mirror_fdb_entry *entry;
    const netsnmp_mirror_fdb_row *row = NULL;
    netsnmp_btree_cursor cursor;

    netsnmp_mirror_put32(least.database, database);
    least_address(from, 1, least.address);
    entry = netsnmp_mirror_first(fdb, &least, &cursor);
    while (entry && (row = make_row(query, entry)) == NULL)
        entry = netsnmp_mirror_next(fdb, &cursor);
    return row;
}

const void     *
netsnmp_mirror_seek_fdb_address(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                                netsnmp_mirror_index *found)
{
    const netsnmp_mirror_fdb_row *row = row_by_address(query, from, 0, 0);

    found->length = 0;
    if (row)
        netsnmp_mirror_index_add_bytes(found, row->entry->address, MAC_SIZE);
    return row;
}

const void     *
netsnmp_mirror_seek_fdb_entry(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                              netsnmp_mirror_index *found)
{
    uint32_t        database = from->length ? (uint32_t) from->id[0] : NO_VLAN;
    const netsnmp_mirror_fdb_row *row =
        database == NO_VLAN ? row_by_address(query, from, 1, 1) : NULL;

    if (!row) {
        row = row_by_database(query, database, from);
        if (!row)
            return NULL;
        database = netsnmp_mirror_get32(row->entry->database);
    }
    found->length = 0;
    netsnmp_mirror_index_add(found, database);
    netsnmp_mirror_index_add_bytes(found, row->entry->address, MAC_SIZE);
    return row;
}

const void     *
netsnmp_mirror_seek_database(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                             netsnmp_mirror_index *found)
{
    const fdb_rows *self = query->rows;
    tally           least = { .entries = 0 };
    const tally    *one;
    netsnmp_btree_cursor cursor;
    uint32_t        id, learned = 0;

    query->failed |= self->incomplete;
    if (!self->tallies || !netsnmp_mirror_index_least(from, &id))
        return NULL;
    netsnmp_mirror_put32(least.database, id);
    found->length = 0;
    for (one = netsnmp_btree_seek(self->tallies, &least, &cursor);
         one && (!found->length || netsnmp_mirror_get32(one->database) == found->id[0]);
         one = netsnmp_btree_next(&cursor))
        if (port_number(self, one->bridge, netsnmp_mirror_get32(one->link)) >= 0) {
            found->length = 1;
            found->id[0] = netsnmp_mirror_get32(one->database);
            learned += one->learned;
        }
    return found->length ? NETSNMP_MIRROR_KEEP_ROW(query, learned) : NULL;
}
