#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "attributes.h"
#include "proxies.h"
#include "../model/records.h"

int
netsnmp_mirror_take_proxy(const struct nlmsghdr *message, void *proxies)
{
    netsnmp_mirror_attributes found;
    const struct ndmsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    netsnmp_mirror_neighbour proxy, *kept;

    memset(&proxy, 0, sizeof(proxy));
    if (!header || header->ndm_family != AF_INET || header->ndm_ifindex <= 0 ||
        !(header->ndm_flags & NTF_PROXY) ||
        netsnmp_mirror_attribute_copy(found.of[NDA_DST], proxy.address, 4) != 4)
        return 0;
    proxy.if_index = (uint32_t) header->ndm_ifindex;
    netsnmp_mirror_put32(proxy.link_key, proxy.if_index);
    proxy.family = NETSNMP_MIRROR_IPV4;
    proxy.flags = header->ndm_flags;
    /* As /proc/net/arp shows one: permanent, at 00:00:00:00:00:00. */
    proxy.state = NUD_PERMANENT;
    proxy.hardware_length = 6;

    kept = netsnmp_btree_insert(proxies, &proxy, NULL);
    if (!kept)
        return -ENOMEM;
    *kept = proxy;
    return 0;
}

int
netsnmp_mirror_fetch_proxies(netsnmp_mirror_socket *sock, unsigned filter,
                             netsnmp_btree *proxies)
{
    netsnmp_mirror_request request;
    struct ndmsg   *header =
        netsnmp_mirror_request_begin(&request, RTM_GETNEIGH, 1, sizeof(*header));

    (void) filter;
    header->ndm_family = AF_INET;
    header->ndm_flags = NTF_PROXY;
    return netsnmp_mirror_socket_query(sock, &request, netsnmp_mirror_take_proxy,
                                       proxies);
}
