/* HEADER ipRouteTable finds the right row for any index */

#include "../support/netns_table.h"

#define ROUTES 101

static const char *
request(enum request_kind kind, const char *index)
{
    return ask(var_ipRouteEntry, 21, IPROUTEIFINDEX, kind, index);
}

int
main(void)
{
    char            index[64] = "";
    int             i;

    ip("link add name a index 10 up type veth peer name b index 11");
    ip("route add default dev a");
    for (i = 0; i < ROUTES; i++)
        ip("route add 10.0.%d.0/24 dev a", i);
    ip("route add 10.0.0.0/8 dev a");
    ip("route add 200.0.0.0/8 dev a");
    apply();
    start_loaders("");

    for (i = 0; sscanf(request(GETNEXT, index), "%63[0-9.]", index) == 1;)
        i++;
    OKF(i == ROUTES + 2, ("a walk finds each destination once: %d rows", i));

    expect(request(GETNEXT, ""), "0.0.0.0=10", "the first row");
    expect(request(GET, "200.0.0.0"), "200.0.0.0=10", "the last row");
    expect(request(GET, "10.0.5.1"), "none", "a missing row");
    expect(request(GET, "10.0.5"), "none", "GET with a short index");
    expect(request(GETNEXT, "10.0.5"), "10.0.5.0=10", "a short index");
    expect(request(GETNEXT, "10.0.5.0.0"), "10.0.6.0=10", "a long index");
    expect(request(GETNEXT, "10.999"), "200.0.0.0=10", "a large index");
    expect(request(GETNEXT, "200.0.0.0"), "none", "past the end");

    PLAN(__test_counter);
    return 0;
}
