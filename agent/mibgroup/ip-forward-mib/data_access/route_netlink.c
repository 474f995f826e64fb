/*
 * The kernel takes whatever a deletion leaves unsaid as a wildcard, and a row
 * says too little: it has no TOS, scope or source. So the row's route is looked
 * up, and the kernel's own description of it is sent back.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/route.h>

#include <errno.h>
#include <linux/rtnetlink.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"
#include "util_funcs/rtnl_request.h"
#include "route_netlink.h"

/* RTA_VIA and RTA_NH_ID, which older headers lack. */
#define FOREIGN_GATEWAY 18
#define NEXTHOP_ID 30

typedef struct {
    struct nlmsghdr header;
    struct rtmsg    route;
    char            attributes[4 * RTA_SPACE(sizeof(uint32_t))];
} route_request;

typedef struct {
    uint32_t        if_index;
    uint32_t        gateway;
} route_hop;

typedef struct {
    const netsnmp_route_entry *entry;
    int             delete_it;
    int             error;
    /* The TOS of the last route with this prefix and metric, by its scope. */
    short           passed_tos[RT_SCOPE_NOWHERE + 1];
} route_search;

static uint32_t
word_at(const void *bytes)
{
    uint32_t        word = 0;

    if (bytes)
        memcpy(&word, bytes, sizeof(word));
    return word;
}

static void    *
attribute(struct nlmsghdr *message, int type)
{
    return netsnmp_rtnl_attribute(message, sizeof(struct rtmsg), type,
                                  sizeof(uint32_t));
}

static void
start_request(route_request *request, int type, uint32_t if_index)
{
    memset(request, 0, sizeof(*request));
    request->header.nlmsg_len = NLMSG_LENGTH(sizeof(request->route));
    request->header.nlmsg_type = type;
    request->route.rtm_family = AF_INET;
    request->route.rtm_table = RT_TABLE_MAIN;
    if (if_index)
        netsnmp_rtnl_append(&request->header, RTA_OIF, &if_index, sizeof(if_index));
}

static int
report(const char *verb, int error)
{
    if (error)
        snmp_log(LOG_ERR, "cannot %s a route: %s\n", verb, strerror(error));
    return error ? -1 : 0;
}

static int
send_new_route(int type, int flags, const netsnmp_route_entry *entry)
{
    int             remote = word_at(entry->rt_nexthop) != 0;
    route_request   request;

    if (entry->rt_type !=
        (remote ? INETCIDRROUTETYPE_REMOTE : INETCIDRROUTETYPE_LOCAL))
        return EINVAL;
    start_request(&request, type, entry->if_index);
    request.header.nlmsg_flags = flags;
    request.route.rtm_dst_len = entry->rt_pfx_len;
    request.route.rtm_protocol = RTPROT_BOOT;
    request.route.rtm_scope = remote ? RT_SCOPE_UNIVERSE : RT_SCOPE_LINK;
    request.route.rtm_type = RTN_UNICAST;
    netsnmp_rtnl_append(&request.header, RTA_DST, entry->rt_dest, 4);
    netsnmp_rtnl_append(&request.header, RTA_PRIORITY, &entry->rt_metric1, 4);
    if (remote)
        netsnmp_rtnl_append(&request.header, RTA_GATEWAY, entry->rt_nexthop, 4);
    return netsnmp_rtnl_change(&request.header);
}

int
netsnmp_netlink_route_create(netsnmp_route_entry *entry)
{
    if (entry->rt_metric1 == -1)
        entry->rt_metric1 = 0;
    return report("add", send_new_route(RTM_NEWROUTE, NLM_F_CREATE, entry));
}

/* A new route stands before its equals, so it is the first to match. */
int
netsnmp_netlink_route_undo_create(const netsnmp_route_entry *entry)
{
    int             error = send_new_route(RTM_DELROUTE, 0, entry);

    return report("take back", error == ESRCH ? 0 : error);
}

static int
has_prefix(struct nlmsghdr *message, const netsnmp_route_entry *entry)
{
    const struct rtmsg *route = NLMSG_DATA(message);

    return route->rtm_table == RT_TABLE_MAIN && !(route->rtm_flags & RTM_F_CLONED) &&
        route->rtm_dst_len == entry->rt_pfx_len &&
        word_at(attribute(message, RTA_DST)) == word_at(entry->rt_dest);
}

