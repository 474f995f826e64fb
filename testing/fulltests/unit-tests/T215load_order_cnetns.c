/* HEADER Loaded tables are sorted, and keep the first of two duplicates */

#include "../support/netns_test.h"
#include "ip-mib/ipAddressTable/ipAddressTable.h"
#include "ip-mib/ipAddressPrefixTable/ipAddressPrefixTable.h"
#include "ip-forward-mib/ipCidrRouteTable/ipCidrRouteTable.h"

#define SUBNETS 101

static netsnmp_container *
load(const oid *table, int length)
{
    netsnmp_cache  *cache = netsnmp_cache_find_by_oid(table, length);

    cache->expired = 1;
    netsnmp_cache_check_and_reload(cache);
    return cache->magic;
}

/* How many rows GETNEXT finds. Out of order, it would miss some. */
static size_t
walk(netsnmp_container *rows)
{
    size_t          count = 0;
    void           *row;

    for (row = CONTAINER_FIRST(rows); row; row = CONTAINER_NEXT(rows, row))
        count++;
    return count;
}

static void
expect(netsnmp_container *rows, size_t held, size_t walked, const char *why)
{
    OKF(CONTAINER_SIZE(rows) == held && walk(rows) == walked,
        ("%s: %d rows held and %d walked, expected %d and %d", why,
         (int) CONTAINER_SIZE(rows), (int) walk(rows), (int) held,
         (int) walked));
}

int
main(void)
{
    netsnmp_container *rows;
    const ipAddressTable_rowreq_ctx *first;
    int             i;

    ip("link add name a index 10 type veth peer name c index 20");
    ip("link add name b index 11 type veth peer name d index 21");
    for (i = 0; i < SUBNETS; i++) {
        ip("address add 10.0.%d.1/24 dev a", i * 37 % SUBNETS);
        ip("address add 10.0.%d.2/24 dev a", i * 37 % SUBNETS);
    }
    ip("address add 10.0.0.1/24 dev b");
    apply();
    start_loaders("ipAddressTable,ipAddressPrefixTable,ipCidrRouteTable");

    rows = load(ipAddressTable_oid, ipAddressTable_oid_size);
    expect(rows, 2 * SUBNETS, 2 * SUBNETS, "addresses");
    first = CONTAINER_FIRST(rows);
    OK(first->data->if_index == 10, "a shared address is on the first link");
    expect(load(ipAddressPrefixTable_oid, ipAddressPrefixTable_oid_size),
           SUBNETS, SUBNETS, "prefixes");

    ip("address del 10.0.50.2/24 dev a");
    ip("address add 9.0.0.1/24 dev b");
    ip("address add 10.0.7.3/24 dev a");
    apply();
    expect(load(ipAddressTable_oid, ipAddressTable_oid_size),
           2 * SUBNETS + 1, 2 * SUBNETS + 1, "addresses after a change");

    ip("link set dev a up");
    ip("route add 10.0.0.0/8 dev a metric 1");
    ip("route add 10.0.0.0/8 dev a metric 2");
    apply();
    expect(load(ipCidrRouteTable_oid, ipCidrRouteTable_oid_size),
           SUBNETS + 2, SUBNETS + 1, "routes, of which two share an index");

    PLAN(__test_counter);
    return 0;
}
