/* The rows of ifTable: how they come, change status, fade out and go. */

#include "instance.h"

#include "netlink-mirror/index/if_rows.h"

#define IF_DESCR 2
#define IF_MTU 4
#define IF_ADMIN_STATUS 7
#define IF_OPER_STATUS 8
#define LINKS 8

#define assert_column(column, text) assert_walk(netsnmp_mirror_if_table, column, text)

/* A letter for each thing that the listener has heard: Up, Down, Removed. */
static char     heard[32];

static void
hear_status(void *context, const netsnmp_mirror_if_row *row, int oper_status)
{
    (void) context, (void) row;
    strlcat(heard, oper_status == NETSNMP_MIRROR_UP ? "U" : "D", sizeof(heard));
}

static void
hear_removal(void *context, uint32_t if_index)
{
    (void) context, (void) if_index;
    strlcat(heard, "R", sizeof(heard));
}

static void
ignore_change(u_long uptime)
{
    (void) uptime;
}

static void
open_rows(void)
{
    static const netsnmp_mirror_if_listener listener = {
        hear_status, hear_removal, ignore_change
    };
    netsnmp_mirror_interfaces *interfaces;

    load_store(NETSNMP_MIRROR_LINKS);
    interfaces = netsnmp_mirror_follow(netns, &netsnmp_mirror_if_rows, NULL);
    interfaces->listener = &listener;
    heard[0] = '\0';
}

static const netsnmp_mirror_if_row *
row_at(uint32_t if_index)
{
    return netsnmp_mirror_if_row_at(netsnmp_mirror_interfaces_of(netns), if_index);
}

static void
a_deleted_link_fades_out_as_down(void **state)
{
    (void) state;
    open_rows();
    apply_link(RTM_NEWLINK, 2, "e2", LINK_UP);
    apply_link(RTM_DELLINK, 2, "e2", LINK_UP);
    run_for(&loop, SECONDS(299));
    assert_column(IF_DESCR, "2=e2");
    assert_column(IF_ADMIN_STATUS, "2=2");
    assert_column(IF_OPER_STATUS, "2=2");
    run_for(&loop, SECONDS(2));
    assert_column(IF_DESCR, "");
    assert_string_equal(heard, "UDR");
}

static void
the_settings_say_whether_rows_fade(void **state)
{
    (void) state;
    open_rows();
    fadeout = -1;
    apply_link(RTM_NEWLINK, 2, "e2", LINK_UP);
    apply_link(RTM_DELLINK, 2, "e2", 0);
    run_for(&loop, SECONDS(3600));
    assert_column(IF_DESCR, "2=e2");

    settings.detail = NETSNMP_MIRROR_DETAIL_DELETIONS;
    netsnmp_mirror_refresh(netns);
    apply_link(RTM_NEWLINK, 3, "e3", LINK_UP);
    apply_link(RTM_DELLINK, 3, "e3", 0);
    assert_column(IF_DESCR, "");
}

static int
leaves_a_row_after(unsigned seconds_up, unsigned seconds_down)
{
    apply_link(RTM_NEWLINK, 2, "e2", LINK_UP);
    run_for(&loop, SECONDS(seconds_up));
    apply_link(RTM_NEWLINK, 2, "e2", 0);
    run_for(&loop, SECONDS(seconds_down));
    apply_link(RTM_DELLINK, 2, "e2", 0);
    return row_at(2) != NULL;
}

static void
a_status_that_outlasted_the_fade_out_leaves_no_row(void **state)
{
    (void) state;
    open_rows();
    assert_true(leaves_a_row_after(290, 0));
    assert_false(leaves_a_row_after(310, 0));
    /* Stock would have missed the first down, and seen the second. */
    assert_false(leaves_a_row_after(310, 2));
    assert_true(leaves_a_row_after(310, 10));
    assert_false(leaves_a_row_after(10, 310));
}

