/* From rtnetlink messages to link, address and neighbour events. */

#include <string.h>
#include <net/if.h>
#include <net/if_arp.h>

#include "messages.h"
#include "support.h"

static int
is_removal(void)
{
    return parsed()->event.flags & NETSNMP_MIRROR_REMOVED;
}

static void
reads_a_link(void **state)
{
    struct ifinfomsg *header = begin_link(RTM_NEWLINK, 70000, "wan0");
    const netsnmp_mirror_link *link;
    struct nlattr  *info;

    (void) state;
    header->ifi_type = ARPHRD_ETHER;
    header->ifi_flags = IFF_UP | IFF_RUNNING;
    mnl_attr_put_u32(message, IFLA_MTU, 9000);
    mnl_attr_put_u32(message, IFLA_MASTER, 3);
    mnl_attr_put_u32(message, IFLA_LINK, 4);
    mnl_attr_put_u32(message, IFLA_PROMISCUITY, 256);
    mnl_attr_put(message, IFLA_ADDRESS, 6, "\2\0\0\0\0\7");
    mnl_attr_put_strz(message, IFLA_IFALIAS, "uplink-a");
    info = mnl_attr_nest_start(message, IFLA_LINKINFO);
    mnl_attr_put_strz(message, IFLA_INFO_KIND, "veth");
    mnl_attr_nest_end(message, info);

    link = &parsed()->as.link.link;
    assert_memory_equal(link->key, "\0\1\x11\x70", 4);
    assert_int_equal(link->if_index, 70000);
    assert_int_equal(link->flags, IFF_UP | IFF_RUNNING);
    assert_int_equal(link->hardware_type, ARPHRD_ETHER);
    assert_int_equal(link->mtu, 9000);
    assert_int_equal(link->master, 3);
    assert_int_equal(link->parent, 4);
    assert_true(link->promiscuous);
    assert_memory_equal(link->hardware_address, "\2\0\0\0\0\7", 6);
    assert_string_equal(link->name, "wan0");
    assert_string_equal(link->alias, "uplink-a");
    assert_string_equal(link->kind, "veth");
    assert_false(parsed()->as.link.has_counters);
    assert_false(is_removal());

    mnl_attr_put_u32(message, ABI_IFLA_LINK_NETNSID, 0);
    assert_int_equal(parsed()->as.link.link.parent, 0);
}

static void
cuts_long_text_and_addresses(void **state)
{
    char            text[256] = "";

    (void) state;
    memset(text, 'x', sizeof(text) - 1);
    begin_link(RTM_NEWLINK, 2, text);
    mnl_attr_put_strz(message, IFLA_IFALIAS, text);
    mnl_attr_put(message, IFLA_ADDRESS, 20, text);
    assert_int_equal(strlen(parsed()->as.link.link.name), 15);
    assert_int_equal(strlen(parsed()->as.link.link.alias), 64);
}

static void
a_port_leaving_its_bridge_is_no_removal(void **state)
{
    (void) state;
    begin_link(RTM_DELLINK, 2, "port0")->ifi_family = AF_BRIDGE;
    assert_null(parsed());
    begin_link(RTM_NEWLINK, 2, "port0")->ifi_family = AF_INET6;
    assert_null(parsed());
    begin_link(RTM_DELLINK, 2, "port0");
    assert_true(is_removal());
}

static void
reads_past_many_alternative_names(void **state)
{
    char            name[128] = "";
    struct nlattr  *names;
    int             i;

    (void) state;
    memset(name, 'n', sizeof(name) - 1);
    begin_link(RTM_NEWLINK, 2, "e0");
    names = mnl_attr_nest_start(message, IFLA_PROP_LIST);
    for (i = 0; i < 400; i++)
        mnl_attr_put_strz(message, IFLA_ALT_IFNAME, name);
    mnl_attr_nest_end(message, names);
    mnl_attr_put_u32(message, 1000, 1); /* from a kernel yet to come */
    mnl_attr_put_u32(message, IFLA_MTU, 1400);
    assert_int_equal(parsed()->as.link.link.mtu, 1400);
}

