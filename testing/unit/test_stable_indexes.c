/* Indexes that last: hardware, which a namespace lacks, the limits, and the file. */

#include "instance.h"

#include <sys/stat.h>

#include "netlink-mirror/stable_indexes/indexes.h"

#define IF_DESCR 2
#define FROM_FACTORY 0x00
#define RANDOM 0x02

#define assert_links(text) assert_walk(netsnmp_mirror_if_table, IF_DESCR, text)

static netsnmp_mirror_indexes indexes;
static char     directory[32];

static void
start(void)
{
    fadeout = 0;
    memset(&indexes, 0, sizeof(indexes));
    assert_int_equal(netsnmp_mirror_indexes_open(&indexes, netns), 0);
}

static void
save(void)
{
    assert_int_equal(netsnmp_mirror_ledger_file_write(&indexes.saver.file, &indexes.ledger), 0);
}

/* Leaves an instance with no link. */
static void
kill_agent(void)
{
    heap.fail_one_in = 0;
    release_jobs();
    netsnmp_mirror_workers_collect(loop.workers);
    netsnmp_mirror_netns_free(netns);
    netns = netsnmp_mirror_netns_new(&loop, &settings);
    reset_kernel();
    if (indexes.saver.file.fd >= 0)
        close(indexes.saver.file.fd);
    netsnmp_mirror_ledger_close(&indexes.ledger);
    netsnmp_mirror_bindings_close(&indexes.bindings);
}

static void
reboot(void)
{
    save();
    kill_agent();
    start();
}

static int
setup(void **state)
{
    strcpy(directory, "/tmp/indexes-XXXXXX");
    if (!mkdtemp(directory))
        return -1;
    set_persistent_directory(directory);
    netsnmp_ds_set_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_APPTYPE, "snmpd");
    if (instance_setup(state) < 0)
        return -1;
    start();
    return 0;
}

static int
teardown(void **state)
{
    kill_agent();
    unlink(indexes.saver.file.path);
    assert_int_equal(rmdir(directory), 0);
    return instance_teardown(state);
}

/* kind is NULL for hardware.  first and last are the ends of its address. */
static void
describe_link(int kernel_index, const char *name, const char *kind, uint8_t first, uint8_t last)
{
    const uint8_t   address[] = { first, 0x1b, 0x21, 0, 0, last };

    begin_link(RTM_NEWLINK, kernel_index, name)->ifi_flags = LINK_UP;
    mnl_attr_put(message, IFLA_ADDRESS, sizeof(address), address);
    if (kind) {
        struct nlattr  *info = mnl_attr_nest_start(message, IFLA_LINKINFO);

        mnl_attr_put_strz(message, IFLA_INFO_KIND, kind);
        mnl_attr_nest_end(message, info);
    }
}

static void
put_nic(int kernel_index, const char *name, uint8_t first, uint8_t last)
{
    describe_link(kernel_index, name, NULL, first, last);
    apply_message();
}

static void
put_virtual(int kernel_index, const char *name, const char *kind)
{
    describe_link(kernel_index, name, kind, RANDOM, (uint8_t) kernel_index);
    apply_message();
}

static void
delete_link(int kernel_index)
{
    apply_link(RTM_DELLINK, kernel_index, "any", 0);
}

static uint32_t
if_index_of(uint32_t kernel_index)
{
    return netsnmp_mirror_if_index(netns->stable, kernel_index);
}

/*
 * Hardware
 */

static void
cards_that_swap_names_keep_their_indexes(void **state)
{
    (void) state;
    put_nic(2, "eth0", FROM_FACTORY, 1);
    put_nic(3, "eth1", RANDOM, 2);
    reboot();
    put_nic(2, "eth0", RANDOM, 2);
    put_nic(3, "eth1", FROM_FACTORY, 1);
    assert_links("2=eth1 3=eth0");
}

static void
a_new_card_in_a_dump_takes_no_index_that_an_address_claims(void **state)
{
    (void) state;
    put_nic(2, "eth0", RANDOM, 1);
    reboot();
    describe_link(2, "eth0", NULL, RANDOM, 9);
    change_silently();
    describe_link(3, "eth1", NULL, RANDOM, 1);
    change_silently();
    load_store(NETSNMP_MIRROR_LINKS);
    assert_links("2=eth1 3=eth0");
}

