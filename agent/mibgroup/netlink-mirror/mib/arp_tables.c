/*
 * atTable, indexed by ifIndex.1.address, and ipNetToMediaTable, indexed by
 * ifIndex.address: the rows that stock finds complete in /proc/net/arp.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/neighbour.h>

#include "../index/if_kept.h"
#include "../kernel/proxies.h"
#include "../netns/snapshot.h"
#include "tables.h"

enum {
    COLUMN_IFINDEX = 1,
    COLUMN_PHYSADDRESS,
    COLUMN_NETADDRESS,
    COLUMN_TYPE
};
enum { TYPE_DYNAMIC = 3, TYPE_STATIC };

#define KEY_SIZE offsetof(netsnmp_mirror_neighbour, flags)
#define RESOLVED \
    (NUD_PERMANENT | NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE)
/* /proc/net/arp has room for no more of a hardware address. */
#define STOCK_HARDWARE_BYTES 9

static int
is_shown(const netsnmp_mirror_query *query, const netsnmp_mirror_neighbour *neighbour)
{
    /* The store keeps a NOARP entry only if it was learned externally. */
    return neighbour->family == NETSNMP_MIRROR_IPV4 &&
        neighbour->hardware_length > 0 &&
        ((neighbour->state & RESOLVED) ||
         (neighbour->state == NUD_NOARP &&
          NETSNMP_MIRROR_SHOWS(query->netns->settings, NEIGHBOURS)));
}

/* The first neighbour or proxy not before the key. */
static const netsnmp_mirror_neighbour *
first_from(netsnmp_mirror_query *query, const netsnmp_mirror_neighbour *key)
{
    const netsnmp_btree *listed = netsnmp_mirror_supplement(query, &netsnmp_mirror_proxies);
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_neighbour *proxy =
        listed ? netsnmp_btree_seek(listed, key, &cursor) : NULL;
    const netsnmp_mirror_neighbour *neighbour;

    /* The list is of the whole namespace. */
    while (proxy && netsnmp_mirror_is_part(query->netns->place) &&
           !netsnmp_mirror_link_at(query->netns, proxy->if_index))
        proxy = netsnmp_btree_next(&cursor);
    for (neighbour = netsnmp_mirror_first(&query->netns->neighbours, key, &cursor);
         neighbour && (!proxy || memcmp(neighbour, proxy, KEY_SIZE) <= 0);
         neighbour = netsnmp_mirror_next(&query->netns->neighbours, &cursor))
        if (is_shown(query, neighbour))
            return neighbour;
    return proxy;
}

/* atTable's index has the family, which is 1, before the address. */
static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found, int with_family)
{
    const netsnmp_mirror_neighbour *row;
    netsnmp_mirror_neighbour key;

    memset(&key, 0, sizeof(key));
    netsnmp_mirror_put32(key.link_key, from->length ? from->id[0] : 0);
    key.family = NETSNMP_MIRROR_IPV4;
    if (with_family)
        netsnmp_mirror_index_bytes(from, 1, 1, &key.family);
    netsnmp_mirror_index_bytes(from, with_family ? 2 : 1, 4, key.address);

    while ((row = first_from(query, &key)) != NULL) {
        if (netsnmp_mirror_excludes(query->netns, row->if_index)) {
            if (!netsnmp_mirror_skip_excluded(query->netns, row->if_index, &key))
                return NULL;
            continue;
        }
        found->length = 0;
        netsnmp_mirror_index_add(found, row->if_index);
        if (with_family)
            netsnmp_mirror_index_add(found, NETSNMP_MIRROR_IPV4);
        netsnmp_mirror_index_add_bytes(found, row->address, 4);
        if (netsnmp_mirror_index_compare(found, from) >= 0)
            break;
        /* Just past this row. */
        memcpy(&key, row, KEY_SIZE);
        key.address[4] = 1;
    }
    return row;
}

static const void *
seek_at(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
        netsnmp_mirror_index *found)
{
    return seek(query, from, found, 1);
}

static const void *
seek_media(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
           netsnmp_mirror_index *found)
{
    return seek(query, from, found, 0);
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_neighbour *neighbour = row;
    size_t          length = neighbour->hardware_length;

    switch (column) {
    case COLUMN_IFINDEX:
        return netsnmp_mirror_set_integer(var, neighbour->if_index);
    case COLUMN_PHYSADDRESS:
        if (length > STOCK_HARDWARE_BYTES &&
            !NETSNMP_MIRROR_SHOWS(query->netns->settings, NEIGHBOURS))
            length = STOCK_HARDWARE_BYTES;
        return netsnmp_mirror_set_string(var, neighbour->hardware_address,
                                         length);
    case COLUMN_NETADDRESS:
        return netsnmp_mirror_set_ip_address(var, neighbour->address);
    case COLUMN_TYPE:
        return netsnmp_mirror_set_integer(var, neighbour->state & NUD_PERMANENT ?
                                          TYPE_STATIC : TYPE_DYNAMIC);
    }
    return SNMP_NOSUCHINSTANCE;
}

const netsnmp_mirror_table netsnmp_mirror_at_table = {
    .name = "mibII/at",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 3, 1, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IFINDEX, COLUMN_NETADDRESS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_NEIGHBOURS),
    .seek = seek_at,
    .get_column = get_column
};

const netsnmp_mirror_table netsnmp_mirror_net_to_media_table = {
    .name = "mibII/ipmedia",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 4, 22, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IFINDEX, COLUMN_TYPE),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_NEIGHBOURS),
    .seek = seek_media,
    .get_column = get_column
};
