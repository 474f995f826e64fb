/* The registry of interface names, for cnetns tests. */
#ifndef NETNS_NAMES_H
#define NETNS_NAMES_H

#include "netns_test.h"
#include "if-mib/ifTable/ifTable.h"

NETSNMP_STATIC_INLINE void
reload(void)
{
    netsnmp_cache  *cache =
        netsnmp_cache_find_by_oid(ifTable_oid, ifTable_oid_size);

    cache->expired = 1;
    netsnmp_cache_check_and_reload(cache);
}

NETSNMP_STATIC_INLINE int
is_named(oid if_index, const char *expected)
{
    const char     *name = netsnmp_access_interface_name_find(if_index);

    return name && strcmp(name, expected) == 0;
}

NETSNMP_STATIC_INLINE int
count_names(oid first, oid last)
{
    int             count = 0;

    for (; first <= last; first++)
        count += netsnmp_access_interface_name_find(first) != NULL;
    return count;
}

/* Veth pairs in group 7, named aN and bN, with the indexes from 100 on. */
NETSNMP_STATIC_INLINE void
add_pairs(int pairs)
{
    int             i;

    for (i = 0; i < pairs; i++)
        ip("link add a%d index %d group 7 type veth peer name b%d index %d",
           i, 100 + i, i, 100 + pairs + i);
    apply();
}

#endif /* NETNS_NAMES_H */
