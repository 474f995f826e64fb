/* HEADER A store of the mirror tells of changes, and only of those */

#include "../support/mirror_test.h"

#ifdef MIRROR_IS_BUILT
#include "netlink-mirror/model/objects.h"

static void
count_change(void *changes, const void *before, void *after)
{
    (void) before, (void) after;
    ++*(int *) changes;
}

static void
test(void)
{
    static netsnmp_mirror_objects links;
    static netsnmp_mirror_link link = { .if_index = 7, .mtu = 1500 };
    int             changes = 0;

    netsnmp_mirror_put32(link.key, link.if_index);
    OK(netsnmp_mirror_objects_open(&links, NETSNMP_MIRROR_LINKS, count_change, &changes) == 0,
       "the store opens");
    netsnmp_mirror_put(&links, &link);
    netsnmp_mirror_put(&links, &link);
    OK(changes == 1 && netsnmp_mirror_count(&links) == 1, "a repeated event changes nothing");
    link.mtu = 9000;
    netsnmp_mirror_put(&links, &link);
    OK(changes == 2 && netsnmp_mirror_count(&links) == 1, "a new MTU is a change");
    netsnmp_mirror_remove(&links, &link);
    OK(changes == 3 && !netsnmp_mirror_find(&links, &link), "so is the removal");
    netsnmp_mirror_objects_close(&links);
}
#endif
