/* IP-MIB's ipAddrTable: a row for each IPv4 address, even on links that stock's filters hide. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../index/if_kept.h"
#include "tables.h"

enum {
    COLUMN_IPADENTADDR = 1,
    COLUMN_IPADENTIFINDEX,
    COLUMN_IPADENTNETMASK,
    COLUMN_IPADENTBCASTADDR,
    COLUMN_IPADENTREASMMAXSIZE
};

/* Of equal addresses the first, in the kernel's order, makes the row. */
struct sorted {
    uint8_t         local[4];
    uint8_t         if_index[4];
    uint8_t         rank[4];
    const netsnmp_mirror_address *address;
};
#define KEY_SIZE (offsetof(struct sorted, rank) + 4)

typedef struct sorted_addresses {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *tree;
} sorted_addresses;

static void
list(sorted_addresses *self, const netsnmp_mirror_address *address, int present)
{
    struct sorted   key = { .address = address };

    if (address->family != NETSNMP_MIRROR_IPV4)
        return;
    memcpy(key.local, address->local, sizeof(key.local));
    memcpy(key.if_index, address->link_key, sizeof(key.if_index));
    netsnmp_mirror_put32(key.rank, address->rank);
    if (!present || netsnmp_mirror_excludes(self->follower.netns, address->if_index))
        netsnmp_btree_remove(self->tree, &key);
    else if (!netsnmp_btree_put(self->tree, &key))
        netsnmp_mirror_out_of_memory(self->follower.netns);
}

static void
address_changed(void *self, const void *before, void *after)
{
    if (before)
        list(self, before, 0);
    if (after)
        list(self, after, 1);
}

static const netsnmp_mirror_follower_type sorted_type = {
    .size = sizeof(sorted_addresses),
    .trees = { { offsetof(sorted_addresses, tree), sizeof(struct sorted), KEY_SIZE } },
    .refresh = netsnmp_mirror_replay_addresses,
    .link_changed = netsnmp_mirror_replay_if_crossed,
    .address_changed = address_changed
};

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    const struct sorted *row;
    struct sorted   key;
    int             past;

    netsnmp_mirror_index_bytes(from, 0, 4, key.local);
    found->length = 0;
    netsnmp_mirror_index_add_bytes(found, key.local, 4);
    past = netsnmp_mirror_index_compare(found, from) < 0;
    memset(key.if_index, past ? 0xff : 0, sizeof(key.if_index));
    memset(key.rank, past ? 0xff : 0, sizeof(key.rank));
    row = netsnmp_btree_seek(((const sorted_addresses *) query->rows)->tree, &key, NULL);
    if (!row)
        return NULL;
    found->length = 0;
    netsnmp_mirror_index_add_bytes(found, row->local, 4);
    return row->address;
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_address *address = row;
    uint8_t         mask[4];

    (void) query;
    switch (column) {
    case COLUMN_IPADENTADDR:
        return netsnmp_mirror_set_ip_address(var, address->local);
    case COLUMN_IPADENTIFINDEX:
        return netsnmp_mirror_set_integer(var, (long) address->if_index);
    case COLUMN_IPADENTNETMASK:
        netsnmp_mirror_mask(mask, NULL, sizeof(mask), address->prefix_length);
        return netsnmp_mirror_set_ip_address(var, mask);
    case COLUMN_IPADENTBCASTADDR:
        return netsnmp_mirror_set_integer(var, address->broadcast[3] & 1);
    default:
        return netsnmp_mirror_set_integer(var, -1);
    }
}

const netsnmp_mirror_table netsnmp_mirror_ip_addr_table = {
    .name = "mibII/ipaddr",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 4, 20, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IPADENTADDR,
                                      COLUMN_IPADENTREASMMAXSIZE),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ADDRESSES),
#ifdef NETSNMP_NO_DUMMY_VALUES
    .holes = NETSNMP_MIRROR_COLUMN(COLUMN_IPADENTREASMMAXSIZE),
#endif
    .rows = &sorted_type,
    .seek = seek,
    .get_column = get_column
};
