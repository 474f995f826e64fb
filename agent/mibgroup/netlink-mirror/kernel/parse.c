/* Links, addresses, neighbours and forwarding entries.  Routes are in parse_route.c. */
#include <net-snmp/net-snmp-config.h>

#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "abi.h"
#include "attributes.h"
#include "parse.h"

#define EVENT(its_type, its_store) ((netsnmp_mirror_event) \
    { .type = NETSNMP_MIRROR_##its_type##_EVENT, .store = NETSNMP_MIRROR_##its_store })

uint8_t
netsnmp_mirror_parse_family(unsigned family)
{
    if (family == AF_INET)
        return NETSNMP_MIRROR_IPV4;
#ifdef NETSNMP_ENABLE_IPV6
    if (family == AF_INET6)
        return NETSNMP_MIRROR_IPV6;
#endif
    return 0;
}

int
netsnmp_mirror_parse_counters(const struct nlattr *attribute, void *counters)
{
    netsnmp_mirror_counters *to = counters;
    struct rtnl_link_stats64 stats;

    if (netsnmp_mirror_attribute_copy(attribute, &stats, sizeof(stats)) <
        offsetof(struct rtnl_link_stats64, tx_aborted_errors))
        return 0;
    to->in_octets = stats.rx_bytes;
    to->in_packets = stats.rx_packets;
    to->in_multicasts = stats.multicast;
    to->in_errors = stats.rx_errors;
    /* /proc/net/dev adds these two. */
    to->in_discards = stats.rx_dropped + stats.rx_missed_errors;
    to->out_octets = stats.tx_bytes;
    to->out_packets = stats.tx_packets;
    to->out_errors = stats.tx_errors;
    to->out_discards = stats.tx_dropped;
    to->collisions = stats.collisions;
    return 1;
}

/* Cuts a long one before the UTF-8 character that does not fit. */
static void
parse_alias(const struct nlattr *alias, netsnmp_mirror_link *link)
{
    size_t          limit = sizeof(link->alias) - 1, end = limit;

    netsnmp_mirror_attribute_copy(alias, link->alias, sizeof(link->alias));
    while (end > limit - 3 && (link->alias[end] & 0xc0) == 0x80)
        end--;
    if ((link->alias[end] & 0xc0) != 0xc0)
        end = limit;
    memset(link->alias + end, 0, sizeof(link->alias) - end);
}

static void
parse_hardware_address(const struct nlattr *address, netsnmp_mirror_link *link)
{
#ifdef NETSNMP_MIRROR_STOCK_DUMPS_LINKS
    size_t          length =
        netsnmp_mirror_attribute_copy(address, link->whole_address, sizeof(link->whole_address));

    link->whole_address_length = NETSNMP_MIRROR_IS_ZERO(link->whole_address) ? 0 : (uint8_t) length;
#endif
    netsnmp_mirror_attribute_copy(address, link->hardware_address, sizeof(link->hardware_address));
}

static size_t
parse_link(const struct nlmsghdr *message, netsnmp_mirror_link_news *news)
{
    netsnmp_mirror_link *link = &news->link;
    netsnmp_mirror_attributes found, info;
    const struct ifinfomsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);

    /*
     * Other families tell of one aspect of a link.  AF_BRIDGE even sends
     * RTM_DELLINK for a port that only left its bridge.  A Wi-Fi scan names
     * the link and tells nothing of it.
     */
    if (!header || header->ifi_family != AF_UNSPEC || header->ifi_index <= 0 ||
        !found.of[IFLA_IFNAME] || !found.of[IFLA_MTU])
        return 0;

    memset(news, 0, sizeof(*news));
    link->if_index = link->kernel_index = (uint32_t) header->ifi_index;
    netsnmp_mirror_put32(link->key, link->if_index);
    link->flags = header->ifi_flags;
    link->hardware_type = header->ifi_type;
    link->mtu = netsnmp_mirror_attribute_u32(found.of[IFLA_MTU]);
    link->master = netsnmp_mirror_attribute_u32(found.of[IFLA_MASTER]);
    if (!found.of[ABI_IFLA_LINK_NETNSID])
        link->parent = netsnmp_mirror_attribute_u32(found.of[IFLA_LINK]);
    link->carrier_changes =
        netsnmp_mirror_attribute_u32(found.of[ABI_IFLA_CARRIER_CHANGES]);
    link->oper_state = netsnmp_mirror_attribute_u8(found.of[IFLA_OPERSTATE]);
    link->promiscuous =
        netsnmp_mirror_attribute_u32(found.of[IFLA_PROMISCUITY]) != 0;
    link->has_device = found.of[ABI_IFLA_PARENT_DEV_NAME] != NULL;
    parse_hardware_address(found.of[IFLA_ADDRESS], link);
    netsnmp_mirror_attribute_text(found.of[IFLA_IFNAME], link->name,
                                  sizeof(link->name));
    parse_alias(found.of[IFLA_IFALIAS], link);
    netsnmp_mirror_split_nest(found.of[IFLA_LINKINFO], &info);
    netsnmp_mirror_attribute_text(info.of[IFLA_INFO_KIND], link->kind,
                                  sizeof(link->kind));
    news->has_counters =
        netsnmp_mirror_parse_counters(found.of[IFLA_STATS64], &news->counters);
    return sizeof(*news);
}

