/* Routes and nexthop objects. */
#include <net-snmp/net-snmp-config.h>

#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "../base/hash.h"
#include "abi.h"
#include "attributes.h"
#include "parse.h"

static uint32_t
mix(uint32_t digest, const struct nlattr *attribute)
{
    if (!attribute)
        return digest;
    return (uint32_t) netsnmp_mirror_hash(digest, attribute, attribute->nla_len);
}

/* A zeroed hop at the end of the path, or NULL when there is no more room. */
static netsnmp_mirror_hop *
add_hop(netsnmp_mirror_parsed *parsed)
{
    netsnmp_mirror_path *path = &parsed->as.routing.route.path;
    netsnmp_mirror_hop *hop;

    if (path->hop_count == NETSNMP_MIRROR_MAX_HOPS) {
        parsed->event.flags |= NETSNMP_MIRROR_HOPS_LOST;
        return NULL;
    }
    hop = &parsed->as.routing.hops[path->hop_count++];
    memset(hop, 0, sizeof(*hop));
    return hop;
}

static void
set_gateway(netsnmp_mirror_hop *hop, const void *bytes, size_t size)
{
    if (size != 4 && size != 16)
        return;
    hop->gateway_family = size == 4 ? NETSNMP_MIRROR_IPV4 : NETSNMP_MIRROR_IPV6;
    memcpy(hop->gateway, bytes, size);
}

static void
parse_hop(netsnmp_mirror_parsed *parsed, const netsnmp_mirror_attributes *found,
          uint32_t if_index, unsigned flags, unsigned weight)
{
    const struct nlattr *gateway = found->of[RTA_GATEWAY];
    const struct nlattr *via = found->of[ABI_RTA_VIA];
    size_t          via_size = netsnmp_mirror_attribute_size(via);
    netsnmp_mirror_hop *hop = add_hop(parsed);

    if (!hop)
        return;
    hop->if_index = if_index;
    if (gateway)
        set_gateway(hop, gateway + 1, netsnmp_mirror_attribute_size(gateway));
    else if (via_size > sizeof(sa_family_t))
        set_gateway(hop, (const char *) (via + 1) + sizeof(sa_family_t),
                    via_size - sizeof(sa_family_t));

    /*
     * Just what the kernel tells two hops apart by.  RTNH_F_DEAD and
     * RTNH_F_LINKDOWN change with no event, so they must stay out.
     */
    if (parsed->as.routing.route.path.family == NETSNMP_MIRROR_IPV4)
        hop->distinction = mix(weight << 8 | (flags & RTNH_F_ONLINK),
                               found->of[RTA_FLOW]);
    hop->distinction = mix(hop->distinction, found->of[ABI_RTA_ENCAP_TYPE]);
    hop->distinction = mix(hop->distinction, found->of[ABI_RTA_ENCAP]);
}

static void
parse_multipath(netsnmp_mirror_parsed *parsed, const struct nlattr *multipath)
{
    const char     *at = (const char *) (multipath + 1);
    size_t          left = netsnmp_mirror_attribute_size(multipath);

    while (left >= sizeof(struct rtnexthop)) {
        const struct rtnexthop *next = (const void *) at;
        size_t          step = RTNH_ALIGN((size_t) next->rtnh_len);
        netsnmp_mirror_attributes found;

        if (next->rtnh_len < sizeof(*next) || next->rtnh_len > left)
            return;
        netsnmp_mirror_split_bytes(next + 1, next->rtnh_len - sizeof(*next),
                                   &found);
        parse_hop(parsed, &found, (uint32_t) next->rtnh_ifindex,
                  next->rtnh_flags, next->rtnh_hops);
        if (step >= left)
            return;
        at += step;
        left -= step;
    }
}

static uint16_t
placement(const struct nlmsghdr *message, int family)
{
    if (message->nlmsg_flags & NLM_F_MULTI)
        return NETSNMP_MIRROR_DUMPED;
    if (message->nlmsg_flags & NLM_F_REPLACE)
        return NETSNMP_MIRROR_REPLACES;
    if (family == NETSNMP_MIRROR_IPV6)
        return 0;
    if (message->nlmsg_flags & NLM_F_EXCL)
        return NETSNMP_MIRROR_ALONE;
    return message->nlmsg_flags & NLM_F_APPEND ? 0 : NETSNMP_MIRROR_PREPENDS;
}

static size_t
record_size(const netsnmp_mirror_route *route)
{
    return offsetof(netsnmp_mirror_route, path) +
        NETSNMP_MIRROR_PATH_SIZE(&route->path);
}

