#include <net-snmp/net-snmp-config.h>

#include "if_kept.h"

/* So that a seek does not pass over 50,000 veths.  The first such seek makes it. */
typedef struct kept_links {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *links;      /* empty while nothing is excluded */
} kept_links;

static void
link_changed(void *follower, const void *before, void *after)
{
    kept_links     *self = follower;
    const netsnmp_mirror_link *link = after ? after : before;

    netsnmp_mirror_include(self, self->links, link->key,
                           after && self->follower.netns->settings->excludes_links &&
                           netsnmp_mirror_is_kept(link));
}

static const netsnmp_mirror_follower_type kept_type = {
    .size = sizeof(kept_links),
    .trees = { { offsetof(kept_links, links), 4, 4 } },
    .refresh = netsnmp_mirror_replay_links,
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
        return netsnmp_mirror_link_at(netns, netsnmp_mirror_number_from(self->links, if_index));
    link = netsnmp_mirror_first_on(&netns->links, if_index, &cursor);
    while (link && !netsnmp_mirror_is_kept(link))
        link = netsnmp_mirror_next(&netns->links, &cursor);
    return link;
}

void
netsnmp_mirror_replay_addresses_on(void *follower, uint32_t if_index)
{
    const netsnmp_mirror_follower *self = follower;
    netsnmp_mirror_address *address;
    netsnmp_btree_cursor cursor;

    for (address = netsnmp_mirror_first_on(&self->netns->addresses, if_index, &cursor);
         address && address->if_index == if_index;
         address = netsnmp_mirror_next(&self->netns->addresses, &cursor))
        self->type->address_changed(follower, NULL, address);
}

void
netsnmp_mirror_replay_if_crossed(void *follower, const void *old, void *new)
{
    const netsnmp_mirror_link *before = old, *after = new;

    if (((netsnmp_mirror_follower *) follower)->netns->settings->excludes_links &&
        netsnmp_mirror_is_kept(before) != netsnmp_mirror_is_kept(after))
        netsnmp_mirror_replay_addresses_on(follower, after ? after->if_index : before->if_index);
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
