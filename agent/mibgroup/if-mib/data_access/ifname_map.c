/*
 * A hashed one-to-one map between interface names and ifIndex values.
 *
 * Each pair is one allocation on two hash chains. A pair whose index is 0
 * records that the name has no interface, and is on the name chain alone.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/data_access/interface.h>

#include "ifname_map.h"

#define FIRST_BUCKETS 16

typedef struct netsnmp_ifname_s {
    struct netsnmp_ifname_s *next_by_name;
    struct netsnmp_ifname_s *next_by_index;
    oid             if_index;
    char           *name;       /* follows the structure */
} ifname;

/* FNV-1a, folded because only the low bits choose the bucket. */
static size_t
bucket_of(const netsnmp_ifname_map *map, const void *key, size_t length)
{
    const u_char   *bytes = key;
    uint32_t        hash = 2166136261U;
    size_t          i;

    for (i = 0; i < length; i++)
        hash = (hash ^ bytes[i]) * 16777619U;
    return (hash ^ (hash >> 16)) & (map->buckets - 1);
}

/* The link that points at the name's pair, or the NULL ending its chain. */
static ifname **
name_link(const netsnmp_ifname_map *map, const char *name)
{
    ifname        **link = &map->by_name[bucket_of(map, name, strlen(name))];

    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next_by_name;
    return link;
}

static ifname **
index_link(const netsnmp_ifname_map *map, oid if_index)
{
    ifname        **link =
        &map->by_index[bucket_of(map, &if_index, sizeof(if_index))];

    while (*link && (*link)->if_index != if_index)
        link = &(*link)->next_by_index;
    return link;
}

static ifname *
find_name(const netsnmp_ifname_map *map, const char *name)
{
    return map->buckets ? *name_link(map, name) : NULL;
}

static ifname *
find_index(const netsnmp_ifname_map *map, oid if_index)
{
    return map->buckets ? *index_link(map, if_index) : NULL;
}

/* Neither the pair's name nor its index may be in the map. */
static void
add_pair(netsnmp_ifname_map *map, ifname *pair)
{
    pair->next_by_name = pair->next_by_index = NULL;
    *name_link(map, pair->name) = pair;
    if (pair->if_index)
        *index_link(map, pair->if_index) = pair;
    map->count++;
}

static void
drop_pair(netsnmp_ifname_map *map, ifname *pair)
{
    if (!pair)
        return;
    *name_link(map, pair->name) = pair->next_by_name;
    if (pair->if_index)
        *index_link(map, pair->if_index) = pair->next_by_index;
    map->count--;
    free(pair);
}

static int
grow(netsnmp_ifname_map *map)
{
    netsnmp_ifname_map grown = NETSNMP_IFNAME_MAP_EMPTY;
    ifname         *pair, *next;
    size_t          i;

    grown.buckets = map->buckets ? 2 * map->buckets : FIRST_BUCKETS;
    grown.by_name = calloc(2 * grown.buckets, sizeof(ifname *));
    if (!grown.by_name)
        return -1;
    grown.by_index = grown.by_name + grown.buckets;

    for (i = 0; i < map->buckets; i++) {
        for (pair = map->by_name[i]; pair; pair = next) {
            next = pair->next_by_name;
            add_pair(&grown, pair);
        }
    }
    free(map->by_name);
    *map = grown;
    return 0;
}

int
netsnmp_ifname_map_set(netsnmp_ifname_map *map, const char *name,
                       oid if_index)
{
    ifname         *pair = find_name(map, name);
    size_t          size = strlen(name) + 1;

    if (pair && pair->if_index == if_index)
        return 0;
    if (map->count >= map->buckets && grow(map) < 0)
        return -1;

    /* Copy the name first: it may belong to a pair that is about to go. */
    pair = malloc(sizeof(*pair) + size);
    if (!pair)
        return -1;
    pair->name = memcpy(pair + 1, name, size);
    pair->if_index = if_index;

    drop_pair(map, find_name(map, pair->name));
    drop_pair(map, find_index(map, if_index));
    add_pair(map, pair);
    return 0;
}

oid
netsnmp_ifname_map_index(const netsnmp_ifname_map *map, const char *name)
{
    const ifname   *pair = find_name(map, name);

    return pair ? pair->if_index : 0;
}

const char *
netsnmp_ifname_map_name(const netsnmp_ifname_map *map, oid if_index)
{
    const ifname   *pair = find_index(map, if_index);

    return pair ? pair->name : NULL;
}

oid
netsnmp_ifname_map_resolve(netsnmp_ifname_map *map, const char *name)
{
    const ifname   *pair = find_name(map, name);
    oid             if_index;

    if (pair)
        return pair->if_index;

    /* If the answer cannot be stored, the next call just asks again. */
    if_index = netsnmp_access_interface_index_find(name);
    (void) netsnmp_ifname_map_set(map, name, if_index);
    return if_index;
}

void
netsnmp_ifname_map_remove(netsnmp_ifname_map *map, oid if_index)
{
    drop_pair(map, find_index(map, if_index));
}

void
netsnmp_ifname_map_clear(netsnmp_ifname_map *map)
{
    ifname         *pair, *next;
    size_t          i;

    for (i = 0; i < map->buckets; i++) {
        for (pair = map->by_name[i]; pair; pair = next) {
            next = pair->next_by_name;
            free(pair);
        }
    }
    free(map->by_name);
    memset(map, 0, sizeof(*map));
}