size_t
netsnmp_mirror_parse_route(const struct nlmsghdr *message,
                           netsnmp_mirror_parsed *parsed, int all_tables)
{
    netsnmp_mirror_route *route = &parsed->as.routing.route;
    netsnmp_mirror_path *path = &route->path;
    netsnmp_mirror_attributes found;
    const struct rtmsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    size_t          size;

    /* Clones are path-MTU and redirect exceptions, which no event follows. */
    if (!header || (header->rtm_flags & RTM_F_CLONED))
        return 0;
    memset(route, 0, sizeof(*route));
    path->family = netsnmp_mirror_parse_family(header->rtm_family);
    size = NETSNMP_MIRROR_ADDRESS_SIZE(path->family);
    if (!path->family || header->rtm_dst_len > size * 8 ||
        header->rtm_src_len > size * 8)
        return 0;
    path->table = found.of[RTA_TABLE] ?
        netsnmp_mirror_attribute_u32(found.of[RTA_TABLE]) : header->rtm_table;
    /* Of IPv4's other tables only ipDefaultRouterTable shows anything, as a rule. */
    if (path->family == NETSNMP_MIRROR_IPV4 && path->table != RT_TABLE_MAIN &&
        header->rtm_dst_len != 0 && !all_tables)
        return 0;

    netsnmp_mirror_attribute_copy(found.of[RTA_DST], route->destination, size);
    route->prefix_length = header->rtm_dst_len;
    path->metric = netsnmp_mirror_attribute_u32(found.of[RTA_PRIORITY]);
    path->nexthop_id = netsnmp_mirror_attribute_u32(found.of[ABI_RTA_NH_ID]);
    path->type = header->rtm_type;
    path->protocol = header->rtm_protocol;
    if (path->family == NETSNMP_MIRROR_IPV4) {
        path->scope = header->rtm_scope;
        path->tos = header->rtm_tos;
        path->preferred_source =
            netsnmp_mirror_attribute_u32(found.of[RTA_PREFSRC]);
        path->distinction = mix(0, found.of[RTA_METRICS]);
    } else {
        path->source_length = header->rtm_src_len;
        netsnmp_mirror_attribute_copy(found.of[RTA_SRC], path->source, size);
    }
    if (route->prefix_length == 0) {
        struct rta_cacheinfo times;

        netsnmp_mirror_attribute_copy(found.of[RTA_CACHEINFO], &times,
                                      sizeof(times));
        /* Before Linux 6.9 a router's lifetime is set after its event. */
        path->expires = times.rta_expires != 0 || path->protocol == RTPROT_RA;
    }

    if (path->nexthop_id) {
        /*
         * The hops, and this type, are the object's and change with it,
         * unannounced when nexthop_compat_mode is 0.
         */
        if (path->type == RTN_BLACKHOLE)
            path->type = RTN_UNICAST;
    } else if (found.of[RTA_MULTIPATH]) {
        parse_multipath(parsed, found.of[RTA_MULTIPATH]);
    } else {
        parse_hop(parsed, &found,
                  netsnmp_mirror_attribute_u32(found.of[RTA_OIF]),
                  header->rtm_flags, 0);
    }
    parsed->event.flags |= placement(message, path->family);
    return path->nexthop_id || path->hop_count ? record_size(route) : 0;
}

static void
parse_group(netsnmp_mirror_parsed *parsed, const struct nlattr *group)
{
    const struct abi_nexthop_grp *members = (const void *) (group + 1);
    size_t          count =
        netsnmp_mirror_attribute_size(group) / sizeof(*members);
    netsnmp_mirror_hop *hop;
    size_t          i;

    for (i = 0; i < count && (hop = add_hop(parsed)) != NULL; i++)
        hop->member = members[i].id;
}

size_t
netsnmp_mirror_parse_nexthop(const struct nlmsghdr *message,
                             netsnmp_mirror_parsed *parsed)
{
    netsnmp_mirror_route *route = &parsed->as.routing.route;
    netsnmp_mirror_attributes found;

    if (!netsnmp_mirror_split_message(message, sizeof(struct abi_nhmsg),
                                      &found))
        return 0;
    memset(route, 0, sizeof(*route));
    route->path.is_nexthop = 1;
    route->path.nexthop_id = netsnmp_mirror_attribute_u32(found.of[ABI_NHA_ID]);
    route->path.type = found.of[ABI_NHA_BLACKHOLE] ? RTN_BLACKHOLE : RTN_UNICAST;
    if (found.of[ABI_NHA_GROUP]) {
        parse_group(parsed, found.of[ABI_NHA_GROUP]);
    } else {
        const struct nlattr *gateway = found.of[ABI_NHA_GATEWAY];
        netsnmp_mirror_hop *hop = add_hop(parsed);

        /* The kernel puts a blackhole on the loopback link, always 1. */
        hop->if_index = route->path.type == RTN_BLACKHOLE ? 1 :
            netsnmp_mirror_attribute_u32(found.of[ABI_NHA_OIF]);
        if (gateway)
            set_gateway(hop, gateway + 1,
                        netsnmp_mirror_attribute_size(gateway));
    }
    return route->path.nexthop_id ? record_size(route) : 0;
}
