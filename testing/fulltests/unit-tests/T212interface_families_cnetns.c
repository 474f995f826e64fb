/* HEADER Interfaces know which address families they have */

#include "../support/netns_test.h"

#define PAIRS 50
#define IPV4 NETSNMP_INTERFACE_FLAGS_HAS_IPV4
#ifdef NETSNMP_ENABLE_IPV6
#define IPV6 NETSNMP_INTERFACE_FLAGS_HAS_IPV6
#else
#define IPV6 0
#endif

static void
expect(netsnmp_container *links, oid if_index, u_int families, const char *why)
{
    const netsnmp_interface_entry *entry =
        netsnmp_access_interface_entry_get_by_index(links, if_index);

    OK(entry && (entry->ns_flags & (IPV4 | IPV6)) == families, why);
}

int
main(void)
{
    netsnmp_container *links;
    int             i;

    for (i = 0; i < PAIRS; i++) {
        ip("link add a%d index %d type veth peer name b%d index %d",
           i, 100 + i, i, 200 + i);
        ip("address add 10.0.%d.1/24 dev a%d", i, i);
    }
    ip("address add 2001:db8:1::1/64 dev a1");
    ip("address add 2001:db8:2::1/64 dev b2");
    ip("address add 10.1.0.1/24 dev b3 label b3:1");
    apply();
    start_loaders("");

    links = netsnmp_access_interface_container_load(NULL, 0);
    OKF(socket_calls < 10, ("%d sockets for the load", socket_calls));
    expect(links, 100, IPV4, "IPv4 only");
    expect(links, 101, IPV4 | IPV6, "both families");
    expect(links, 200, 0, "no address");
    expect(links, 202, IPV6, "IPv6 only");
    expect(links, 203, 0, "an alias does not count");
    netsnmp_access_interface_container_free(links, 0);

    links = netsnmp_access_interface_container_load(NULL,
                                    NETSNMP_ACCESS_INTERFACE_LOAD_IP4_ONLY);
    OK(CONTAINER_SIZE(links) == PAIRS, "a load can be limited to IPv4");
    netsnmp_access_interface_container_free(links, 0);

    PLAN(__test_counter);
    return 0;
}
