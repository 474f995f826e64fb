#include <net-snmp/net-snmp-config.h>

#include "link_set.h"

int
netsnmp_mirror_link_set_put(netsnmp_mirror_netns *netns, netsnmp_mirror_link_set *set,
                            uint32_t if_index, int member)
{
    uint8_t         key[4];
    int             created = 0;

    netsnmp_mirror_put32(key, if_index);
    if (!member)
        return set->members && netsnmp_btree_remove(set->members, key);
    if (!set->members)
        set->members = netsnmp_btree_create(sizeof(key), sizeof(key));
    if (!set->members || !netsnmp_btree_insert(set->members, key, &created))
        netsnmp_mirror_out_of_memory(netns);
    return created;
}

uint32_t
netsnmp_mirror_link_set_from(const netsnmp_mirror_link_set *set,
                             uint32_t if_index)
{
    const uint8_t  *found;
    uint8_t         key[4];

    netsnmp_mirror_put32(key, if_index);
    found = set->members ? netsnmp_btree_seek(set->members, key, NULL) : NULL;
    return found ? netsnmp_mirror_get32(found) : 0;
}

size_t
netsnmp_mirror_link_set_size(const netsnmp_mirror_link_set *set)
{
    return set->members ? netsnmp_btree_size(set->members) : 0;
}
