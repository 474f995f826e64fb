#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "fdb_rows.h"
#include "switch_ports.h"

#define MAC_SIZE 6

/* An entry's key, in the order of dot1dTpFdbTable. */
typedef struct address_key {
    uint8_t         address[MAC_SIZE], database[4], bridge[4];
} address_key;

typedef struct fdb_rows {
    netsnmp_mirror_follower follower;
    const netsnmp_mirror_switch *ports;
    /* Both are NULL while there is no entry, or no memory for them. */
    netsnmp_btree  *by_address, *databases;
    int             incomplete;
} fdb_rows;

static void
free_trees(void *follower)
{
    fdb_rows       *self = follower;

    netsnmp_btree_free(self->by_address);
    netsnmp_btree_free(self->databases);
    self->by_address = self->databases = NULL;
}

/* Returns 0 when out of memory. */
static int
update(fdb_rows *self, const netsnmp_mirror_fdb_entry *before,
       const netsnmp_mirror_fdb_entry *after)
{
    const netsnmp_mirror_fdb_entry *entry = after ? after : before;
    netsnmp_mirror_database *database;
    address_key     key;

    if (!self->by_address) {
        self->by_address = netsnmp_btree_create(sizeof(key), sizeof(key));
        self->databases = netsnmp_btree_create(sizeof(*database), sizeof(database->key));
    }
    if (!self->by_address || !self->databases)
        return 0;
    memcpy(key.address, entry->address, sizeof(key.address));
    memcpy(key.database, entry->database, sizeof(key.database));
    memcpy(key.bridge, entry->bridge, sizeof(key.bridge));
    database = netsnmp_btree_insert(self->databases, entry->database, NULL);
    if (!database || (!before && !netsnmp_btree_insert(self->by_address, &key, NULL)))
        return 0;
    if (!after)
        netsnmp_btree_remove(self->by_address, &key);
    database->entries += (after != NULL) - (before != NULL);
    database->learned += (after && after->origin == NETSNMP_MIRROR_LEARNED) -
        (before && before->origin == NETSNMP_MIRROR_LEARNED);
    if (!database->entries)
        netsnmp_btree_remove(self->databases, database);
    return 1;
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

/* NULL if the entry's bridge or port is not shown. */
static const void *
make_row(netsnmp_mirror_query *query, const netsnmp_mirror_fdb_entry *entry)
{
    const netsnmp_mirror_switch *ports = ((const fdb_rows *) query->rows)->ports;
    uint32_t        bridge = netsnmp_mirror_get32(entry->bridge);
    netsnmp_mirror_fdb_row row = { entry, entry->if_index };

    if (!netsnmp_mirror_is_port_by_own_index(ports, entry->if_index)) {
        const netsnmp_mirror_port *port = netsnmp_mirror_port_of(ports, bridge, entry->if_index);

        if (!port && entry->if_index != bridge)
            return NULL;
        row.port = port ? port->number : 0;
    }
    if (!netsnmp_mirror_is_among(&ports->bridges, bridge))
        return NULL;
    return NETSNMP_MIRROR_KEEP_ROW(query, row);
}

const void     *
netsnmp_mirror_seek_fdb_address(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                                netsnmp_mirror_index *found)
{
    const fdb_rows *self = query->rows;
    address_key     least = { .address = { 0 } };
    const address_key *key;
    netsnmp_btree_cursor cursor;

    query->failed |= self->incomplete;
    if (!self->by_address)
        return NULL;
    least_address(from, 0, least.address);
    for (key = netsnmp_btree_seek(self->by_address, &least, &cursor); key;
         key = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_fdb_entry wanted;
        const void     *row;

        memcpy(wanted.database, key->database, sizeof(wanted.database));
        memcpy(wanted.address, key->address, sizeof(wanted.address));
        memcpy(wanted.bridge, key->bridge, sizeof(wanted.bridge));
        row = make_row(query, netsnmp_mirror_find(&query->netns->fdb, &wanted));
        if (row) {
            found->length = 0;
            netsnmp_mirror_index_add_bytes(found, key->address, MAC_SIZE);
            return row;
        }
    }
    return NULL;
}

const void     *
netsnmp_mirror_seek_fdb_entry(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                              netsnmp_mirror_index *found)
{
    const netsnmp_mirror_objects *fdb = &query->netns->fdb;
    netsnmp_mirror_fdb_entry least = { .if_index = 0 };
    const netsnmp_mirror_fdb_entry *entry;
    netsnmp_btree_cursor cursor;

    netsnmp_mirror_put32(least.database, from->length ? (uint32_t) from->id[0] : 0);
    least_address(from, 1, least.address);
    for (entry = netsnmp_mirror_first(fdb, &least, &cursor); entry;
         entry = netsnmp_mirror_next(fdb, &cursor)) {
        const void     *row = make_row(query, entry);

        if (row) {
            found->length = 0;
            netsnmp_mirror_index_add(found, netsnmp_mirror_get32(entry->database));
            netsnmp_mirror_index_add_bytes(found, entry->address, MAC_SIZE);
            return row;
        }
    }
    return NULL;
}

const void     *
netsnmp_mirror_seek_database(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                             netsnmp_mirror_index *found)
{
    const fdb_rows *self = query->rows;
    const netsnmp_mirror_database *database;
    netsnmp_btree_cursor cursor;
    uint32_t        id;
    uint8_t         key[4];

    query->failed |= self->incomplete;
    if (!self->databases || !netsnmp_mirror_index_least(from, &id))
        return NULL;
    netsnmp_mirror_put32(key, id);
    for (database = netsnmp_btree_seek(self->databases, key, &cursor); database;
         database = netsnmp_btree_next(&cursor)) {
        id = netsnmp_mirror_get32(database->key);
        if (id < NETSNMP_MIRROR_LOCAL_VLANS ||
            netsnmp_mirror_is_among(&self->ports->bridges, id - NETSNMP_MIRROR_LOCAL_VLANS))
            break;
    }
    found->length = 1;
    found->id[0] = id;
    return database;
}
