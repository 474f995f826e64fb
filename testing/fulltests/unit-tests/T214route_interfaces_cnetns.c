/* HEADER No system call for each route */

#include "../support/netns_table.h"
#include <net-snmp/data_access/route.h>

#define ROUTES 200

static void
count_by_link(void *data, void *context)
{
    const netsnmp_route_entry *route = data;
    int            *counts = context;

    counts[route->if_index < 12 ? route->if_index : 1]++;
}

int
main(void)
{
    netsnmp_container *routes;
    int             counts[12] = { 0 }, i;

    ip("link add name a index 10 up type veth peer name b index 11");
    ip("link set dev b up");
    for (i = 0; i < ROUTES; i++) {
        ip("route add 10.1.%d.0/24 dev %s", i, i % 2 ? "b" : "a");
        ip("route add blackhole 10.2.%d.0/24", i);
    }
    apply();
    start_loaders("");

    routes = netsnmp_access_route_container_load(NULL,
                                        NETSNMP_ACCESS_ROUTE_LOAD_IPV4_ONLY);
    OKF(ioctl_calls <= 3, ("%d ioctls for the load", ioctl_calls));
    CONTAINER_FOR_EACH(routes, count_by_link, counts);
    OK(counts[10] == ROUTES / 2 && counts[11] == ROUTES / 2,
       "routes have their interfaces");
    OK(counts[0] == ROUTES, "blackholes have none");
    netsnmp_access_route_container_free(routes, 0);

    ioctl_calls = 0;
    expect(ask(var_ipRouteEntry, 21, IPROUTEIFINDEX, GET, "10.1.7.0"),
           "10.1.7.0=11", "ipRouteTable");
    expect(ask(var_ipRouteEntry, 21, IPROUTEIFINDEX, GET, "10.2.7.0"),
           "10.2.7.0=0", "a blackhole in ipRouteTable");
    OKF(ioctl_calls <= 3, ("%d ioctls for ipRouteTable", ioctl_calls));

    PLAN(__test_counter);
    return 0;
}
