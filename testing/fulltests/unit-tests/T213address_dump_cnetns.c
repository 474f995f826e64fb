/* HEADER One address dump for each load */

#include "../support/netns_test.h"
#include "ip-mib/ipAddressTable/ipAddressTable_constants.h"

#include <arpa/inet.h>

#define EACH 20

static netsnmp_ipaddress_entry *
find(netsnmp_container *addresses, int family, const char *text)
{
    netsnmp_ipaddress_entry key;

    memset(&key, 0, sizeof(key));
    key.ia_address_len = family == AF_INET ? 4 : 16;
    inet_pton(family, text, key.ia_address);
    return CONTAINER_FIND(addresses->next, &key);
}

int
main(void)
{
    netsnmp_container *addresses;
    const netsnmp_ipaddress_entry *entry;
    int             i;

    ip("link add name a index 10 type veth peer name b index 11");
    ip("address add 192.0.2.1/24 broadcast 192.0.2.255 dev a");
    ip("address add 2001:db8::1/64 dev a valid_lft 9000 preferred_lft 5000");
    for (i = 1; i <= EACH; i++) {
        ip("address add 10.0.%d.1/24 dev b", i);
        ip("address add 2001:db8:%d::1/64 dev b", i);
    }
    apply();
    start_loaders("");

    addresses = netsnmp_access_ipaddress_container_load(NULL,
                            NETSNMP_ACCESS_IPADDRESS_LOAD_ADDL_IDX_BY_ADDR);
    OKF(socket_calls <= 3, ("%d sockets for the load", socket_calls));

    entry = find(addresses, AF_INET, "10.0.7.1");
    OK(entry && entry->if_index == 11 && entry->ia_prefix_len == 24,
       "an IPv4 address");
#ifdef NETSNMP_ENABLE_IPV6
    entry = find(addresses, AF_INET, "192.0.2.255");
    OK(entry && entry->ia_type == IPADDRESSTYPE_BROADCAST,
       "a broadcast address");
    entry = find(addresses, AF_INET6, "2001:db8::1");
    OK(entry && entry->if_index == 10 &&
       entry->ia_valid_lifetime > 8000 && entry->ia_valid_lifetime <= 9000 &&
       entry->ia_prefered_lifetime > 4000 &&
       entry->ia_prefered_lifetime <= 5000, "an IPv6 address's lifetimes");
#endif

    netsnmp_access_ipaddress_container_free(addresses, 0);
    PLAN(__test_counter);
    return 0;
}
