/* The pump and sync against the fake kernel: loads, overruns, audits and failures. */

#include <errno.h>

#include "instance.h"

#define STORE NETSNMP_MIRROR_NEIGHBOURS
#define NEIGHBOURS 16

/* A bit for each link on which the kernel has a neighbour. */
static unsigned present;

static int
setup(void **state)
{
    present = 0;
    return instance_setup(state);
}

#define test_case(f) cmocka_unit_test_setup_teardown(f, setup, instance_teardown)

static void
toggle(int link, void (*change)(void))
{
    present ^= 1U << link;
    begin_neighbour(present >> link & 1 ? RTM_NEWNEIGH : RTM_DELNEIGH, "192.0.2.2", link,
                    NUD_STALE);
    change();
}

static unsigned
held(void)
{
    const netsnmp_mirror_neighbour *neighbour;
    netsnmp_btree_cursor cursor;
    unsigned        links = 0;

    for (neighbour = netsnmp_mirror_first(&netns->neighbours, NULL, &cursor); neighbour;
         neighbour = netsnmp_mirror_next(&netns->neighbours, &cursor))
        links |= 1U << neighbour->if_index;
    return links;
}

static netsnmp_mirror_status
status_of(int store)
{
    netsnmp_mirror_status status;

    netsnmp_mirror_get_status(netns, store, &status);
    return status;
}

static int
read_store(int store)
{
    return netsnmp_mirror_need(netns, NETSNMP_MIRROR_BIT(store), netsnmp_mirror_now());
}

/* Reads a store once an audit is due, and stops as soon as that has ended. */
static void
audit(int store)
{
    uint32_t        audits = status_of(store).audits;
    uint64_t        deadline;

    run_for(&loop, SECONDS(4));
    assert_int_equal(read_store(store), 1);
    for (deadline = fake_clock.now + SECONDS(1); status_of(store).audits == audits;
         netsnmp_mirror_loop_run(&loop, deadline))
        assert_true(fake_clock.now < deadline);
}

static void
load_two(void)
{
    toggle(1, change_and_announce);
    toggle(2, change_and_announce);
    load_store(STORE);
}

static void
swap_2_for_3_once(void)
{
    toggle(2, change_and_announce);
    toggle(3, change_and_announce);
    kernel.during_dump = NULL;
}

static void
a_first_load_replays_the_events_of_its_time(void **state)
{
    (void) state;
    kernel.during_dump = swap_2_for_3_once;
    load_two();
    assert_int_equal(kernel.dumps, 1);
    assert_int_equal(held(), 1 << 1 | 1 << 3);
    /* They may have made the dump skip something, so another follows. */
    assert_false(status_of(STORE).in_sync);
    run_for(&loop, SECONDS(1));
    assert_true(status_of(STORE).in_sync);
    assert_int_equal(kernel.dumps, 2);
    assert_int_equal(status_of(STORE).repairs, 0);
}

static void
events_need_no_dump_and_an_unread_store_no_audit(void **state)
{
    (void) state;
    load_two();
    swap_2_for_3_once();
    run_for(&loop, MS(5));
    assert_int_equal(held(), present);
    toggle(4, change_and_announce);
    netsnmp_mirror_catch_up(netns);
    assert_int_equal(held(), present);
    run_for(&loop, SECONDS(3600));
    assert_int_equal(kernel.dumps, 1);
    assert_int_equal(status_of(STORE).events, 3);
    assert_null(loop.timers);
}

static void
an_overrun_resyncs_its_own_channel(void **state)
{
    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    load_two();
    /* Replayed without the deletion after it, this event would bring 3 back. */
    toggle(3, change_and_announce);
    toggle(3, change_and_overrun);
    toggle(4, change_and_announce);
    netsnmp_mirror_catch_up(netns);
    assert_false(status_of(STORE).in_sync);
    assert_int_equal(read_store(STORE), 1);
    run_for(&loop, MS(20));
    assert_int_equal(held(), present);
    assert_true(status_of(STORE).in_sync);
    assert_int_equal(status_of(STORE).overruns, 1);
    assert_int_equal(status_of(STORE).resyncs, 1);
    assert_int_equal(status_of(STORE).repairs, 0);
    assert_int_equal(status_of(NETSNMP_MIRROR_LINKS).resyncs, 0);
}

static void
an_audit_repairs_what_no_event_announced(void **state)
{
    const netsnmp_mirror_neighbour *untouched;

    (void) state;
    load_two();
    audit(STORE);
    assert_int_equal(status_of(STORE).repairs, 0);
    toggle(2, change_silently);
    toggle(3, change_silently);
    audit(STORE);
    assert_int_equal(held(), present);
    assert_int_equal(status_of(STORE).repairs, 2);
    assert_int_equal(status_of(STORE).resyncs, 0);
    untouched = netsnmp_mirror_first(&netns->neighbours, NULL, NULL);
    assert_int_equal(untouched->stamps.changed, 0);
}

