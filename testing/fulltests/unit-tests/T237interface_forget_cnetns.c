/* HEADER An interface's name leaves with its row */

#include "../support/netns_names.h"

#define PAIRS 100

int
main(void)
{
    char            fadeout[] = "interface_fadeout 0";
    char            filter[] = "include_ifmib_iface_prefix lo";

    ip("link add left index 10 type veth peer name right index 11");
    add_pairs(PAIRS);
    start_loaders(IF_TABLE);
    netsnmp_config(fadeout);
    OK(count_names(100, 99 + 2 * PAIRS) == 2 * PAIRS, "names are loaded");

    ip("link del group 7");
    apply();
    reload();
    OK(count_names(100, 99 + 2 * PAIRS) == 0, "they leave with their rows");

    netsnmp_config(filter);
    reload();
    OK(is_named(10, "left"), "an interface that is filtered out stays named");

    PLAN(__test_counter);
    return 0;
}
