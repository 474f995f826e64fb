/* HEADER Interface names are found both ways, and not in the enum list */

#include "../support/netns_names.h"

#define PAIRS 100

int
main(void)
{
    ip("link add left index 10 type veth peer name right index 11");
    apply();
    start_loaders(IF_TABLE);
    OK(is_named(10, "left") && is_named(11, "right"), "names are loaded");

    add_pairs(PAIRS);
    reload();
    OK(count_names(100, 99 + 2 * PAIRS) == 2 * PAIRS && is_named(142, "a42"),
       "many names are held");
    OK(netsnmp_access_interface_known_index("a42") == 142 &&
       netsnmp_access_interface_known_index("c42") == 0,
       "an index is found by its name");
    OK(se_find_value_in_slist("interfaces", "a42") == SE_DNE,
       "the enum list is not used");

    PLAN(__test_counter);
    return 0;
}