static void
another_card_under_the_old_name_is_another_link(void **state)
{
    (void) state;
    put_nic(2, "ens1", FROM_FACTORY, 1);
    reboot();
    put_nic(2, "eth0", FROM_FACTORY, 2);
    put_nic(2, "ens1", FROM_FACTORY, 2);
    put_nic(7, "ens2", FROM_FACTORY, 1);
    assert_links("2=ens2 3=ens1");
}

static void
a_function_with_a_random_address_is_known_once_udev_has_named_it(void **state)
{
    (void) state;
    put_nic(5, "eth0", RANDOM, 1);
    put_nic(5, "ens1v0", RANDOM, 1);
    reboot();
    put_nic(9, "eth0", RANDOM, 2);
    put_nic(9, "ens1v0", RANDOM, 2);
    assert_links("5=ens1v0");
}

static void
ports_with_one_address_are_known_by_name(void **state)
{
    (void) state;
    put_nic(2, "lan1", FROM_FACTORY, 1);
    put_nic(3, "lan2", FROM_FACTORY, 1);
    reboot();
    put_nic(2, "lan3", FROM_FACTORY, 1);
    put_nic(3, "lan2", FROM_FACTORY, 1);
    put_nic(4, "lan1", FROM_FACTORY, 1);
    assert_links("2=lan1 3=lan2 4=lan3");
}

static void
put_bonded(int kernel_index, const char *name, uint8_t last)
{
    describe_link(kernel_index, name, NULL, FROM_FACTORY, last);
    ((struct ifinfomsg *) mnl_nlmsg_get_payload(message))->ifi_flags |= IFF_SLAVE;
    apply_message();
}

static void
a_bond_that_hands_addresses_around_moves_no_index(void **state)
{
    (void) state;
    put_nic(2, "eth0", FROM_FACTORY, 1);
    put_nic(3, "eth1", FROM_FACTORY, 2);
    put_bonded(2, "eth0", 1);
    put_nic(3, "eth1", FROM_FACTORY, 1);
    put_bonded(3, "eth1", 1);
    reboot();
    put_bonded(5, "eth0", 2);
    put_bonded(4, "eth1", 1);
    assert_links("2=eth0 3=eth1");
    reboot();
    put_nic(7, "eth1", FROM_FACTORY, 2);
    put_nic(8, "eth0", FROM_FACTORY, 1);
    assert_links("2=eth0 3=eth1");
}

/*
 * Limits
 */

static void
random_veths_fill_neither_memory_nor_the_file_and_displace_no_tap(void **state)
{
    enum { VETHS = 100000 };
    size_t          half_way = 0;
    struct stat     file;
    char            name[16];
    int             n;

    (void) state;
    put_virtual(2, "tap7", "tun");
    delete_link(2);
    for (n = 0; n < VETHS; n++) {
        snprintf(name, sizeof(name), "v%04x%d", random_below(0x10000), n);
        put_virtual(10 + n, name, "veth");
        delete_link(10 + n);
        if (n % 10000 == 0)
            save();
        if (n == VETHS / 2)
            half_way = heap.bytes;
    }
    save();
    assert_in_range(heap.bytes, 0, SNMP_MIN(half_way * 11 / 10, 3 << 20));
    assert_int_equal(indexes.ledger.forgotten, VETHS - NETSNMP_MIRROR_MOST_FLEETING);
    assert_int_equal(stat(indexes.saver.file.path, &file), 0);
    assert_in_range(file.st_size, 0, 2 << 20);

    reboot();
    put_virtual(3, name, "veth");
    put_virtual(4, "tap7", "tun");
    assert_int_equal(if_index_of(3), 10 + VETHS - 1);
    assert_int_equal(if_index_of(4), 2);
}

static uint32_t
claim(enum netsnmp_mirror_series series, uint32_t name)
{
    char            text[16];

    snprintf(text, sizeof(text), "/%u", name);
    return netns->stable->claim(netns->stable, series, text, 0);
}

static void
all_that_were_there_at_a_restart_get_their_numbers_back(void **state)
{
    uint32_t        n;

    (void) state;
    for (n = 1; n <= NETSNMP_MIRROR_MOST_LASTING + 10; n++)
        assert_int_equal(claim(NETSNMP_MIRROR_FS_INDEXES, n), n);
    reboot();
    while (--n)
        assert_int_equal(claim(NETSNMP_MIRROR_FS_INDEXES, n), n);
}

