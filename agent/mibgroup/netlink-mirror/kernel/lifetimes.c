#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "abi.h"
#include "attributes.h"
#include "lifetimes.h"
#include "records.h"

/* Missing from headers before Linux 4.20. */
#define ABI_NETLINK_GET_STRICT_CHK 12

int
netsnmp_mirror_take_lifetime(const struct nlmsghdr *message, void *lifetimes)
{
    netsnmp_mirror_attributes found;
    const struct rtmsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    netsnmp_mirror_lifetime lifetime, *kept;
    struct rta_cacheinfo times;

    if (!header || header->rtm_family != AF_INET6 || header->rtm_dst_len != 0 ||
        netsnmp_mirror_attribute_copy(found.of[RTA_GATEWAY], lifetime.gateway,
                                      16) != 16)
        return 0;
    netsnmp_mirror_put32(lifetime.link_key,
                         netsnmp_mirror_attribute_u32(found.of[RTA_OIF]));
    netsnmp_mirror_put32(lifetime.table_key,
                         netsnmp_mirror_attribute_u32(found.of[RTA_TABLE]));
    netsnmp_mirror_put32(lifetime.metric_key,
                         netsnmp_mirror_attribute_u32(found.of[RTA_PRIORITY]));
    netsnmp_mirror_attribute_copy(found.of[RTA_CACHEINFO], &times, sizeof(times));
    lifetime.expires = times.rta_expires != 0;
    /* It is negative from the expiry until the garbage collector comes. */
    lifetime.deadline = times.rta_expires <= 0 ? 0 : netsnmp_mirror_now() +
        NETSNMP_MIRROR_MS(times.rta_expires) / sysconf(_SC_CLK_TCK) * 1000;

    kept = netsnmp_btree_insert(lifetimes, &lifetime, NULL);
    if (!kept)
        return -ENOMEM;
    *kept = lifetime;
    return 0;
}

int
netsnmp_mirror_fetch_lifetimes(netsnmp_mirror_socket *sock, unsigned protocol,
                               netsnmp_btree *lifetimes)
{
    static const int on = 1;
    netsnmp_mirror_request request;
    struct rtmsg   *header =
        netsnmp_mirror_request_begin(&request, RTM_GETROUTE, 1, sizeof(*header));

    header->rtm_family = AF_INET6;
    header->rtm_protocol = (uint8_t) protocol;
    /* An older kernel refuses this, ignores the filter and sends them all. */
    setsockopt(netsnmp_mirror_socket_fd(sock), ABI_SOL_NETLINK,
               ABI_NETLINK_GET_STRICT_CHK, &on, sizeof(on));
    return netsnmp_mirror_socket_query(sock, &request,
                                       netsnmp_mirror_take_lifetime, lifetimes);
}
