#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/ipaddress.h>

#include <errno.h>
#include <net/if.h>
#include <linux/rtnetlink.h>

#include "util_funcs/rtnl_request.h"
#include "ipaddress_netlink.h"

typedef struct {
    struct nlmsghdr header;
    struct ifaddrmsg address;
    char            attributes[RTA_SPACE(sizeof(struct in6_addr))];
} address_request;

typedef struct {
    const netsnmp_ipaddress_entry *entry;
    int             on_interface;
    int             matches;    /* IPv4 allows one for each prefix length */
    int             prefix_length;
    int             is_primary; /* IPv4 only, as are the next two */
    in_addr_t       subnet;
    int             has_secondaries;
} address_search;

static void
start_request(address_request *request, int type,
              const netsnmp_ipaddress_entry *entry)
{
    memset(request, 0, sizeof(*request));
    request->header.nlmsg_len = NLMSG_LENGTH(sizeof(request->address));
    request->header.nlmsg_type = type;
    request->address.ifa_family = entry->ia_address_len == 4 ? AF_INET : AF_INET6;
    request->address.ifa_index = entry->if_index;
}

static in_addr_t
subnet_of(const in_addr_t *address, int prefix_length)
{
    return prefix_length ? ntohl(*address) >> (32 - prefix_length) : 0;
}

/* The kernel lists an interface's primaries before its secondaries. */
static int
note_address(struct nlmsghdr *message, void *context)
{
    address_search *search = context;
    const struct ifaddrmsg *found = NLMSG_DATA(message);
    size_t          size = search->entry->ia_address_len;
    const void     *peer =
        netsnmp_rtnl_attribute(message, sizeof(*found), IFA_ADDRESS, size);
    const void     *local =
        netsnmp_rtnl_attribute(message, sizeof(*found), IFA_LOCAL, size);
    int             secondary = found->ifa_flags & IFA_F_SECONDARY;

    if (found->ifa_index != search->entry->if_index || (!local && !peer))
        return 0;
    search->on_interface++;
    if (!memcmp(local ? local : peer, search->entry->ia_address, size)) {
        search->matches++;
        search->prefix_length = found->ifa_prefixlen;
        search->is_primary = found->ifa_family == AF_INET && peer && !secondary;
        if (search->is_primary)
            search->subnet = subnet_of(peer, found->ifa_prefixlen);
    } else if (search->is_primary && secondary && peer &&
               found->ifa_prefixlen == search->prefix_length &&
               subnet_of(peer, found->ifa_prefixlen) == search->subnet) {
        search->has_secondaries = 1;
    }
    return 0;
}

static int
find_address(const netsnmp_ipaddress_entry *entry, address_search *search)
{
    address_request request;

    memset(search, 0, sizeof(*search));
    search->entry = entry;
    start_request(&request, RTM_GETADDR, entry);
    return netsnmp_rtnl_dump(&request.header, note_address, search);
}

static int
promotes_secondaries(const char *interface)
{
    char            path[64 + IF_NAMESIZE];
    FILE           *file;
    int             first;

    snprintf(path, sizeof(path),
             "/proc/sys/net/ipv4/conf/%s/promote_secondaries", interface);
    if (!(file = fopen(path, "r")))
        return 0;
    first = fgetc(file);
    fclose(file);
    return first != EOF && first != '0';
}

int
netsnmp_netlink_ipaddress_is_new(const netsnmp_ipaddress_entry *entry)
{
    address_search  search;

    return find_address(entry, &search) == 0 && search.matches == 0;
}

int
netsnmp_netlink_ipaddress_can_delete(const netsnmp_ipaddress_entry *entry)
{
    address_search  search;
    char            name[IF_NAMESIZE];

    if (!netsnmp_rtnl_may_change() || find_address(entry, &search) != 0 ||
        search.matches != 1)
        return 0;
    return !search.has_secondaries || promotes_secondaries("all") ||
        (if_indextoname(entry->if_index, name) && promotes_secondaries(name));
}

/* Clears the index once a route may lead through that interface. */
static int
note_route(struct nlmsghdr *message, void *context)
{
    uint32_t       *if_index = context;
    const uint32_t *through =
        netsnmp_rtnl_attribute(message, sizeof(struct rtmsg), RTA_OIF, sizeof(*through));

    if (through ? *through == *if_index :
        netsnmp_rtnl_attribute(message, sizeof(struct rtmsg), RTA_MULTIPATH, 0) != NULL)
        *if_index = 0;
    return *if_index == 0;
}

int
netsnmp_netlink_ipaddress_would_own_routes(const netsnmp_ipaddress_entry *entry)
{
    uint32_t        if_index = entry->if_index;
    address_search  search;
    struct {
        struct nlmsghdr header;
        struct rtmsg    route;
        char            attributes[RTA_SPACE(sizeof(uint32_t))];
    } request;

    if (entry->ia_address_len != 4 || find_address(entry, &search) != 0 || search.on_interface)
        return 0;
    memset(&request, 0, sizeof(request));
    request.header.nlmsg_len = NLMSG_LENGTH(sizeof(request.route));
    request.header.nlmsg_type = RTM_GETROUTE;
    request.route.rtm_family = AF_INET;
    netsnmp_rtnl_append(&request.header, RTA_OIF, &if_index, sizeof(if_index));
    return netsnmp_rtnl_dump(&request.header, note_route, &if_index) == 0 && if_index == 0 &&
        netsnmp_rtnl_may_change();
}

int
netsnmp_netlink_ipaddress_delete(const netsnmp_ipaddress_entry *entry)
{
    address_search  search;
    address_request request;
    int             error = find_address(entry, &search);

    if (!error && search.matches) {
        start_request(&request, RTM_DELADDR, entry);
        request.address.ifa_prefixlen = search.prefix_length;
        netsnmp_rtnl_append(&request.header, IFA_LOCAL, entry->ia_address,
                            entry->ia_address_len);
        error = netsnmp_rtnl_change(&request.header);
    }
    if (error)
        snmp_log(LOG_ERR, "cannot delete an address: %s\n", strerror(error));
    return error ? -1 : 0;
}
