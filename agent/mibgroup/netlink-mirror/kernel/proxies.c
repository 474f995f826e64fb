#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "../base/workers.h"
#include "attributes.h"
#include "dump.h"
#include "proxies.h"

int
netsnmp_mirror_take_proxy(const struct nlmsghdr *message, void *proxies)
{
    netsnmp_mirror_attributes found;
    const struct ndmsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    netsnmp_mirror_neighbour proxy;

    memset(&proxy, 0, sizeof(proxy));
    if (!header || header->ndm_family != AF_INET || header->ndm_ifindex <= 0 ||
        !(header->ndm_flags & NTF_PROXY) ||
        netsnmp_mirror_attribute_copy(found.of[NDA_DST], proxy.address, 4) != 4)
        return 0;
    proxy.if_index = netsnmp_mirror_job_if_index(header->ndm_ifindex);
    if (!proxy.if_index)
        return 0;
    netsnmp_mirror_put32(proxy.link_key, proxy.if_index);
    proxy.family = NETSNMP_MIRROR_IPV4;
    proxy.flags = header->ndm_flags;
    /* As /proc/net/arp shows one: permanent, at 00:00:00:00:00:00. */
    proxy.state = NUD_PERMANENT;
    proxy.hardware_length = 6;
    return netsnmp_btree_put(proxies, &proxy) ? 0 : -ENOMEM;
}

static int
read_proxies(const netsnmp_mirror_reader *reader, void **proxies)
{
    netsnmp_mirror_request request;
    struct ndmsg   *header =
        netsnmp_mirror_request_begin(&request, RTM_GETNEIGH, 1, sizeof(*header));

    (void) reader;
    header->ndm_family = AF_INET;
    header->ndm_flags = NTF_PROXY;
    *proxies = netsnmp_btree_create(sizeof(netsnmp_mirror_neighbour),
                                    offsetof(netsnmp_mirror_neighbour, flags));
    return *proxies ?
        netsnmp_mirror_ask(NETLINK_ROUTE, &request, netsnmp_mirror_take_proxy, *proxies) : -ENOMEM;
}

const netsnmp_mirror_reader netsnmp_mirror_proxies =
    { "proxy neighbours", read_proxies, netsnmp_mirror_free_tree, 0 };