static size_t
parse_address(const struct nlmsghdr *message, netsnmp_mirror_address *address)
{
    netsnmp_mirror_attributes found;
    const struct ifaddrmsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    const struct nlattr *local;
    struct ifa_cacheinfo times;
    size_t          size;

    if (!header)
        return 0;
    memset(address, 0, sizeof(*address));
    address->family = netsnmp_mirror_parse_family(header->ifa_family);
    size = NETSNMP_MIRROR_ADDRESS_SIZE(address->family);
    /* With IFA_LOCAL present, IFA_ADDRESS is the peer. */
    local = found.of[IFA_LOCAL] ? found.of[IFA_LOCAL] : found.of[IFA_ADDRESS];
    if (!address->family || header->ifa_prefixlen > size * 8 ||
        netsnmp_mirror_attribute_copy(local, address->local, size) != size)
        return 0;

    address->if_index = header->ifa_index;
    netsnmp_mirror_put32(address->link_key, address->if_index);
    address->prefix_length = header->ifa_prefixlen;
    address->scope = header->ifa_scope;
    address->flags = header->ifa_flags |
        netsnmp_mirror_attribute_u32(found.of[ABI_IFA_FLAGS]);
    if (address->family == NETSNMP_MIRROR_IPV4) {
        netsnmp_mirror_attribute_copy(found.of[IFA_ADDRESS], address->peer,
                                      sizeof(address->peer));
        address->has_broadcast =
            netsnmp_mirror_attribute_copy(found.of[IFA_BROADCAST],
                                          address->broadcast,
                                          sizeof(address->broadcast)) != 0;
        netsnmp_mirror_attribute_text(found.of[IFA_LABEL], address->label,
                                      sizeof(address->label));
    }
    if (!netsnmp_mirror_attribute_copy(found.of[IFA_CACHEINFO], &times,
                                       sizeof(times)))
        times.ifa_prefered = times.ifa_valid = NETSNMP_MIRROR_FOREVER;
    address->kernel_created = times.cstamp;
    address->kernel_updated = times.tstamp;
    address->read_at = netsnmp_mirror_seconds();
    address->preferred_lifetime = times.ifa_prefered;
    address->valid_lifetime = times.ifa_valid;
    return sizeof(*address);
}

