#include <net-snmp/net-snmp-config.h>

#include "if_kept.h"
#include "link_set.h"

/* So that a seek does not pass over 50,000 veths.  The first such seek makes it. */
typedef struct kept_links {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_link_set links;      /* empty while nothing is excluded */
} kept_links;

static void
link_changed(void *follower, const void *before, void *after)
{
    kept_links     *self = follower;
    netsnmp_mirror_netns *netns = self->follower.netns;
    const netsnmp_mirror_link *link = after ? after : before;

    netsnmp_mirror_link_set_put(netns, &self->links, link->if_index,
                                after && netns->settings->excludes_links &&
                                netsnmp_mirror_is_kept(link));
}

static void
refresh(void *follower)
{
    netsnmp_mirror_replay(&((kept_links *) follower)->follower.netns->links, link_changed,
                          follower);
}

static void
close_set(void *follower)
{
    netsnmp_btree_free(((kept_links *) follower)->links.members);
}

static const netsnmp_mirror_follower_type kept_type = {
    .size = sizeof(kept_links),
    .close = close_set,
    .refresh = refresh,
    .link_changed = link_changed
};

const netsnmp_mirror_link *
netsnmp_mirror_kept_link_from(netsnmp_mirror_netns *netns, uint32_t if_index)
{
    const kept_links *self =
        netns->settings->excludes_links ? netsnmp_mirror_follow(netns, &kept_type, NULL) : NULL;
    const netsnmp_mirror_link *link;
    netsnmp_btree_cursor cursor;

    if (self)
        return netsnmp_mirror_link_at(netns, netsnmp_mirror_link_set_from(&self->links, if_index));
    link = netsnmp_mirror_first_on(&netns->links, if_index, &cursor);
    while (link && !netsnmp_mirror_is_kept(link))
        link = netsnmp_mirror_next(&netns->links, &cursor);
    return link;
}

void
netsnmp_mirror_replay_if_crossed(netsnmp_mirror_follower *follower,
                                 const netsnmp_mirror_link *before,
                                 const netsnmp_mirror_link *after,
                                 netsnmp_mirror_watcher *address_changed)
{
    const netsnmp_mirror_objects *addresses = &follower->netns->addresses;
    uint32_t        if_index = after ? after->if_index : before->if_index;
    netsnmp_mirror_address *address;
    netsnmp_btree_cursor cursor;

    if (!follower->netns->settings->excludes_links ||
        netsnmp_mirror_is_kept(before) == netsnmp_mirror_is_kept(after))
        return;
    for (address = netsnmp_mirror_first_on(addresses, if_index, &cursor);
         address && address->if_index == if_index;
         address = netsnmp_mirror_next(addresses, &cursor))
        address_changed(follower, NULL, address);
}

int
netsnmp_mirror_skip_excluded(netsnmp_mirror_netns *netns, uint32_t if_index,
                             netsnmp_mirror_neighbour *key)
{
    const netsnmp_mirror_link *link = netsnmp_mirror_kept_link_from(netns, if_index + 1);

    *key = (netsnmp_mirror_neighbour) { .family = 0 };
    if (link)
        netsnmp_mirror_put32(key->link_key, link->if_index);
    return link != NULL;
}
