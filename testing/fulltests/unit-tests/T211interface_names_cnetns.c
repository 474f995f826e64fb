/* HEADER Interface names follow the kernel */

#include "../support/netns_test.h"
#include "if-mib/ifTable/ifTable.h"

#define PAIRS 100

static void
reload(void)
{
    netsnmp_cache  *cache =
        netsnmp_cache_find_by_oid(ifTable_oid, ifTable_oid_size);

    cache->expired = 1;
    netsnmp_cache_check_and_reload(cache);
}

static int
is_named(oid if_index, const char *expected)
{
    const char     *name = netsnmp_access_interface_name_find(if_index);

    return name && strcmp(name, expected) == 0;
}

static int
count_names(oid first, oid last)
{
    int             count = 0;

    for (; first <= last; first++)
        count += netsnmp_access_interface_name_find(first) != NULL;
    return count;
}

int
main(void)
{
    char            fadeout[] = "interface_fadeout 0";
    char            filter[] = "include_ifmib_iface_prefix lo";
    int             i;

    ip("link add left index 10 type veth peer name right index 11");
    apply();
    start_loaders(IF_TABLE);
    netsnmp_config(fadeout);
    OK(is_named(10, "left") && is_named(11, "right"), "names are loaded");

    ip("link set left name spare");
    ip("link set right name left");
    ip("link set spare name right");
    apply();
    reload();
    OK(is_named(10, "right") && is_named(11, "left"), "names are swapped");

    ip("link del left");
    ip("link add left index 20 type veth peer name other index 21");
    apply();
    reload();
    OK(is_named(20, "left"), "a name moves to its new index");
    OK(count_names(10, 11) == 0, "the old indexes are forgotten");

    for (i = 0; i < PAIRS; i++)
        ip("link add a%d index %d group 7 type veth peer name b%d index %d",
           i, 100 + i, i, 100 + PAIRS + i);
    apply();
    reload();
    OK(count_names(100, 99 + 2 * PAIRS) == 2 * PAIRS && is_named(142, "a42"),
       "many names are held");

    ip("link del group 7");
    apply();
    reload();
    OK(count_names(100, 99 + 2 * PAIRS) == 0, "they leave with their rows");

    netsnmp_config(filter);
    reload();
    OK(is_named(20, "left"), "an interface that is filtered out stays named");

    PLAN(__test_counter);
    return 0;
}