/* Those with no master are a device's own filter, or a VXLAN's remote ends. */
static size_t
parse_fdb_entry(const struct ndmsg *header, const netsnmp_mirror_attributes *found,
                netsnmp_mirror_parsed *parsed)
{
    netsnmp_mirror_fdb_entry *entry = &parsed->as.fdb_entry;
    uint32_t        bridge = netsnmp_mirror_attribute_u32(found->of[ABI_NDA_MASTER]);
    uint16_t        vlan;

    if (!bridge || (header->ndm_flags & NTF_SELF) ||
        netsnmp_mirror_attribute_copy(found->of[NDA_LLADDR], entry->address,
                                      sizeof(entry->address)) != sizeof(entry->address) ||
        (entry->address[0] & 1))
        return 0;
    netsnmp_mirror_attribute_copy(found->of[NDA_VLAN], &vlan, sizeof(vlan));
    netsnmp_mirror_put32(entry->database, vlan ? vlan : NETSNMP_MIRROR_LOCAL_VLANS + bridge);
    netsnmp_mirror_put32(entry->bridge, bridge);
    entry->if_index = (uint32_t) header->ndm_ifindex;
    /* A learned entry turns from reachable to stale with no event. */
    entry->origin = header->ndm_state & NUD_PERMANENT ? NETSNMP_MIRROR_LOCAL :
        header->ndm_state & NUD_NOARP ? NETSNMP_MIRROR_STATIC : NETSNMP_MIRROR_LEARNED;
    parsed->event = EVENT(FDB, FDB);
    return sizeof(*entry);
}

static size_t
parse_neighbour(const struct nlmsghdr *message, netsnmp_mirror_parsed *parsed)
{
    netsnmp_mirror_neighbour *neighbour = &parsed->as.neighbour;
    netsnmp_mirror_attributes found;
    const struct ndmsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    size_t          size;

    if (!header || header->ndm_ifindex <= 0 || (header->ndm_flags & NTF_PROXY))
        return 0;
    if (header->ndm_family == AF_BRIDGE)
        return parse_fdb_entry(header, &found, parsed);
    memset(neighbour, 0, sizeof(*neighbour));
    neighbour->family = netsnmp_mirror_parse_family(header->ndm_family);
    size = NETSNMP_MIRROR_ADDRESS_SIZE(neighbour->family);
    if (!neighbour->family ||
        netsnmp_mirror_attribute_copy(found.of[NDA_DST], neighbour->address,
                                      size) != size)
        return 0;

    neighbour->if_index = (uint32_t) header->ndm_ifindex;
    netsnmp_mirror_put32(neighbour->link_key, neighbour->if_index);
    neighbour->flags = header->ndm_flags;
    neighbour->state = header->ndm_state;
    neighbour->hardware_length = (uint8_t)
        netsnmp_mirror_attribute_copy(found.of[NDA_LLADDR],
                                      neighbour->hardware_address,
                                      sizeof(neighbour->hardware_address));
    if ((neighbour->state & NUD_FAILED) ||
        (neighbour->state == NUD_NOARP &&
         !(neighbour->flags & ABI_NTF_EXT_LEARNED)))
        parsed->event.flags |= NETSNMP_MIRROR_REMOVED;
    return sizeof(*neighbour);
}

int
netsnmp_mirror_parse(const struct nlmsghdr *message,
                     netsnmp_mirror_parsed *parsed, int all_tables)
{
    netsnmp_mirror_event *event = &parsed->event;
    unsigned        verb = message->nlmsg_type % 4;
    size_t          size;

    /* rtnetlink numbers its messages in fours: new, delete, get, set. */
    switch (verb < 2 ? message->nlmsg_type - verb : 0) {
    case RTM_NEWLINK:
        *event = EVENT(LINK, LINKS);
        size = parse_link(message, &parsed->as.link);
        break;
    case RTM_NEWADDR:
        *event = EVENT(ADDRESS, ADDRESSES);
        size = parse_address(message, &parsed->as.address);
        break;
    case RTM_NEWNEIGH:
        *event = EVENT(NEIGHBOUR, NEIGHBOURS);
        size = parse_neighbour(message, parsed);
        break;
    case RTM_NEWROUTE:
        *event = EVENT(ROUTE, ROUTES);
        size = netsnmp_mirror_parse_route(message, parsed, all_tables);
        break;
    case ABI_RTM_NEWNEXTHOP:
        *event = EVENT(NEXTHOP, ROUTES);
        size = netsnmp_mirror_parse_nexthop(message, parsed);
        break;
    default:
        return 0;
    }
    event->flags |= verb ? NETSNMP_MIRROR_REMOVED : 0;
    event->size = (uint32_t) ((sizeof(*event) + size + 7) & ~(size_t) 7);
    return size != 0;
}