static void
an_index_that_returns_is_a_discontinuity(void **state)
{
    (void) state;
    open_rows();
    apply_link(RTM_NEWLINK, 2, "old", LINK_UP);
    assert_int_equal(row_at(2)->discontinuity, 0);
    apply_link(RTM_DELLINK, 2, "old", 0);
    run_for(&loop, SECONDS(9));
    apply_link(RTM_NEWLINK, 2, "new", LINK_UP);
    assert_in_range(row_at(2)->discontinuity, 1000, 1001);
    run_for(&loop, SECONDS(600));
    assert_column(IF_DESCR, "2=new");
    assert_string_equal(heard, "UDU");
}

static void
announce_carrier(unsigned flags, uint32_t changes)
{
    run_for(&loop, SECONDS(1));
    begin_link(RTM_NEWLINK, 2, "e2")->ifi_flags = flags;
    mnl_attr_put_u32(message, IFLA_CARRIER_CHANGES, changes);
    apply_message();
}

static void
a_flap_between_two_events_is_seen(void **state)
{
    uint32_t        before;

    (void) state;
    open_rows();
    announce_carrier(LINK_UP, 65535);
    before = row_at(2)->last_change;
    announce_carrier(LINK_UP | IFF_PROMISC, 65535);
    assert_int_equal(row_at(2)->last_change, before);
    announce_carrier(LINK_UP, 65537);
    assert_in_range(row_at(2)->last_change, before + 200, before + 201);
    assert_string_equal(heard, "UDU");

    /* The carrier has gone, but the kernel has yet to act on it. */
    announce_carrier(IFF_UP | IFF_RUNNING, 65538);
    announce_carrier(IFF_UP, 65538);
    before = row_at(2)->last_change;
    announce_carrier(IFF_UP, 65540);
    assert_true(row_at(2)->last_change > before);
    assert_string_equal(heard, "UDUD");
}

/* Steps of 4 seconds stay clear of a fade-out of 10. */
static struct link_model {
    enum { ABSENT, PRESENT, FADING } state;
    char            name[2];
    unsigned        since, mtu;
} model[LINKS + 1];

static void
change_at_random(unsigned now)
{
    int             index = 1 + (int) random_below(LINKS), other;
    struct link_model *link = &model[index];

    if (link->state == PRESENT && random_below(2)) {
        apply_link(RTM_DELLINK, index, link->name, 0);
        link->state = link->name[0] != 'x' && now - link->since < 10 ? FADING : ABSENT;
        link->since = now;
        return;
    }
    if (link->state != PRESENT || link->name[0] == 'x')
        link->since = now;
    link->state = PRESENT;
    link->name[0] = "abcx"[random_below(4)];
    link->mtu++;
    begin_link(RTM_NEWLINK, index, link->name);
    mnl_attr_put_u32(message, IFLA_MTU, link->mtu);
    apply_message();
    for (other = 1; other <= LINKS && replace_old; other++)
        if (model[other].state == FADING && model[other].name[0] == link->name[0])
            model[other].state = ABSENT;
}

static void
follows_the_model(void **state)
{
    unsigned        now = 0, step, index;

    (void) state;
    open_rows();
    fadeout = 10;
    for (step = 0; step < 4000; step++) {
        replace_old = step / 500 % 2 != 0;
        change_at_random(now);
        if (random_below(6) == 0) {
            run_for(&loop, SECONDS(4));
            now += 4;
        }
        for (index = 1; index <= LINKS; index++) {
            if (model[index].state == FADING && now - model[index].since > 10)
                model[index].state = ABSENT;
            if (model[index].state != ABSENT && model[index].name[0] != 'x')
                expect_row(model[index].mtu, 0, "%u", index);
        }
        assert_expected(&netsnmp_mirror_if_table, IF_MTU);
    }
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        instance_test_case(a_deleted_link_fades_out_as_down),
        instance_test_case(the_settings_say_whether_rows_fade),
        instance_test_case(a_status_that_outlasted_the_fade_out_leaves_no_row),
        instance_test_case(an_index_that_returns_is_a_discontinuity),
        instance_test_case(a_flap_between_two_events_is_seen),
        instance_test_case(follows_the_model),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
