/* The rtnetlink parser, and the route store on whatever events it lets through. */

#include "netlink-mirror/kernel/parse.h"
#include "netlink-mirror/model/routes.h"

#include "fuzz.h"

static netsnmp_mirror_routes *routes;

static void
take(const struct nlmsghdr *message)
{
    static netsnmp_mirror_parsed parsed, again;
    netsnmp_mirror_event *event;

    memset(&parsed, 0x00, 1024);
    memset(&again, 0xff, 1024);
    if (!netsnmp_mirror_parse(message, &parsed, 1))
        return;
    assert(parsed.event.size % 8 == 0 && parsed.event.size <= sizeof(parsed));
    /* Stores compare records as bytes, so all but the padding must be set. */
    netsnmp_mirror_parse(message, &again, 1);
    assert(memcmp(&parsed.event, &again.event, parsed.event.size - 7) == 0);

    /* No longer than it is while kept for a replay. */
    event = malloc(parsed.event.size);
    assert(event);
    memcpy(event, &parsed, parsed.event.size);
    assert(netsnmp_mirror_routes_apply(routes, event) >= 0);
    free(event);
    if (message->nlmsg_seq & 1)
        netsnmp_mirror_routes_purge(routes, 2);
    if (message->nlmsg_seq & 2)
        netsnmp_mirror_routes_settle(routes);
}

static size_t
walk(uint8_t family, int tree)
{
    const netsnmp_mirror_route_key start = { .family = family };
    netsnmp_mirror_route_cursor cursor;
    size_t          count = 0;
    unsigned        n;
    int             more, type;

    for (more = netsnmp_mirror_routes_seek(routes, tree, &start, &cursor); more;
         more = netsnmp_mirror_routes_next(&cursor), count++) {
        assert(cursor.path->family == family);
        assert(cursor.key.prefix_length <=
               8 * NETSNMP_MIRROR_ADDRESS_SIZE(family));
        for (n = 0; netsnmp_mirror_routes_hop(routes, cursor.path, n, &type); n++)
            assert(n < NETSNMP_MIRROR_MAX_HOPS);
    }
    return count;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t         family;

    routes = netsnmp_mirror_routes_new();
    each_message(data, size, take);
    for (family = NETSNMP_MIRROR_IPV4; family <= NETSNMP_MIRROR_IPV6; family++) {
        size_t          others = walk(family, NETSNMP_MIRROR_OTHER_TABLES);

        assert(others == walk(family, NETSNMP_MIRROR_BY_TABLE));
        assert(others + walk(family, NETSNMP_MIRROR_MAIN_TABLE) ==
               netsnmp_mirror_routes_size(routes, family));
    }
    netsnmp_mirror_routes_free(routes);
    return 0;
}
