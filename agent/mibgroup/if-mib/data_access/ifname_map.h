/*
 * A hashed one-to-one map between interface names and ifIndex values.
 */
#ifndef NETSNMP_IFNAME_MAP_H
#define NETSNMP_IFNAME_MAP_H

struct netsnmp_ifname_s;

typedef struct netsnmp_ifname_map_s {
    struct netsnmp_ifname_s **by_name;
    struct netsnmp_ifname_s **by_index;
    size_t          buckets;    /* in each table: zero or a power of two */
    size_t          count;
} netsnmp_ifname_map;

#define NETSNMP_IFNAME_MAP_EMPTY { NULL, NULL, 0, 0 }

/*
 * Pair name with if_index, in place of any pair that either was in.
 * Returns 0, or -1 with the map unchanged if memory ran out.
 */
int             netsnmp_ifname_map_set(netsnmp_ifname_map *map,
                                       const char *name, oid if_index);

/* Returns 0 for an unknown name. */
oid             netsnmp_ifname_map_index(const netsnmp_ifname_map *map,
                                         const char *name);

/* Returns NULL for an unknown index. The name lives as long as its pair. */
const char     *netsnmp_ifname_map_name(const netsnmp_ifname_map *map,
                                        oid if_index);

/*
 * netsnmp_access_interface_index_find() for loops: the system is asked once
 * for each name, and the map remembers the answer, even if that was 0.
 */
oid             netsnmp_ifname_map_resolve(netsnmp_ifname_map *map,
                                           const char *name);

void            netsnmp_ifname_map_remove(netsnmp_ifname_map *map,
                                          oid if_index);

/* Free everything and leave the map empty. */
void            netsnmp_ifname_map_clear(netsnmp_ifname_map *map);

#endif /* NETSNMP_IFNAME_MAP_H */