/* The one that a row shows. */
static route_hop
first_hop(struct nlmsghdr *message)
{
    struct rtnexthop *first = netsnmp_rtnl_attribute(message, sizeof(struct rtmsg),
                                                     RTA_MULTIPATH, sizeof(*first));
    route_hop       hop;

    hop.if_index = word_at(attribute(message, RTA_OIF));
    hop.gateway = word_at(attribute(message, RTA_GATEWAY));
    if (first) {
        struct rtattr  *detail = RTNH_DATA(first);

        hop.if_index = first->rtnh_ifindex;
        if (first->rtnh_len > sizeof(*first) && detail->rta_type == RTA_GATEWAY)
            hop.gateway = word_at(RTA_DATA(detail));
    }
    return hop;
}

static int
send_back(struct nlmsghdr *message)
{
    struct rtmsg   *route = NLMSG_DATA(message);
    struct rtattr  *detail = RTM_RTA(route);
    int             left = (int) RTM_PAYLOAD(message);

    /* A route on a nexthop object is dumped with its hop, but refused with it. */
    if (attribute(message, NEXTHOP_ID)) {
        route->rtm_type = RTN_UNSPEC;
        for (; RTA_OK(detail, left); detail = RTA_NEXT(detail, left))
            if (detail->rta_type != RTA_DST && detail->rta_type != RTA_PRIORITY &&
                detail->rta_type != NEXTHOP_ID)
                detail->rta_type = RTA_UNSPEC;
    }
    message->nlmsg_type = RTM_DELROUTE;
    message->nlmsg_flags = 0;
    return netsnmp_rtnl_change(message);
}

static int
visit_first(struct nlmsghdr *message, void *context)
{
    netsnmp_route_entry *entry = context;
    route_hop       hop = first_hop(message);

    if (!has_prefix(message, entry) || hop.gateway != word_at(entry->rt_nexthop) ||
        (!hop.gateway && hop.if_index != entry->if_index))
        return 0;
    entry->if_index = hop.if_index;
    entry->rt_metric1 = (int32_t) word_at(attribute(message, RTA_PRIORITY));
    return 1;
}

void
netsnmp_netlink_route_choose_first(netsnmp_route_entry *entry)
{
    route_request   request;

    if (entry->rt_dest_len != 4)
        return;
    start_request(&request, RTM_GETROUTE,
                  word_at(entry->rt_nexthop) ? 0 : entry->if_index);
    netsnmp_rtnl_dump(&request.header, visit_first, entry);
}

static int
visit_route(struct nlmsghdr *message, void *context)
{
    route_search   *search = context;
    const netsnmp_route_entry *entry = search->entry;
    const struct rtmsg *route = NLMSG_DATA(message);
    route_hop       hop = first_hop(message);
    int             behind_another;

    if (!has_prefix(message, entry) ||
        word_at(attribute(message, RTA_PRIORITY)) != (uint32_t) entry->rt_metric1)
        return 0;
    if (hop.gateway != word_at(entry->rt_nexthop) || hop.if_index != entry->if_index) {
        search->passed_tos[route->rtm_scope] = route->rtm_tos;
        return 0;
    }
    /* "No gateway" cannot be said, so the earlier route might be the one to go. */
    behind_another = !hop.gateway &&
        search->passed_tos[route->rtm_scope] == route->rtm_tos;
    if (behind_another || attribute(message, RTA_MULTIPATH) ||
        attribute(message, FOREIGN_GATEWAY))
        search->error = ENOTUNIQ;
    else
        search->error = search->delete_it ? send_back(message) : 0;
    return 1;
}

static int
find_route(const netsnmp_route_entry *entry, int delete_it)
{
    route_search    search;
    route_request   request;
    int             error;

    search.entry = entry;
    search.delete_it = delete_it;
    search.error = ESRCH;
    memset(search.passed_tos, -1, sizeof(search.passed_tos));
    start_request(&request, RTM_GETROUTE, entry->if_index);
    error = netsnmp_rtnl_dump(&request.header, visit_route, &search);
    return error ? error : search.error;
}

int
netsnmp_netlink_route_can_delete(const netsnmp_route_entry *entry)
{
    return entry->rt_dest_len == 4 &&
        !report("delete", netsnmp_rtnl_may_change() ? find_route(entry, 0) : EPERM);
}

int
netsnmp_netlink_route_delete(const netsnmp_route_entry *entry)
{
    int             error = find_route(entry, 1);

    return report("delete", error == ESRCH ? 0 : error);
}
