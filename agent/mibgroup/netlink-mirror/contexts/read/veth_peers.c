#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <sys/socket.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>

#include "netlink-mirror/base/workers.h"
#include "netlink-mirror/kernel/abi.h"
#include "netlink-mirror/kernel/attributes.h"
#include "netlink-mirror/kernel/dump.h"
#include "netlink-mirror/kernel/socket.h"
#include "veth_peers.h"

static int
take_link(const struct nlmsghdr *message, void *peers)
{
    netsnmp_mirror_attributes found, info;
    const struct ifinfomsg *header =
        netsnmp_mirror_split_message(message, sizeof(*header), &found);
    netsnmp_mirror_veth_peer *peer;
    char            kind[8];

    if (!header || !netsnmp_mirror_attribute_u32(found.of[IFLA_LINK]))
        return 0;
    netsnmp_mirror_split_nest(found.of[IFLA_LINKINFO], &info);
    netsnmp_mirror_attribute_text(info.of[IFLA_INFO_KIND], kind, sizeof(kind));
    if (strcmp(kind, "veth") != 0)
        return 0;
    peer = netsnmp_mirror_array_add(peers, sizeof(*peer));
    if (!peer)
        return -ENOMEM;
    peer->if_index = netsnmp_mirror_job_if_index(header->ifi_index);
    peer->peer_index = netsnmp_mirror_attribute_u32(found.of[IFLA_LINK]);
    peer->nsid = !found.of[ABI_IFLA_LINK_NETNSID] ? -1 :
        (int32_t) netsnmp_mirror_attribute_u32(found.of[ABI_IFLA_LINK_NETNSID]);
    if (!found.of[ABI_IFLA_LINK_NETNSID])
        peer->peer_index = netsnmp_mirror_job_if_index(peer->peer_index);
    return 0;
}

static int
dump_veths(netsnmp_mirror_array *peers)
{
    netsnmp_mirror_request request;
    struct nlmsghdr *message = (struct nlmsghdr *) &request;
    struct nlattr  *filter;

    netsnmp_mirror_request_link(&request, 0, 0);
    filter = mnl_attr_nest_start(message, IFLA_LINKINFO);
    mnl_attr_put_strz(message, IFLA_INFO_KIND, "veth");
    mnl_attr_nest_end(message, filter);
    return netsnmp_mirror_ask(NETLINK_ROUTE, &request, take_link, peers);
}

static int
by_nsid(const void *one, const void *other)
{
    int32_t         first = ((const netsnmp_mirror_namespace *) one)->nsid;
    int32_t         second = ((const netsnmp_mirror_namespace *) other)->nsid;

    return (first > second) - (first < second);
}

static void
find_namespaces(netsnmp_mirror_array *peers, netsnmp_mirror_array *namespaces)
{
    netsnmp_mirror_veth_peer *peer = peers->records;
    netsnmp_mirror_namespace key;
    size_t          i;

    netsnmp_mirror_array_sort(namespaces, sizeof(key), by_nsid);
    for (i = 0; namespaces->count && i < peers->count; i++, peer++) {
        const netsnmp_mirror_namespace *found;

        key.nsid = peer->nsid;
        found = peer->nsid < 0 ? NULL :
            bsearch(&key, namespaces->records, namespaces->count, sizeof(key), by_nsid);
        peer->inode = found ? found->inode : 0;
    }
}

static int
read_peers(const netsnmp_mirror_reader *reader, void **contents)
{
    netsnmp_mirror_opener *opener = ((const netsnmp_mirror_veth_reader *) reader)->opener;
    netsnmp_mirror_array *peers = *contents = calloc(1, sizeof(*peers)), namespaces = { 0 };
    /* First, since it is what makes the kernel give the namespaces their ids. */
    int             rc = peers ? dump_veths(peers) : -ENOMEM;

    if (rc == 0 && opener)
        rc = netsnmp_mirror_opener_list(opener, reader->variant, &namespaces);
    if (rc == 0) {
        find_namespaces(peers, &namespaces);
        netsnmp_mirror_array_sort(peers, sizeof(netsnmp_mirror_veth_peer),
                                  netsnmp_mirror_by_number);
    }
    free(namespaces.records);
    return rc;
}

void
netsnmp_mirror_veth_reader_open(netsnmp_mirror_veth_reader *self, netsnmp_mirror_opener *opener,
                                unsigned flags)
{
    self->reader = (netsnmp_mirror_reader) {
        "the peers of veths", read_peers, netsnmp_mirror_free_array,
        flags | NETSNMP_MIRROR_WITH_NSIDS
    };
    self->opener = opener;
}
