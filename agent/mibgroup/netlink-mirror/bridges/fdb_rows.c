#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "fdb_rows.h"
#include "switch_ports.h"

#define MAC_SIZE 6
#define NO_VLAN 0

/* An entry, with its key in the order of dot1dTpFdbTable. */
typedef struct by_address {
    uint8_t         address[MAC_SIZE], database[4], bridge[4];
    uint16_t        origin;
    uint32_t        if_index;
} by_address;

/* A database's entries on one link, which may be hidden while others are not. */
typedef struct tally {
    uint8_t         database[4], bridge[4], link[4];
    uint32_t        entries, learned;
} tally;

typedef struct fdb_rows {
    netsnmp_mirror_follower follower;
    const netsnmp_mirror_switch *ports;
    netsnmp_btree  *by_address, *tallies;
    int             incomplete; /* for lack of memory */
} fdb_rows;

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
    by_address      sorted = { .origin = entry->origin, .if_index = entry->if_index };

    memcpy(sorted.address, entry->address, sizeof(sorted.address));
    memcpy(sorted.database, entry->database, sizeof(sorted.database));
    memcpy(sorted.bridge, entry->bridge, sizeof(sorted.bridge));
    if (!after)
        netsnmp_btree_remove(self->by_address, &sorted);
    else if (!netsnmp_btree_put(self->by_address, &sorted))
        return 0;
    return count(self, after, 1) && count(self, before, -1);
}

static void
entry_changed(void *follower, const void *before, void *after)
{
    fdb_rows       *self = follower;

    if (self->incomplete || update(self, before, after))
        return;
    self->incomplete = 1;
    netsnmp_mirror_out_of_memory(self->follower.netns);
}

/* No setting affects the trees, so a SIGHUP need not rebuild them. */
static void
refresh(void *follower)
{
    fdb_rows       *self = follower;
    const netsnmp_mirror_objects *fdb = &self->follower.netns->fdb;

    if (!self->incomplete && netsnmp_btree_size(self->by_address) == netsnmp_mirror_count(fdb))
        return;
    netsnmp_btree_clear(self->by_address);
    netsnmp_btree_clear(self->tallies);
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
    .trees = {
        { offsetof(fdb_rows, by_address), sizeof(by_address), offsetof(by_address, origin) },
        { offsetof(fdb_rows, tallies), sizeof(tally), offsetof(tally, entries) }
    },
    .open = open_rows,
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
        return netsnmp_mirror_record_of(self->ports->bridges, bridge) ? 0 : -1;
    port = netsnmp_mirror_port_of(self->ports, bridge, if_index);
    return port ? (long) port->number : -1;
}

/* Adds the address to the index.  NULL if the entry is not shown. */
static const void *
make_row(netsnmp_mirror_query *query, const uint8_t *address, const uint8_t *bridge,
         uint32_t if_index, uint16_t origin, netsnmp_mirror_index *found)
{
    long            port = port_number(query->rows, bridge, if_index);
    netsnmp_mirror_fdb_row row = { .origin = origin, .port = (uint32_t) port };

    if (port < 0)
        return NULL;
    memcpy(row.address, address, MAC_SIZE);
    netsnmp_mirror_index_add_bytes(found, address, MAC_SIZE);
    return NETSNMP_MIRROR_KEEP_ROW(query, row);
}

/* The first row whose address is not before the one in from, which follows what found has. */
static const void *
row_by_address(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
               netsnmp_mirror_index *found, int only_without_vlan)
{
    const fdb_rows *self = query->rows;
    by_address      least = { .if_index = 0 };
    const by_address *entry;
    const void     *row;
    netsnmp_btree_cursor cursor;

    query->failed |= self->incomplete;
    least_address(from, found->length, least.address);
    for (entry = netsnmp_btree_seek(self->by_address, &least, &cursor); entry;
         entry = netsnmp_btree_next(&cursor))
        if ((!only_without_vlan || lacks_vlan(entry->database)) &&
            (row = make_row(query, entry->address, entry->bridge, entry->if_index, entry->origin,
                            found)) != NULL)
            return row;
    return NULL;
}

const void     *
netsnmp_mirror_seek_fdb_address(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                                netsnmp_mirror_index *found)
{
    found->length = 0;
    return row_by_address(query, from, found, 0);
}

const void     *
netsnmp_mirror_seek_fdb_entry(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                              netsnmp_mirror_index *found)
{
    const netsnmp_mirror_objects *fdb = &query->netns->fdb;
    netsnmp_mirror_fdb_entry least = { .if_index = 0 };
    const netsnmp_mirror_fdb_entry *entry;
    const void     *row;
    netsnmp_btree_cursor cursor;

    found->length = 1;
    found->id[0] = from->length ? from->id[0] : NO_VLAN;
    if (found->id[0] == NO_VLAN && (row = row_by_address(query, from, found, 1)) != NULL)
        return row;
    netsnmp_mirror_put32(least.database, (uint32_t) found->id[0]);
    least_address(from, 1, least.address);
    for (entry = netsnmp_mirror_first(fdb, &least, &cursor); entry;
         entry = netsnmp_mirror_next(fdb, &cursor)) {
        found->id[0] = netsnmp_mirror_get32(entry->database);
        if ((row = make_row(query, entry->address, entry->bridge, entry->if_index, entry->origin,
                            found)) != NULL)
            return row;
    }
    return NULL;
}

const void     *
netsnmp_mirror_seek_database(netsnmp_mirror_query *query, uint32_t *id)
{
    const fdb_rows *self = query->rows;
    tally           least = { .entries = 0 };
    const tally    *one;
    netsnmp_btree_cursor cursor;
    uint32_t        learned = 0;
    int             is_found = 0;

    query->failed |= self->incomplete;
    netsnmp_mirror_put32(least.database, *id);
    for (one = netsnmp_btree_seek(self->tallies, &least, &cursor);
         one && (!is_found || netsnmp_mirror_get32(one->database) == *id);
         one = netsnmp_btree_next(&cursor))
        if (port_number(self, one->bridge, netsnmp_mirror_get32(one->link)) >= 0) {
            is_found = 1;
            *id = netsnmp_mirror_get32(one->database);
            learned += one->learned;
        }
    return is_found ? NETSNMP_MIRROR_KEEP_ROW(query, learned) : NULL;
}
