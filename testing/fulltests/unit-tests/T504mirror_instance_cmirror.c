/* HEADER An instance of the mirror loads what is needed, and no more */

#include "../support/mirror_test.h"

#ifdef MIRROR_IS_BUILT
#include "../support/mirror_instance.h"

static void
test(void)
{
    netsnmp_mirror_netns *netns = load_links();

    OK(netsnmp_mirror_link_at(netns, LOOPBACK) != NULL, "the links are loaded");
    OK(netsnmp_mirror_count(&netns->addresses) == 0, "the addresses are not");
}
#endif
