/* Two instances side by side on recorded events, with no kernel and no thread. */

#include "instance.h"

#define IF_DESCR 2
#define ADDRESS_IF_INDEX 3
#define NEIGHBOUR_ADDRESS 4
#define ROUTE_IF_INDEX 7
#define ROUTE_NUMBER 6

typedef struct {
    const char     *name, *address, *neighbour, *hardware, *destination;
} host;

/* Both have a link 2, as most namespaces do. */
static const host red = { "red0", "192.0.2.1", "192.0.2.2", "RED-MC", "10.1.0.0" };
static const host blue = { "blue0", "198.51.100.1", "198.51.100.2", "BLUEMC", "10.2.0.0" };

static void
apply_event(const host *of, int number)
{
    switch (number) {
    case 0:
        begin_link(RTM_NEWLINK, 2, of->name)->ifi_flags = LINK_UP;
        break;
    case 1:
        begin_address(RTM_NEWADDR, AF_INET, 24, 2);
        put_address(IFA_LOCAL, of->address);
        break;
    case 2:
        begin_neighbour(RTM_NEWNEIGH, of->neighbour, 2, NUD_REACHABLE);
        mnl_attr_put(message, NDA_LLADDR, 6, of->hardware);
        break;
    default:
        begin_route(RTM_NEWROUTE, of->destination, 16);
        mnl_attr_put_u32(message, RTA_OIF, 2);
    }
    apply_message();
}

static void
assert_blue(void)
{
    assert_walk(netsnmp_mirror_if_table, IF_DESCR, "2=blue0");
    assert_walk(netsnmp_mirror_ip_address_table, ADDRESS_IF_INDEX, "1.4.198.51.100.1=2");
    assert_walk(netsnmp_mirror_net_to_physical_table, NEIGHBOUR_ADDRESS,
                "2.1.4.198.51.100.2=BLUEMC");
    assert_walk(netsnmp_mirror_inet_cidr_route_table, ROUTE_IF_INDEX,
                "1.4.10.2.0.0.16.5.0.0.2.254.0.1.4.0.0.0.0=2");
    assert_walk(netsnmp_mirror_inet_cidr_route_number, ROUTE_NUMBER, "0=1");
}

static void
each_shows_only_its_own_events(void **state)
{
    netsnmp_mirror_settings detailed = settings;
    netsnmp_mirror_netns *first = netns, *second;
    int             number;

    (void) state;
    detailed.detail = NETSNMP_MIRROR_DETAIL_FULL;
    second = netsnmp_mirror_netns_new(&loop, &detailed);
    /* The first has its indexes before its events, and the second after. */
    assert_walk(netsnmp_mirror_if_table, IF_DESCR, "");
    assert_walk(netsnmp_mirror_ip_address_table, ADDRESS_IF_INDEX, "");
    assert_walk(netsnmp_mirror_inet_cidr_route_number, ROUTE_NUMBER, "0=0");
    for (number = 0; number < 4; number++) {
        netns = first;
        apply_event(&red, number);
        netns = second;
        apply_event(&blue, number);
    }
    assert_blue();

    netns = first;
    assert_walk(netsnmp_mirror_if_table, IF_DESCR, "2=red0");
    assert_walk(netsnmp_mirror_ip_address_table, ADDRESS_IF_INDEX, "1.4.192.0.2.1=2");
    assert_walk(netsnmp_mirror_net_to_physical_table, NEIGHBOUR_ADDRESS,
                "2.1.4.192.0.2.2=RED-MC");
    assert_walk(netsnmp_mirror_inet_cidr_route_table, ROUTE_IF_INDEX,
                "1.4.10.1.0.0.16.3.0.0.2.1.4.0.0.0.0=2");
    assert_walk(netsnmp_mirror_inet_cidr_route_number, ROUTE_NUMBER, "0=1");

    apply_link(RTM_DELLINK, 2, red.name, 0);
    run_for(&loop, MS(100));
    assert_walk(netsnmp_mirror_inet_cidr_route_number, ROUTE_NUMBER, "0=0");
    netns = second;
    assert_blue();

    /* The first goes with a row still fading out, and so with a timer set. */
    netsnmp_mirror_netns_free(first);
    run_for(&loop, SECONDS(600));
    assert_blue();
    assert_int_equal(kernel.dumps, 0);
}

static void
one_that_cannot_be_made_leaves_nothing(void **state)
{
    size_t          bytes = heap.bytes;
    int             round, failures = 0;

    (void) state;
    heap.fail_one_in = 20;
    for (round = 0; round < 500; round++) {
        netsnmp_mirror_netns *other = netsnmp_mirror_netns_new(&loop, &settings);

        failures += !other ||
            !netsnmp_mirror_follow(other, netsnmp_mirror_if_table.rows, NULL) ||
            !netsnmp_mirror_follow(other, netsnmp_mirror_ip_address_table.rows, NULL);
        netsnmp_mirror_netns_free(other);
        assert_int_equal(heap.bytes, bytes);
        assert_null(loop.timers);
    }
    assert_in_range(failures, 1, 499);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        instance_test_case(each_shows_only_its_own_events),
        instance_test_case(one_that_cannot_be_made_leaves_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
