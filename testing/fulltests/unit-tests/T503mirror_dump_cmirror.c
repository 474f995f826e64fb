/* HEADER The mirror reads the kernel's links */

#include "../support/mirror_test.h"

#ifdef MIRROR_IS_BUILT
#include "netlink-mirror/kernel/dump.h"

#include <net/if.h>
#include <net-snmp/library/btree.h>

static void
test(void)
{
    netsnmp_mirror_dump *dump = netsnmp_mirror_dump_new(NETSNMP_MIRROR_LINKS);
    const netsnmp_mirror_link *link;
    netsnmp_btree_cursor cursor;

    netsnmp_mirror_dump_read(dump);
    OKF(dump->error == 0, ("the dump ends with %d", dump->error));
    link = netsnmp_btree_seek(dump->contents, NULL, &cursor);
    OK(link && link->if_index == LOOPBACK && (link->flags & IFF_LOOPBACK),
       "the loopback comes first");
    OK(link && if_nametoindex(link->name) == LOOPBACK, "it has the kernel's name");
    netsnmp_mirror_dump_free(dump);
}
#endif
