/* HEADER ipAddrTable answers without a rescan for each value */

#include "../support/netns_table.h"
#include "mibII/ipAddr.h"

#define ADDRESSES 101

static const char *
request(enum request_kind kind, const char *index)
{
    return ask(var_ipAddrEntry, 20, IPADIFINDEX, kind, index);
}

int
main(void)
{
    char            index[64] = "";
    int             i;

    ip("link add name a index 10 type veth peer name c index 20");
    ip("link add name b index 11 type veth peer name d index 21");
    apply();
    start_loaders("");
    expect(request(GETNEXT, ""), "none", "no addresses");

    for (i = 0; i < ADDRESSES; i++)
        ip("address add 10.0.%d.1/24 dev a", i * 37 % ADDRESSES);
    ip("address add 10.0.5.1/24 dev b");
    apply();

    for (i = 0; sscanf(request(GETNEXT, index), "%63[0-9.]", index) == 1;)
        i++;
    OKF(i == ADDRESSES, ("a walk finds %d rows", i));
    OKF(ioctl_calls < 10 * ADDRESSES, ("with %d ioctls", ioctl_calls));

    expect(request(GET, "10.0.5.1"), "10.0.5.1=10", "a shared address");
    expect(request(GET, "10.0.5.2"), "none", "a missing address");
    expect(request(GETNEXT, "10.0.5"), "10.0.5.1=10", "a short index");
    expect(request(GETNEXT, "10.0.5.1.0"), "10.0.6.1=10", "a long index");
    expect(request(GETNEXT, "10.0.5.999"), "10.0.6.1=10", "a large index");

    ip("address add 9.0.0.1/24 dev b");
    apply();
    expect(request(GET, "9.0.0.1"), "9.0.0.1=11", "a new address, at once");

    ip("link del dev a");
    apply();
    expect(request(GETNEXT, "9.0.0.1"), "10.0.5.1=11",
           "a deleted link, at once");

    PLAN(__test_counter);
    return 0;
}
