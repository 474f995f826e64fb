/*
 * The kernel takes whatever a deletion leaves unsaid as a wildcard, and a row
 * says too little: it has no TOS, scope or source. So the row's route is looked
 * up first, and then named in full.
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
    char            attributes[5 * RTA_SPACE(sizeof(uint32_t))];
} route_request;

typedef struct {
    const netsnmp_route_entry *entry;
    netsnmp_route_visitor *visit;
    void           *context;
} route_filter;

typedef struct {
    const netsnmp_route_entry *entry;
    int             delete_it;
    int             error;
    /* The TOS of the last route with this prefix and metric, by its scope. */
    short           passed_tos[RT_SCOPE_NOWHERE + 1];
} route_search;

netsnmp_route_source netsnmp_netlink_route_source;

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
filter_route(struct nlmsghdr *message, void *context)
{
    const route_filter *filter = context;
    const struct rtmsg *header = NLMSG_DATA(message);
    struct rtnexthop *first;
    netsnmp_kernel_route route;

    if (header->rtm_table != RT_TABLE_MAIN || (header->rtm_flags & RTM_F_CLONED) ||
        header->rtm_dst_len != filter->entry->rt_pfx_len ||
        word_at(attribute(message, RTA_DST)) != word_at(filter->entry->rt_dest))
        return 0;
    first = netsnmp_rtnl_attribute(message, sizeof(*header), RTA_MULTIPATH, sizeof(*first));
    route.metric = word_at(attribute(message, RTA_PRIORITY));
    route.if_index = word_at(attribute(message, RTA_OIF));
    route.gateway = word_at(attribute(message, RTA_GATEWAY));
    route.source = word_at(attribute(message, RTA_PREFSRC));
    route.nexthop_id = word_at(attribute(message, NEXTHOP_ID));
    route.tos = header->rtm_tos;
    route.scope = header->rtm_scope;
    route.type = header->rtm_type;
    route.protocol = header->rtm_protocol;
    route.outgrows_row = first || attribute(message, FOREIGN_GATEWAY);
    if (first) {
        struct rtattr  *detail = RTNH_DATA(first);

        route.if_index = first->rtnh_ifindex;
        if (first->rtnh_len > sizeof(*first) && detail->rta_type == RTA_GATEWAY)
            route.gateway = word_at(RTA_DATA(detail));
    }
    return filter->visit(&route, filter->context);
}

/* Unless if_index is 0, the routes that do not use that link may be left out. */
static int
visit_prefix(const netsnmp_route_entry *entry, uint32_t if_index,
             netsnmp_route_visitor *visit, void *context)
{
    const netsnmp_route_source *source = &netsnmp_netlink_route_source;
    route_request   request;
    route_filter    filter;

    if (source->list && source->list(source->context, entry, visit, context))
        return 0;
    filter.entry = entry;
    filter.visit = visit;
    filter.context = context;
    start_request(&request, RTM_GETROUTE, if_index);
    return netsnmp_rtnl_dump(&request.header, filter_route, &filter);
}

static int
send_deletion(const netsnmp_route_entry *entry, const netsnmp_kernel_route *route)
{
    route_request   request;

    /* A route on a nexthop object is listed with its hop and type, but refused with them. */
    start_request(&request, RTM_DELROUTE, route->nexthop_id ? 0 : route->if_index);
    request.route.rtm_dst_len = entry->rt_pfx_len;
    request.route.rtm_tos = route->tos;
    request.route.rtm_scope = route->scope;
    request.route.rtm_protocol = route->protocol;
    request.route.rtm_type = route->nexthop_id ? RTN_UNSPEC : route->type;
    netsnmp_rtnl_append(&request.header, RTA_DST, entry->rt_dest, 4);
    netsnmp_rtnl_append(&request.header, RTA_PRIORITY, &route->metric, 4);
    netsnmp_rtnl_append(&request.header, RTA_PREFSRC, &route->source, 4);
    if (route->nexthop_id)
        netsnmp_rtnl_append(&request.header, NEXTHOP_ID, &route->nexthop_id, 4);
    else if (route->gateway)
        netsnmp_rtnl_append(&request.header, RTA_GATEWAY, &route->gateway, 4);
    return netsnmp_rtnl_change(&request.header);
}

static int
visit_first(const netsnmp_kernel_route *route, void *context)
{
    netsnmp_route_entry *entry = context;

    if (route->gateway != word_at(entry->rt_nexthop) ||
        (!route->gateway && route->if_index != entry->if_index))
        return 0;
    entry->if_index = route->if_index;
    entry->rt_metric1 = (int32_t) route->metric;
    return 1;
}

void
netsnmp_netlink_route_choose_first(netsnmp_route_entry *entry)
{
    if (entry->rt_dest_len == 4)
        visit_prefix(entry, word_at(entry->rt_nexthop) ? 0 : entry->if_index,
                     visit_first, entry);
}

static int
visit_route(const netsnmp_kernel_route *route, void *context)
{
    route_search   *search = context;
    const netsnmp_route_entry *entry = search->entry;

    if (route->metric != (uint32_t) entry->rt_metric1)
        return 0;
    if (route->gateway != word_at(entry->rt_nexthop) || route->if_index != entry->if_index) {
        if (!entry->if_index || route->if_index == entry->if_index)
            search->passed_tos[route->scope] = route->tos;
        return 0;
    }
    /* "No gateway" cannot be said, so an earlier route might be the one to go. */
    if (route->outgrows_row ||
        (!route->gateway && search->passed_tos[route->scope] == route->tos))
        search->error = ENOTUNIQ;
    else
        search->error = search->delete_it ? send_deletion(entry, route) : 0;
    return 1;
}

static int
find_route(const netsnmp_route_entry *entry, int delete_it)
{
    route_search    search;
    int             error;

    search.entry = entry;
    search.delete_it = delete_it;
    search.error = ESRCH;
    memset(search.passed_tos, -1, sizeof(search.passed_tos));
    error = visit_prefix(entry, entry->if_index, visit_route, &search);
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
