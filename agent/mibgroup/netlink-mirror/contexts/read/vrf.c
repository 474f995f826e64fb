/* The kernel filters each dump where it can, so that a VRF costs only its own size. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/library/btree.h>

#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "netlink-mirror/base/workers.h"
#include "netlink-mirror/kernel/abi.h"
#include "netlink-mirror/kernel/attributes.h"
#include "netlink-mirror/kernel/dump.h"
#include "netlink-mirror/kernel/socket.h"
#include "vrf.h"

typedef struct reading {
    netsnmp_mirror_dump *dump;
    netsnmp_mirror_socket *sock;
    uint32_t        if_index, table;
    netsnmp_btree  *members;    /* their indexes */
} reading;

static uint32_t
table_of(const struct nlmsghdr *message)
{
    netsnmp_mirror_attributes found, info, data;

    netsnmp_mirror_split_message(message, sizeof(struct ifinfomsg), &found);
    netsnmp_mirror_split_nest(found.of[IFLA_LINKINFO], &info);
    netsnmp_mirror_split_nest(info.of[IFLA_INFO_DATA], &data);
    return netsnmp_mirror_attribute_u32(data.of[ABI_IFLA_VRF_TABLE]);
}

static int
take_link(reading *self, const struct nlmsghdr *message, const netsnmp_mirror_link *link)
{
    if (link->if_index == self->if_index && strcmp(link->kind, "vrf") == 0)
        self->table = table_of(message);
    else if (link->master != self->if_index)
        return 0;
    return netsnmp_btree_insert(self->members, &link->if_index, NULL) ? 1 : -ENOMEM;
}

static int
take_route(const reading *self, netsnmp_mirror_path *path)
{
    int             is_local = path->type == RTN_LOCAL || path->type == RTN_BROADCAST ||
        path->type == RTN_ANYCAST || path->type == RTN_MULTICAST;

    if (path->table != self->table)
        return 0;
    path->table = is_local ? RT_TABLE_LOCAL : RT_TABLE_MAIN;
    return 1;
}

/* 1 if the event is of this VRF, 0 if not, or a negative errno value. */
static int
belongs(reading *self, const struct nlmsghdr *message, netsnmp_mirror_parsed *parsed)
{
    switch (parsed->event.type) {
    case NETSNMP_MIRROR_LINK_EVENT:
        return take_link(self, message, &parsed->as.link.link);
    case NETSNMP_MIRROR_ADDRESS_EVENT:
        return netsnmp_btree_find(self->members, &parsed->as.address.if_index) != NULL;
    case NETSNMP_MIRROR_NEIGHBOUR_EVENT:
        return netsnmp_btree_find(self->members, &parsed->as.neighbour.if_index) != NULL;
    case NETSNMP_MIRROR_ROUTE_EVENT:
        return take_route(self, &parsed->as.routing.route.path);
    default:
        return 1;
    }
}

static int
take_message(const struct nlmsghdr *message, void *context)
{
    reading        *self = context;
    netsnmp_mirror_stable *stable = netsnmp_mirror_job_stable();
    netsnmp_mirror_parsed *parsed = &self->dump->scratch;
    int             rc = netsnmp_mirror_parse(message, parsed, 1) ?
        belongs(self, message, parsed) : 0;

    if (rc <= 0 || parsed->event.store != self->dump->store)
        return rc < 0 ? rc : 0;
    if (stable && !stable->renumber(stable, &parsed->event, NETSNMP_MIRROR_GIVE_UP))
        return 0;
    self->dump->hops_lost |= parsed->event.flags & NETSNMP_MIRROR_HOPS_LOST;
    return netsnmp_mirror_dump_apply(self->dump, &parsed->event);
}

static int
ask(reading *self, netsnmp_mirror_request *request)
{
    int             rc = netsnmp_mirror_socket_query(self->sock, request, take_message, self);

    self->dump->interrupted |= netsnmp_mirror_socket_interrupted(self->sock);
    return rc;
}

