#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../handler/codec.h"
#include "../mirror.h"
#include "../store/link_set.h"
#include "../store/links.h"
#include "addressed_links.h"

static struct {
    int             tracked;
    netsnmp_mirror_link_set links;
    void            (*changed)(u_long uptime);
} kinds[NETSNMP_MIRROR_ADDRESS_KINDS];

static int
has_address(uint32_t if_index, int kind)
{
    const netsnmp_mirror_address *first;
    netsnmp_mirror_address key;
    netsnmp_btree_cursor cursor;

    memset(&key, 0, sizeof(key));
    netsnmp_mirror_put32(key.link_key, if_index);
    key.family = kind == NETSNMP_MIRROR_ANY_IPV4 ?
        NETSNMP_MIRROR_IPV4 : NETSNMP_MIRROR_IPV6;
    if (kind == NETSNMP_MIRROR_LINK_LOCAL_IPV6) {
        key.local[0] = 0xfe;
        key.local[1] = 0x80;
    }
    first = netsnmp_mirror_first(NETSNMP_MIRROR_ADDRESSES, &key, &cursor);
    if (!first || first->if_index != if_index || first->family != key.family)
        return 0;
    /* fe80::/10 */
    return kind != NETSNMP_MIRROR_LINK_LOCAL_IPV6 ||
        (first->local[0] == 0xfe && first->local[1] < 0xc0);
}

static void
review(uint32_t if_index, int kind)
{
    if (kinds[kind].tracked &&
        netsnmp_mirror_link_set_put(&kinds[kind].links, if_index,
                                    has_address(if_index, kind)) &&
        kinds[kind].changed)
        kinds[kind].changed(netsnmp_mirror_stamp(NETSNMP_MIRROR_ADDRESSES));
}

static void
review_kinds_of(const netsnmp_mirror_address *address)
{
    if (address->family == NETSNMP_MIRROR_IPV4) {
        review(address->if_index, NETSNMP_MIRROR_ANY_IPV4);
    } else {
        review(address->if_index, NETSNMP_MIRROR_ANY_IPV6);
        review(address->if_index, NETSNMP_MIRROR_LINK_LOCAL_IPV6);
    }
}

static void
on_address(const void *before, void *after)
{
    if (!before || !after)
        review_kinds_of(before ? before : after);
}

/* Removing never fails, so a set can only lack links. */
static void
refresh(void)
{
    netsnmp_mirror_replay(NETSNMP_MIRROR_ADDRESSES, on_address);
}

void
netsnmp_mirror_track_addressed(enum netsnmp_mirror_address_kind kind,
                               void (*changed)(u_long uptime))
{
    static int      watching;

    kinds[kind].tracked = 1;
    if (changed)
        kinds[kind].changed = changed;
    if (!watching) {
        watching = 1;
        netsnmp_mirror_watch(NETSNMP_MIRROR_ADDRESSES, on_address);
        netsnmp_mirror_on_refresh(refresh);
    }
}

const netsnmp_mirror_link *
netsnmp_mirror_seek_addressed(enum netsnmp_mirror_address_kind kind,
                              const netsnmp_mirror_index *from,
                              netsnmp_mirror_index *found)
{
    const netsnmp_mirror_link *link;
    uint32_t        if_index;

    if (!netsnmp_mirror_index_least(from, &if_index))
        return NULL;
    /* During a resync an address can be known before or after its link. */
    for (; (if_index = netsnmp_mirror_link_set_from(&kinds[kind].links,
                                                    if_index)); if_index++) {
        link = netsnmp_mirror_link_at(if_index);
        if (link) {
            found->length = 0;
            netsnmp_mirror_index_add(found, if_index);
            return link;
        }
    }
    return NULL;
}

size_t
netsnmp_mirror_count_addressed(enum netsnmp_mirror_address_kind kind)
{
    return netsnmp_mirror_link_set_size(&kinds[kind].links);
}
