#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "../base/workers.h"
#include "attributes.h"
#include "lifetimes.h"
#include "parse.h"

int
netsnmp_mirror_take_lifetime(const struct nlmsghdr *message, void *lifetimes)
{
    netsnmp_mirror_attributes found;
    const struct rtmsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    netsnmp_mirror_parsed parsed;
    const netsnmp_mirror_path *path = &parsed.as.routing.route.path;
    netsnmp_mirror_lifetime lifetime;
    struct rta_cacheinfo times;
    unsigned        i;

    parsed.event.flags = 0;
    if (!header || header->rtm_family != AF_INET6 || header->rtm_dst_len != 0 ||
        !netsnmp_mirror_parse_route(message, &parsed, 0))
        return 0;
    memset(&lifetime, 0, sizeof(lifetime));
    /* A VRF holds its table as the main one; the link tells its routers from others. */
    netsnmp_mirror_put32(lifetime.table_key, netsnmp_mirror_is_part(netsnmp_mirror_job_place()) ?
                         RT_TABLE_MAIN : path->table);
    netsnmp_mirror_put32(lifetime.metric_key, path->metric);
    netsnmp_mirror_attribute_copy(found.of[RTA_CACHEINFO], &times, sizeof(times));
    lifetime.expires = times.rta_expires != 0;
    lifetime.multipath = path->hop_count > 1;
    /* It is negative from the expiry until the garbage collector comes. */
    lifetime.deadline = times.rta_expires <= 0 ? 0 : netsnmp_mirror_now() +
        NETSNMP_MIRROR_MS(times.rta_expires) / sysconf(_SC_CLK_TCK) * 1000;

    /* A route on a nexthop object stands for all its hops, as link 0. */
    for (i = 0; i == 0 || i < path->hop_count; i++) {
        if (path->hop_count) {
            memcpy(lifetime.gateway, parsed.as.routing.hops[i].gateway,
                   sizeof(lifetime.gateway));
            netsnmp_mirror_put32(lifetime.link_key,
                                 netsnmp_mirror_job_if_index(parsed.as.routing.hops[i].if_index));
        }
        if (!netsnmp_btree_put(lifetimes, &lifetime))
            return -ENOMEM;
    }
    return 0;
}

int
netsnmp_mirror_read_lifetimes(const netsnmp_mirror_reader *reader, void **lifetimes)
{
    netsnmp_mirror_request request;
    netsnmp_mirror_socket *sock = NULL;
    struct rtmsg   *header =
        netsnmp_mirror_request_begin(&request, RTM_GETROUTE, 1, sizeof(*header));
    int             rc;

    header->rtm_family = AF_INET6;
    header->rtm_protocol = (uint8_t) reader->variant;
    *lifetimes = netsnmp_btree_create(sizeof(netsnmp_mirror_lifetime),
                                      offsetof(netsnmp_mirror_lifetime, expires));
    rc = *lifetimes ? netsnmp_mirror_socket_open(&sock, NETLINK_ROUTE) : -ENOMEM;
    if (rc < 0)
        return rc;
    /* An older kernel refuses this, ignores the filter and sends them all. */
    netsnmp_mirror_socket_strict(sock);
    rc = netsnmp_mirror_socket_query(sock, &request, netsnmp_mirror_take_lifetime, *lifetimes);
    netsnmp_mirror_socket_close(sock);
    return rc;
}