static int
read_links(reading *self)
{
    netsnmp_mirror_request request;
    int             rc;

    netsnmp_mirror_request_link(&request, self->if_index, 0);
    rc = ask(self, &request);
    if (rc == -ENODEV || (rc == 0 && !self->table))
        return -NETSNMP_MIRROR_PLACE_GONE;
    if (rc < 0 || self->dump->store == NETSNMP_MIRROR_ROUTES)
        return rc;
    netsnmp_mirror_request_link(&request, 0, 0);
    netsnmp_mirror_request_put(&request, IFLA_MASTER, &self->if_index, sizeof(self->if_index));
    return ask(self, &request);
}

/* Without strict checks the first dump has the addresses of every link. */
static int
read_addresses(reading *self, uint8_t family, int is_strict)
{
    netsnmp_mirror_request request;
    netsnmp_btree_cursor cursor;
    const uint32_t *member = netsnmp_btree_seek(self->members, NULL, &cursor);
    int             rc = 0;

    for (; member && rc == 0; member = is_strict ? netsnmp_btree_next(&cursor) : NULL) {
        struct ifaddrmsg *header =
            netsnmp_mirror_request_begin(&request, RTM_GETADDR, 1, sizeof(*header));

        header->ifa_family = family;
        header->ifa_index = *member;
        rc = ask(self, &request);
        if (rc == -ENODEV)
            rc = 0;
    }
    return rc;
}

static int
read_neighbours(reading *self, uint8_t family)
{
    netsnmp_mirror_request request;
    struct ndmsg   *header =
        netsnmp_mirror_request_begin(&request, RTM_GETNEIGH, 1, sizeof(*header));

    header->ndm_family = family;
    netsnmp_mirror_request_put(&request, ABI_NDA_MASTER, &self->if_index, sizeof(self->if_index));
    return ask(self, &request);
}

static int
read_routes(reading *self, uint8_t family)
{
    netsnmp_mirror_request request;
    struct rtmsg   *header =
        netsnmp_mirror_request_begin(&request, RTM_GETROUTE, 1, sizeof(*header));
    int             rc;

    header->rtm_family = family;
    netsnmp_mirror_request_put(&request, RTA_TABLE, &self->table, sizeof(self->table));
    rc = ask(self, &request);
    /* A table exists from its first route on. */
    return rc == -ENOENT ? 0 : rc;
}

static int
read_nexthops(reading *self)
{
    netsnmp_mirror_request request;
    int             rc;

    netsnmp_mirror_request_begin(&request, ABI_RTM_GETNEXTHOP, 1, sizeof(struct abi_nhmsg));
    rc = ask(self, &request);
    return rc == -EOPNOTSUPP || rc == -EINVAL ? 0 : rc;
}

static int
read_family(reading *self, uint8_t family, int is_strict)
{
    switch (self->dump->store) {
    case NETSNMP_MIRROR_ADDRESSES:
        return read_addresses(self, family, is_strict);
    case NETSNMP_MIRROR_NEIGHBOURS:
        return read_neighbours(self, family);
    case NETSNMP_MIRROR_ROUTES:
        return read_routes(self, family);
    default:
        return 0;
    }
}

int
netsnmp_mirror_read_vrf(const netsnmp_mirror_place *place, netsnmp_mirror_dump *dump,
                        netsnmp_mirror_socket *sock)
{
    reading         self = {
        .dump = dump,
        .sock = sock,
        .if_index = ((const netsnmp_mirror_vrf_place *) place)->if_index,
        .members = netsnmp_btree_create(sizeof(uint32_t), sizeof(uint32_t))
    };
    int             is_strict = netsnmp_mirror_socket_strict(sock);
    int             rc = self.members ? read_links(&self) : -ENOMEM;

    if (rc == 0 && dump->store == NETSNMP_MIRROR_ROUTES)
        rc = read_nexthops(&self);
    if (rc == 0)
        rc = read_family(&self, AF_INET, is_strict);
    if (rc == 0 && netsnmp_mirror_kernel_has_ipv6())
        rc = read_family(&self, AF_INET6, is_strict);
    netsnmp_btree_free(self.members);
    return rc;
}