static void
toggle_9(void)
{
    toggle(9, change_and_announce);
}

static void
a_disturbed_audit_removes_nothing_until_the_second(void **state)
{
    (void) state;
    load_two();
    toggle(2, change_silently);
    kernel.skipped = 1;
    kernel.during_dump = toggle_9;
    audit(STORE);
    assert_int_equal(held(), present | 1 << 2);
    assert_int_equal(status_of(STORE).repairs, 0);
    run_for(&loop, SECONDS(1));
    assert_int_equal(status_of(STORE).audits, 2);
    assert_int_equal(held(), present);
    assert_int_equal(status_of(STORE).repairs, 1);
}

/* In five minutes of reading and of churn. */
static uint32_t
audits_at_a_cost_of(uint64_t cpu)
{
    uint32_t        before = status_of(STORE).audits;
    int             i;

    kernel.dump_cpu = cpu;
    for (i = 0; i < 1500; i++) {
        toggle_9();
        read_store(STORE);
        run_for(&loop, MS(200));
    }
    return status_of(STORE).audits - before;
}

static void
the_audit_period_follows_the_cost(void **state)
{
    (void) state;
    load_two();
    kernel.during_dump = toggle_9;
    assert_in_range(audits_at_a_cost_of(MS(1)), 90, 100);
    /* At most 0.2% of a core. */
    assert_in_range(audits_at_a_cost_of(MS(50)), 8, 12);
    assert_int_equal(status_of(STORE).repairs, 0);
}

static void
a_failed_load_is_tried_again_at_a_pace(void **state)
{
    (void) state;
    toggle(1, change_and_announce);
    kernel.error = EIO;
    netsnmp_mirror_pump_open(netns);
    assert_int_equal(read_store(STORE), 0);
    run_for(&loop, SECONDS(10));
    assert_int_equal(read_store(STORE), -1);
    assert_in_range(kernel.dumps, 10, 21);
    kernel.error = 0;
    run_for(&loop, SECONDS(1));
    assert_int_equal(read_store(STORE), 1);
    assert_int_equal(held(), present);
}

static void
a_failed_resync_keeps_the_store(void **state)
{
    (void) state;
    load_two();
    kernel.error = EIO;
    toggle(3, change_and_overrun);
    run_for(&loop, SECONDS(2));
    assert_int_equal(read_store(STORE), 1);
    assert_int_equal(held(), 1 << 1 | 1 << 2);
    assert_false(status_of(STORE).in_sync);
    kernel.error = 0;
    run_for(&loop, SECONDS(1));
    assert_int_equal(held(), present);
    assert_true(status_of(STORE).in_sync);
}

static void
churn(void)
{
    while (random_below(2))
        toggle(1 + (int) random_below(NEIGHBOURS),
               random_below(10) ? change_and_announce : change_and_overrun);
}

static void
converges_after_any_loss_without_an_audit(void **state)
{
    int             round, step;

    (void) state;
    load_two();
    for (round = 0; round < 100; round++) {
        kernel.during_dump = churn;
        heap.fail_one_in = random_below(3) ? 0 : 10;
        for (step = 0; step < 10; step++) {
            churn();
            kernel.error = random_below(10) ? 0 : EIO;
            read_store(STORE);
            run_for(&loop, MS(random_below(1U << random_below(12))));
            netsnmp_mirror_loop_run(&loop, 0);
        }
        kernel.during_dump = NULL;
        kernel.error = 0;
        heap.fail_one_in = 0;
        run_for(&loop, SECONDS(2));
        assert_true(status_of(STORE).in_sync);
        assert_int_equal(held(), present);
    }
    assert_int_equal(status_of(STORE).repairs, 0);
    assert_true(status_of(STORE).resyncs > 0 && status_of(STORE).audits > 0);
}

static void
change_route(unsigned type, const char *destination, int link, void (*change)(void))
{
    begin_route(type, destination, 16);
    mnl_attr_put_u32(message, RTA_OIF, link);
    change();
}

static void
add_a_route_once(void)
{
    change_route(RTM_NEWROUTE, "10.3.0.0", 2, change_and_announce);
    kernel.during_dump = NULL;
}

static void
an_audit_of_routes_counts_only_what_events_missed(void **state)
{
    (void) state;
    change_route(RTM_NEWROUTE, "10.1.0.0", 2, change_and_announce);
    load_store(NETSNMP_MIRROR_ROUTES);
    change_route(RTM_DELROUTE, "10.1.0.0", 2, change_silently);
    change_route(RTM_NEWROUTE, "10.2.0.0", 2, change_silently);
    kernel.during_dump = add_a_route_once;
    audit(NETSNMP_MIRROR_ROUTES);
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).repairs, 2);
    assert_walk(netsnmp_mirror_ip_route_table, 2, "10.2.0.0=2 10.3.0.0=2");
}