static void
a_full_series_forgets_what_went_first(void **state)
{
    const enum netsnmp_mirror_series series = NETSNMP_MIRROR_DEVICE_INDEXES;
    uint32_t        n;

    (void) state;
    for (n = 1; n <= netsnmp_mirror_highest_number(series); n++)
        assert_int_equal(claim(series, n), n);
    assert_int_equal(claim(series, n), 0);
    netns->stable->release(netns->stable, series, 9);
    netns->stable->release(netns->stable, series, 5);
    assert_int_equal(claim(series, n), 9);
    assert_int_equal(claim(series, 5), 5);
}

static void
a_lack_of_memory_moves_no_index(void **state)
{
    char            name[16];
    int             n;

    (void) state;
    for (n = 2; n < 300; n++) {
        snprintf(name, sizeof(name), "tap%d", n);
        put_virtual(n, name, "tun");
    }
    reboot();
    heap.fail_one_in = 3;
    for (n = 2; n < 300; n++) {
        snprintf(name, sizeof(name), "tap%d", n);
        put_virtual(1000 - n, name, "tun");
        assert_int_equal(if_index_of((uint32_t) (1000 - n)), n);
    }
}

/*
 * The file
 */

static void
a_file_cut_anywhere_gives_what_its_whole_lines_say(void **state)
{
    static const char *const names[] = { "tap1", "a\\b", "\xc3\xa9\x01" };
    off_t           ends[COUNT_OF(names)];
    struct stat     file;
    size_t          i;

    (void) state;
    save();
    assert_int_equal(stat(indexes.saver.file.path, &file), 0);
    for (i = 0; i < COUNT_OF(names); i++) {
        put_virtual(50 + (int) i, names[i], "tun");
        save();
        assert_int_equal(stat(indexes.saver.file.path, &file), 0);
        ends[i] = file.st_size;
    }
    for (; file.st_size >= 0; file.st_size--) {
        assert_int_equal(truncate(indexes.saver.file.path, file.st_size), 0);
        kill_agent();
        start();
        assert_int_equal(indexes.saver.file.bad_lines, 0);
        for (i = 0; i < COUNT_OF(names); i++) {
            put_virtual(2 + (int) i, names[i], "tun");
            assert_int_equal(if_index_of(2 + (uint32_t) i), (ends[i] <= file.st_size ? 50 : 2) + i);
        }
    }
}

/* No number may be two links', whatever the file says. */
static void
a_file_with_random_damage_is_safe_to_read(void **state)
{
    static const char whole[] = "net-snmp-dense indexes 1\nlink 1 0 lasting - tun/a\n"
        "link 2 7 lasting 001b21000001 /b\nlink 3 7 fleeting - veth/c\\040\nlink 3\n"
        "mount 2147483392 0 fleeting - /\nlink 2147483647 0 lasting - tun/a\n";
    static const char bytes[] = " \n\\0179a/-\xff";
    char            text[sizeof(whole)];
    int             round, count;

    (void) state;
    for (round = 0; round < 2000; round++) {
        FILE           *file = fopen(indexes.saver.file.path, "w");

        memcpy(text, whole, sizeof(text));
        for (count = round % 4; count; count--)
            text[random_below(sizeof(text))] = bytes[random_below(sizeof(bytes))];
        assert_int_equal(fwrite(text, sizeof(text) - 1, 1, file), 1);
        fclose(file);
        kill_agent();
        start();
        apply_link(RTM_NEWLINK, 1, "lo", LINK_UP);
        put_virtual(2, "a", "tun");
        put_nic(3, "b", FROM_FACTORY, 1);
        put_virtual(4, "c", "veth");
        assert_int_equal(netsnmp_mirror_count(&netns->links), 4);
        assert_int_equal(if_index_of(1), 1);
    }
}

#define test_case(f) cmocka_unit_test_setup_teardown(f, setup, teardown)

int
main(void)
{
    const struct CMUnitTest tests[] = {
        test_case(cards_that_swap_names_keep_their_indexes),
        test_case(a_new_card_in_a_dump_takes_no_index_that_an_address_claims),
        test_case(another_card_under_the_old_name_is_another_link),
        test_case(a_function_with_a_random_address_is_known_once_udev_has_named_it),
        test_case(ports_with_one_address_are_known_by_name),
        test_case(a_bond_that_hands_addresses_around_moves_no_index),
        test_case(random_veths_fill_neither_memory_nor_the_file_and_displace_no_tap),
        test_case(all_that_were_there_at_a_restart_get_their_numbers_back),
        test_case(a_full_series_forgets_what_went_first),
        test_case(a_lack_of_memory_moves_no_index),
        test_case(a_file_cut_anywhere_gives_what_its_whole_lines_say),
        test_case(a_file_with_random_damage_is_safe_to_read)
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
