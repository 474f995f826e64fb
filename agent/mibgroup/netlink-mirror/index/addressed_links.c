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
    const netsnmp_mirror_address *address = before ? before : after;

    if ((before && after) || (address->family == NETSNMP_MIRROR_IPV4) !=
        (self->follower.type == &netsnmp_mirror_ipv4_links))
        return;
    if (netsnmp_mirror_include(self, self->links, address->link_key,
                               has_address(follower, address->if_index)) && self->changed)
        self->changed(netsnmp_mirror_stamp(self->follower.netns, NETSNMP_MIRROR_ADDRESSES));
}

/* Removing never fails, so a set can only lack links, and a replay repairs it. */
#define ADDRESSED_LINKS { \
    .size = sizeof(netsnmp_mirror_addressed_links), \
    .trees = { { offsetof(netsnmp_mirror_addressed_links, links), 4, 4 } }, \
    .refresh = netsnmp_mirror_replay_addresses, \
    .link_changed = netsnmp_mirror_replay_if_crossed, \
    .address_changed = address_changed \
}
const netsnmp_mirror_follower_type netsnmp_mirror_ipv4_links = ADDRESSED_LINKS;
const netsnmp_mirror_follower_type netsnmp_mirror_ipv6_links = ADDRESSED_LINKS;
const netsnmp_mirror_follower_type netsnmp_mirror_link_local_links = ADDRESSED_LINKS;

const void     *
netsnmp_mirror_seek_addressed(netsnmp_mirror_query *query, uint32_t *if_index)
{
    const netsnmp_mirror_addressed_links *self = query->rows;
    const netsnmp_mirror_link *link = NULL;

    /* During a resync an address can be known before or after its link. */
    while ((*if_index = netsnmp_mirror_number_from(self->links, *if_index)) != 0 &&
           (link = netsnmp_mirror_link_at(query->netns, *if_index)) == NULL)
        ++*if_index;
    return link;
}