static void
a_route_that_may_have_left_with_its_link_causes_a_resync(void **state)
{
    (void) state;
    change_route(RTM_NEWROUTE, "2001::", 2, change_and_announce);
    load_store(NETSNMP_MIRROR_ROUTES);
    begin_link(RTM_NEWLINK, 3, "e3");
    change_and_announce();
    run_for(&loop, SECONDS(1));
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).resyncs, 0);

    begin_link(RTM_NEWLINK, 2, "e2");
    change_and_announce();
    change_route(RTM_DELROUTE, "2001::", 2, change_silently);
    run_for(&loop, SECONDS(1));
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).resyncs, 1);
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).rows, 0);
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).repairs, 0);
}

static void
change_address(unsigned type, int link)
{
    begin_address(type, AF_INET, 32, link);
    put_address(IFA_LOCAL, "192.0.2.1");
    change_and_announce();
}

static void
a_lost_address_takes_a_route_whose_event_is_read_long_after(void **state)
{
    int             i;

    (void) state;
    load_store(NETSNMP_MIRROR_ROUTES);
    for (i = 0; i < 400; i++)
        change_route(i % 2 ? RTM_DELROUTE : RTM_NEWROUTE, "10.2.0.0", 3, change_and_announce);
    change_address(RTM_NEWADDR, 2);
    change_route(RTM_NEWROUTE, "10.1.0.0", 2, change_and_announce);
    change_address(RTM_DELADDR, 2);
    change_route(RTM_DELROUTE, "10.1.0.0", 2, change_silently);
    fake_clock.tick = MS(1);
    run_for(&loop, SECONDS(10));
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).events, 401);
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).rows, 0);
}

static void
flush_the_route_once(void)
{
    change_route(RTM_DELROUTE, "10.1.0.0", 2, change_silently);
    kernel.during_dump = NULL;
}

static void
a_lost_address_takes_a_route_that_only_a_slow_resync_holds(void **state)
{
    (void) state;
    change_address(RTM_NEWADDR, 2);
    load_store(NETSNMP_MIRROR_ROUTES);
    run_for(&loop, SECONDS(1));
    kernel.stuck = 1;
    change_route(RTM_NEWROUTE, "10.1.0.0", 2, change_and_overrun);
    run_for(&loop, SECONDS(1));
    change_address(RTM_DELADDR, 2);
    run_for(&loop, SECONDS(1));
    /* As if the dump had read the route before the address went. */
    kernel.during_dump = flush_the_route_once;
    release_jobs();
    run_for(&loop, SECONDS(10));
    assert_true(status_of(NETSNMP_MIRROR_ROUTES).in_sync);
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).rows, 0);
}

static void
a_lost_address_that_no_route_needs_causes_no_dump(void **state)
{
    (void) state;
    change_route(RTM_NEWROUTE, "10.1.0.0", 3, change_and_announce);
    change_address(RTM_NEWADDR, 2);
    load_store(NETSNMP_MIRROR_ROUTES);
    run_for(&loop, SECONDS(1));
    change_address(RTM_DELADDR, 2);
    run_for(&loop, MS(20));
    assert_int_equal(status_of(NETSNMP_MIRROR_ADDRESSES).rows, 0);
    assert_true(status_of(NETSNMP_MIRROR_ROUTES).in_sync);
    run_for(&loop, SECONDS(1));
    assert_int_equal(status_of(NETSNMP_MIRROR_ROUTES).resyncs, 0);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        test_case(a_first_load_replays_the_events_of_its_time),
        test_case(events_need_no_dump_and_an_unread_store_no_audit),
        test_case(an_overrun_resyncs_its_own_channel),
        test_case(an_audit_repairs_what_no_event_announced),
        test_case(a_disturbed_audit_removes_nothing_until_the_second),
        test_case(the_audit_period_follows_the_cost),
        test_case(a_failed_load_is_tried_again_at_a_pace),
        test_case(a_failed_resync_keeps_the_store),
        test_case(converges_after_any_loss_without_an_audit),
        test_case(an_audit_of_routes_counts_only_what_events_missed),
        test_case(a_route_that_may_have_left_with_its_link_causes_a_resync),
        test_case(a_lost_address_takes_a_route_whose_event_is_read_long_after),
        test_case(a_lost_address_takes_a_route_that_only_a_slow_resync_holds),
        test_case(a_lost_address_that_no_route_needs_causes_no_dump),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