static void
tells_an_address_from_its_peer(void **state)
{
    const struct ifa_cacheinfo times = { 30, 60, 111, 222 };
    const netsnmp_mirror_address *address;

    (void) state;
    begin_address(RTM_NEWADDR, AF_INET, 28, 5);
    put_address(IFA_ADDRESS, "198.51.100.2");
    put_address(IFA_LOCAL, "192.0.2.1");
    put_address(IFA_BROADCAST, "192.0.2.15");
    mnl_attr_put_strz(message, IFA_LABEL, "vip_a");
    mnl_attr_put_u32(message, IFA_FLAGS, IFA_F_NOPREFIXROUTE);
    mnl_attr_put(message, IFA_CACHEINFO, sizeof(times), &times);

    address = &parsed()->as.address;
    assert_int_equal(address->family, NETSNMP_MIRROR_IPV4);
    assert_int_equal(address->if_index, 5);
    assert_int_equal(address->prefix_length, 28);
    assert_address(address->local, "c000:201::");       /* padded with zeros */
    assert_address(address->peer, "198.51.100.2");
    assert_true(address->has_broadcast);
    assert_address(address->broadcast, "192.0.2.15");
    assert_string_equal(address->label, "vip_a");
    assert_int_equal(address->flags, IFA_F_NOPREFIXROUTE);
    assert_int_equal(address->preferred_lifetime, 30);
    assert_int_equal(address->valid_lifetime, 60);
}

static void
reads_an_ipv6_address(void **state)
{
    (void) state;
    begin_address(RTM_DELADDR, AF_INET6, 64, 5);
    put_address(IFA_ADDRESS, "2001:db8::1");
    assert_address(parsed()->as.address.local, "2001:db8::1");
    assert_int_equal(parsed()->as.address.valid_lifetime, NETSNMP_MIRROR_FOREVER);
    assert_true(is_removal());
}

static void
drops_impossible_addresses(void **state)
{
    (void) state;
    begin_address(RTM_NEWADDR, AF_INET, 33, 5);
    put_address(IFA_LOCAL, "192.0.2.1");
    assert_null(parsed());
    begin_address(RTM_NEWADDR, AF_INET6, 64, 5);
    put_address(IFA_LOCAL, "192.0.2.1");
    assert_null(parsed());
    begin_address(RTM_NEWADDR, AF_INET, 24, 5);
    assert_null(parsed());
}

static void
reads_a_neighbour(void **state)
{
    const netsnmp_mirror_neighbour *neighbour;

    (void) state;
    begin_neighbour(RTM_NEWNEIGH, "fe80::2", 9, NUD_STALE);
    mnl_attr_put(message, NDA_LLADDR, 20, "an InfiniBand address");
    neighbour = &parsed()->as.neighbour;
    assert_int_equal(neighbour->if_index, 9);
    assert_int_equal(neighbour->family, NETSNMP_MIRROR_IPV6);
    assert_address(neighbour->address, "fe80::2");
    assert_int_equal(neighbour->state, NUD_STALE);
    assert_int_equal(neighbour->hardware_length, 20);
    assert_false(is_removal());
}

static void
keeps_only_neighbours_that_a_table_shows(void **state)
{
    (void) state;
    begin_neighbour(RTM_NEWNEIGH, "192.0.2.2", 9, NUD_FAILED);
    assert_true(is_removal());
    begin_neighbour(RTM_NEWNEIGH, "224.0.0.1", 9, NUD_NOARP);
    assert_true(is_removal());
    begin_neighbour(RTM_NEWNEIGH, "192.0.2.2", 9, NUD_NOARP)->ndm_flags =
        NTF_EXT_LEARNED;
    assert_false(is_removal());
    /* Neither may touch the neighbour that has the same address. */
    begin_neighbour(RTM_DELNEIGH, "192.0.2.2", 9, 0)->ndm_flags = NTF_PROXY;
    assert_null(parsed());
    begin_neighbour(RTM_DELNEIGH, "192.0.2.2", 9, 0)->ndm_family = AF_BRIDGE;
    assert_null(parsed());
}

static void
drops_a_message_cut_short(void **state)
{
    uint32_t        whole;

    (void) state;
    begin_neighbour(RTM_NEWNEIGH, "2001:db8::2", 9, NUD_STALE);
    whole = message->nlmsg_len;
    assert_non_null(parsed());
    for (message->nlmsg_len = NLMSG_HDRLEN; message->nlmsg_len < whole;
         message->nlmsg_len++)
        assert_null(parsed());
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(reads_a_link),
        unit_test_case(cuts_long_text_and_addresses),
        unit_test_case(a_port_leaving_its_bridge_is_no_removal),
        unit_test_case(reads_past_many_alternative_names),
        unit_test_case(tells_an_address_from_its_peer),
        unit_test_case(reads_an_ipv6_address),
        unit_test_case(drops_impossible_addresses),
        unit_test_case(reads_a_neighbour),
        unit_test_case(keeps_only_neighbours_that_a_table_shows),
        unit_test_case(drops_a_message_cut_short),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
