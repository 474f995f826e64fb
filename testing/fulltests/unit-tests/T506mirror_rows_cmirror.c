/* HEADER The mirror keeps a row for each link */

#include "../support/mirror_test.h"

#ifdef MIRROR_IS_BUILT
#include "../support/mirror_instance.h"
#include "netlink-mirror/index/if_rows.h"

static int
any_name(const char *name)
{
    (void) name;
    return 1;
}

static void
no_traits(const netsnmp_mirror_link *link, netsnmp_mirror_link_traits *traits)
{
    (void) link;
    memset(traits, 0, sizeof(*traits));
}

static char    *
no_description(const netsnmp_mirror_link *link)
{
    (void) link;
    return NULL;
}

static void
test(void)
{
    static int      fadeout, replace_old;
    netsnmp_mirror_netns *netns;
    const netsnmp_mirror_interfaces *rows;

    settings.fadeout = &fadeout;
    settings.replace_old = &replace_old;
    settings.includes = any_name;
    settings.get_traits = no_traits;
    settings.describe = no_description;
    netns = load_links();
    rows = netsnmp_mirror_follow(netns, &netsnmp_mirror_if_rows, NULL);
    OK(netsnmp_btree_size(rows->rows) == netsnmp_mirror_count(&netns->links),
       "there are as many rows as links");
    OK(netsnmp_mirror_if_row_at(rows, LOOPBACK)->link == netsnmp_mirror_link_at(netns, LOOPBACK),
       "a row leads to its link");
}
#endif
