/* Which link gets a saved alias.  Hardware is tested here, since a namespace has none. */

#include "instance.h"

#include "netlink-mirror/links/aliases/saved_line.h"

#define IF_ALIAS 18
#define BOND 9

#define assert_aliases(text) assert_walk(netsnmp_mirror_if_x_table, IF_ALIAS, text)

static netsnmp_mirror_saved *saved;
static char     file[8][NETSNMP_MIRROR_SAVED_LINE_SIZE];
static size_t   line_count;

/* mac is the last byte of its address, and kind is NULL for hardware. */
static void
put_link(int if_index, const char *name, const char *kind, uint8_t mac, uint32_t master)
{
    const uint8_t   address[] = { 0x52, 0x54, 0, 0, 0, mac };

    begin_link(RTM_NEWLINK, if_index, name)->ifi_flags = LINK_UP;
    mnl_attr_put(message, IFLA_ADDRESS, sizeof(address), address);
    mnl_attr_put_u32(message, IFLA_MASTER, master);
    if (kind) {
        struct nlattr  *info = mnl_attr_nest_start(message, IFLA_LINKINFO);

        mnl_attr_put_strz(message, IFLA_INFO_KIND, kind);
        mnl_attr_nest_end(message, info);
    }
    apply_message();
}

#define put_nic(if_index, name, mac) put_link(if_index, name, NULL, mac, 0)

static void
set_alias(uint32_t if_index, const char *alias)
{
    netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_at(saved->interfaces, if_index);

    assert_int_equal(netsnmp_mirror_if_row_set(saved->interfaces, row, alias, strlen(alias), 0), 0);
}

/* Starts the agent on the links that have been put. */
static void
start(void)
{
    size_t          i;

    saved = netsnmp_mirror_follow(netns, &netsnmp_mirror_saved_links, NULL);
    for (i = 0; i < line_count; i++) {
        netsnmp_mirror_saved_link link = { .absent_since = 0 };
        uint32_t        if_index;

        assert_null(netsnmp_mirror_parse_saved_line(strchr(file[i], '.'), &if_index, &link));
        assert_int_equal(netsnmp_mirror_saved_expect(saved, &link), 0);
    }
    line_count = 0;
    netsnmp_mirror_saved_restore(saved);
}

/* Saves the rows, and leaves an instance with no link. */
static void
reboot(void)
{
    const netsnmp_mirror_if_row *row;
    netsnmp_btree_cursor cursor;

    for (row = netsnmp_mirror_if_row_from(saved->interfaces, 0, &cursor); row;
         row = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_saved_link link = { .absent_since = 0 };

        netsnmp_mirror_identify(saved, row->link, &link.identity);
        netsnmp_mirror_saved_get(saved, row->link->if_index, &link.values);
        if (link.values.alias_length)
            netsnmp_mirror_format_saved_line(file[line_count++], row->link->if_index, &link);
    }
    netsnmp_mirror_netns_free(netns);
    netns = netsnmp_mirror_netns_new(&loop, &settings);
}

static void
save_two_nics(void)
{
    put_nic(2, "eth0", 0xa);
    put_nic(3, "eth1", 0xb);
    start();
    set_alias(2, "A");
    set_alias(3, "B");
    reboot();
}

static void
hardware_keeps_its_alias_when_names_swap(void **state)
{
    (void) state;
    save_two_nics();
    put_nic(2, "eth0", 0xb);
    put_nic(3, "eth1", 0xa);
    start();
    assert_aliases("2=B 3=A");
}

static void
a_card_that_takes_the_name_of_a_missing_one_gets_nothing(void **state)
{
    (void) state;
    save_two_nics();
    put_nic(2, "eth0", 0xc);
    start();
    assert_aliases("2=");
    put_nic(7, "enp3s0", 0xa);
    assert_aliases("2= 7=A");
}

static void
a_virtual_link_does_not_pass_for_the_hardware_whose_address_it_has(void **state)
{
    (void) state;
    save_two_nics();
    put_link(2, "eth0", "bridge", 0xa, 0);
    put_link(3, "wan", NULL, 0xa, 2);
    start();
    assert_aliases("2= 3=A");
}

static void
names_decide_between_links_that_share_an_address(void **state)
{
    (void) state;
    save_two_nics();
    put_nic(2, "eth2", 0xa);
    put_nic(3, "eth0", 0xa);
    start();
    assert_aliases("2= 3=A");
}

static void
a_port_is_not_known_by_the_address_that_its_bond_gave_it(void **state)
{
    (void) state;
    put_link(BOND, "bond0", "bond", 0xa, 0);
    put_link(3, "eth1", NULL, 0xa, BOND);
    start();
    set_alias(3, "B");
    reboot();
    put_nic(2, "eth0", 0xa);
    put_nic(3, "eth1", 0xb);
    start();
    assert_aliases("2= 3=");
    put_link(BOND, "bond0", "bond", 0xa, 0);
    put_link(3, "eth1", NULL, 0xa, BOND);
    assert_aliases("2= 3=B 9=");
}

static void
hardware_that_is_plugged_in_again_is_the_same_link(void **state)
{
    (void) state;
    put_nic(2, "usb0", 0xa);
    start();
    set_alias(2, "A");
    apply_link(RTM_DELLINK, 2, "usb0", 0);
    run_for(&loop, SECONDS(301));
    put_nic(5, "usb1", 0xa);
    assert_aliases("5=A");
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        instance_test_case(hardware_keeps_its_alias_when_names_swap),
        instance_test_case(a_card_that_takes_the_name_of_a_missing_one_gets_nothing),
        instance_test_case(a_virtual_link_does_not_pass_for_the_hardware_whose_address_it_has),
        instance_test_case(names_decide_between_links_that_share_an_address),
        instance_test_case(a_port_is_not_known_by_the_address_that_its_bond_gave_it),
        instance_test_case(hardware_that_is_plugged_in_again_is_the_same_link),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
