/* The forwarding tables, against a model, with memory that runs out. */

#include "instance.h"

#include "netlink-mirror/bridges/tables.h"

enum { BRIDGES = 2, PORTS = 4, VLANS = 3, ADDRESSES = 200 };
#define COLUMN_PORT 2

#define DOT1D_TABLE (&netsnmp_mirror_fdb_tables[0])
#define DOT1Q_TABLE (&netsnmp_mirror_fdb_tables[2])

/* Bridges have the indexes from 1.  Their ports have those from 10 and 40970, which share slots. */
static int
port_index(int bridge, int port)
{
    return 40960 * bridge + 10 + port;
}

/* Ports are numbered as they come. */
static int
port_number(int if_index)
{
    return if_index / 40960 * (PORTS - 1) + if_index % 10;
}

/* Each bridge's first port is hidden. */
static void
add_links(void)
{
    int             bridge, port;

    for (bridge = 0; bridge < BRIDGES; bridge++) {
        struct nlattr  *info;

        begin_link(RTM_NEWLINK, bridge + 1, "br");
        info = mnl_attr_nest_start(message, IFLA_LINKINFO);
        mnl_attr_put_strz(message, IFLA_INFO_KIND, "bridge");
        mnl_attr_nest_end(message, info);
        apply_message();
        for (port = 0; port < PORTS; port++) {
            begin_link(RTM_NEWLINK, port_index(bridge, port), port ? "p" : "x");
            mnl_attr_put_u32(message, IFLA_MASTER, bridge + 1);
            apply_message();
        }
    }
}

static struct ndmsg *
begin_entry(unsigned type, int if_index, uint16_t vlan, uint8_t first, uint8_t last)
{
    const uint8_t   address[6] = { first, 0, 0, 0, 255, last };
    struct ndmsg   *header = begin_message(type, sizeof(*header));

    header->ndm_family = AF_BRIDGE;
    header->ndm_ifindex = if_index;
    mnl_attr_put(message, NDA_LLADDR, sizeof(address), address);
    if (vlan)
        mnl_attr_put_u16(message, NDA_VLAN, vlan);
    return header;
}

static void
only_a_bridges_unicast_entries_count(void **state)
{
    (void) state;
    begin_entry(RTM_NEWNEIGH, 11, 0, 2, 1);
    assert_null(parsed());
    mnl_attr_put_u32(message, NDA_MASTER, 1);
    assert_non_null(parsed());
    begin_entry(RTM_NEWNEIGH, 11, 0, 1, 1);
    mnl_attr_put_u32(message, NDA_MASTER, 1);
    assert_null(parsed());
}

static void
assert_table(int ports[BRIDGES][VLANS][ADDRESSES], const netsnmp_mirror_table *table)
{
    int             bridge, vlan, address;

    for (bridge = 0; bridge < BRIDGES; bridge++)
        for (vlan = 0; vlan < VLANS; vlan++)
            for (address = 0; address < ADDRESSES; address++) {
                int             port = ports[bridge][vlan][address];
                unsigned        database = vlan ? vlan : 4097 + bridge;

                if (port % 10 == 0)
                    continue;
                port = port_number(port);
                if (table == DOT1D_TABLE) {
                    expect_row(port, database * BRIDGES + bridge, "2.0.0.0.255.%d", 255 - address);
                    continue;
                }
                expect_row(port, bridge, "%u.2.0.0.0.255.%d", database, 255 - address);
                if (!vlan)
                    expect_row(port, bridge, "0.2.0.0.0.255.%d", 255 - address);
            }
    assert_true(assert_expected(table, COLUMN_PORT) > 0);
}

static void
rows_follow_random_events(void **state)
{
    int             ports[BRIDGES][VLANS][ADDRESSES] = { { { 0 } } };
    int             round, step;

    (void) state;
    add_links();
    assert_non_null(netsnmp_mirror_follow(netns, DOT1D_TABLE->rows, NULL));
    for (round = 0; round < 6; round++) {
        heap.fail_one_in = round % 2 ? 0 : 2;
        for (step = 0; step < 1000; step++) {
            int             bridge = random_below(BRIDGES), vlan = random_below(VLANS);
            int             address = random_below(ADDRESSES), stays = random_below(3) != 0;
            int             port = port_index(bridge, random_below(PORTS));

            begin_entry(stays ? RTM_NEWNEIGH : RTM_DELNEIGH, port, vlan, 2, 255 - address);
            mnl_attr_put_u32(message, NDA_MASTER, bridge + 1);
            apply_message();
            ports[bridge][vlan][address] = stays ? port : 0;
        }
        if (heap.fail_one_in) {
            heap.fail_one_in = 0;
            netsnmp_mirror_refresh(netns);
        }
        assert_table(ports, DOT1Q_TABLE);
        assert_table(ports, DOT1D_TABLE);
    }
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(only_a_bridges_unicast_entries_count),
        instance_test_case(rows_follow_random_events),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
