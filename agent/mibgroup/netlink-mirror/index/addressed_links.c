#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "addressed_links.h"
#include "if_kept.h"

static int
has_address(const netsnmp_mirror_follower *follower, uint32_t if_index)
{
    int             link_local = follower->type == &netsnmp_mirror_link_local_links;
    const netsnmp_mirror_address *first;
    netsnmp_mirror_address key;

    memset(&key, 0, sizeof(key));
    netsnmp_mirror_put32(key.link_key, if_index);
    key.family = follower->type == &netsnmp_mirror_ipv4_links ?
        NETSNMP_MIRROR_IPV4 : NETSNMP_MIRROR_IPV6;
    if (link_local) {
        key.local[0] = 0xfe;
        key.local[1] = 0x80;
    }
    first = netsnmp_mirror_first(&follower->netns->addresses, &key, NULL);
    if (!first || first->if_index != if_index || first->family != key.family ||
        netsnmp_mirror_excludes(follower->netns, if_index))
        return 0;
    /* fe80::/10 */
    return !link_local || (first->local[0] == 0xfe && first->local[1] < 0xc0);
}

static void
address_changed(void *follower, const void *before, void *after)
{
    netsnmp_mirror_addressed_links *self = follower;
    netsnmp_mirror_netns *netns = self->follower.netns;
    const netsnmp_mirror_address *address = before ? before : after;

    if ((before && after) || (address->family == NETSNMP_MIRROR_IPV4) !=
        (self->follower.type == &netsnmp_mirror_ipv4_links))
        return;
    if (netsnmp_mirror_link_set_put(netns, &self->links, address->if_index,
                                    has_address(follower, address->if_index)) &&
        self->changed)
        self->changed(netsnmp_mirror_stamp(netns, NETSNMP_MIRROR_ADDRESSES));
}

static void
link_changed(void *follower, const void *before, void *after)
{
    netsnmp_mirror_replay_if_crossed(follower, before, after, address_changed);
}

/* Removing never fails, so a set can only lack links. */
static void
refresh(void *follower)
{
    netsnmp_mirror_replay(&((netsnmp_mirror_follower *) follower)->netns->addresses,
                          address_changed, follower);
}

static void
close_set(void *follower)
{
    netsnmp_btree_free(((netsnmp_mirror_addressed_links *) follower)->links.members);
}

#define ADDRESSED_LINKS { \
    .size = sizeof(netsnmp_mirror_addressed_links), \
    .close = close_set, \
    .refresh = refresh, \
    .link_changed = link_changed, \
    .address_changed = address_changed \
}
const netsnmp_mirror_follower_type netsnmp_mirror_ipv4_links = ADDRESSED_LINKS;
const netsnmp_mirror_follower_type netsnmp_mirror_ipv6_links = ADDRESSED_LINKS;
const netsnmp_mirror_follower_type netsnmp_mirror_link_local_links = ADDRESSED_LINKS;

const void     *
netsnmp_mirror_seek_addressed(netsnmp_mirror_query *query,
                              const netsnmp_mirror_index *from,
                              netsnmp_mirror_index *found)
{
    const netsnmp_mirror_addressed_links *self = query->rows;
    const netsnmp_mirror_link *link;
    uint32_t        if_index;

    if (!netsnmp_mirror_index_least(from, &if_index))
        return NULL;
    /* During a resync an address can be known before or after its link. */
    for (; (if_index = netsnmp_mirror_link_set_from(&self->links, if_index)); if_index++) {
        link = netsnmp_mirror_link_at(query->netns, if_index);
        if (link) {
            found->length = 0;
            netsnmp_mirror_index_add(found, if_index);
            return link;
        }
    }
    return NULL;
}
