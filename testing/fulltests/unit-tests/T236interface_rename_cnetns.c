/* HEADER Interface names follow the kernel */

#include "../support/netns_names.h"

int
main(void)
{
    ip("link add left index 10 type veth peer name right index 11");
    apply();
    start_loaders(IF_TABLE);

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
    OK(is_named(20, "left") &&
       netsnmp_access_interface_known_index("left") == 20,
       "a name moves to its new index");

    PLAN(__test_counter);
    return 0;
}
