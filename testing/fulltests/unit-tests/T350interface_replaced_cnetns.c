/* HEADER A deleted interface's row leaves when its name returns */

#include "../support/netns_names.h"

static int
count_rows(void)
{
    netsnmp_cache  *cache =
        netsnmp_cache_find_by_oid(ifTable_oid, ifTable_oid_size);
    netsnmp_container *rows = cache->magic;

    reload();
    return (int) CONTAINER_SIZE(rows);
}

int
main(void)
{
    char            keep_old[] = "interface_replace_old no";
    int             rows;

    ip("link add left index 10 type veth peer name right index 11");
    apply();
    start_loaders(IF_TABLE);
    rows = count_rows();

    ip("link del left");
    apply();
    OK(count_rows() == rows, "deleted interfaces keep their rows");

    ip("link add left index 20 type veth peer name other index 21");
    apply();
    OK(count_rows() == rows + 1, "only the one whose name is back loses its row");

    netsnmp_config(keep_old);
    ip("link del left");
    ip("link add left index 30 type veth peer name other index 31");
    apply();
    OK(count_rows() == rows + 3, "interface_replace_old no keeps them");

    PLAN(__test_counter);
    return 0;
}
