/* Requests that wait: how they are parked, resumed, bounded and ended. */

#include <errno.h>

#include "pdu.h"

static netsnmp_mirror_parking parking;
static netsnmp_handler_registration *reginfo;
static test_pdu pdus[NETSNMP_MIRROR_MAX_PARKED + 1], *const pdu = pdus;

static int
setup(void **state)
{
    static netsnmp_mirror_served served = { .table = &link_table, .parking = &parking };
    int             rc = instance_setup(state);

    served.netns = netns;
    slow_value = 0;
    netsnmp_mirror_parking_open(&parking, &loop, &table_policy);
    reginfo = netsnmp_mirror_register(&link_table, netsnmp_mirror_read, &served);
    begin_link(RTM_NEWLINK, 2, "e2");
    change_silently();
    return rc | netsnmp_mirror_pump_open(netns);
}

static int
teardown(void **state)
{
    size_t          i;

    for (i = 0; i < COUNT_OF(pdus); i++)
        end_pdu(&pdus[i]);
    netsnmp_unregister_handler(reginfo);
    assert_int_equal(parking.pdu_count, 0);
    assert_null(netns->waiters.first);
    return instance_teardown(state);
}

#define test_case(f) cmocka_unit_test_setup_teardown(f, setup, teardown)

static void
get(test_pdu *made, oid column)
{
    begin_pdu(made, column, 2);
    call_handlers(reginfo, made, MODE_GET);
}

static void
assert_answered(const test_pdu *asked, long value)
{
    assert_false(asked->request.delegated);
    assert_int_equal(asked->request.status, 0);
    assert_int_equal(asked->var.type, ASN_INTEGER);
    assert_int_equal(*asked->var.val.integer, value);
}

#define has_timed_out(asked) ((asked)->asp.flags & SNMP_AGENT_FLAGS_TIMED_OUT)

static void
deliver_slow_value(void)
{
    slow_value = 7;
    netsnmp_mirror_progress(netns);
    run_for(&loop, MS(5));
}

static void
requests_share_a_first_load(void **state)
{
    (void) state;
    get(&pdus[0], 1);
    get(&pdus[1], 1);
    assert_true(pdus[0].request.delegated && pdus[1].request.delegated);
    run_for(&loop, MS(1));
    get(&pdus[2], 1);
    assert_answered(&pdus[0], 1500);
    assert_answered(&pdus[1], 1500);
    assert_answered(&pdus[2], 1500);
    assert_int_equal(kernel.dumps, 1);
    assert_false(has_timed_out(pdu));
}

static void
a_load_that_is_stuck_gives_an_error_after_5_seconds(void **state)
{
    (void) state;
    kernel.stuck = 1;
    get(pdu, 1);
    run_for(&loop, MS(4990));
    assert_true(pdu->request.delegated);
    run_for(&loop, MS(20));
    assert_false(pdu->request.delegated);
    assert_int_equal(pdu->request.status, SNMP_ERR_GENERR);
    assert_true(has_timed_out(pdu));
}

static void
a_load_that_fails_gives_an_error_at_once(void **state)
{
    (void) state;
    kernel.error = EIO;
    get(pdu, 1);
    run_for(&loop, MS(1));
    assert_false(pdu->request.delegated);
    assert_int_equal(pdu->request.status, SNMP_ERR_GENERR);
}

static void
a_deadline_is_for_the_whole_pdu(void **state)
{
    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    get(pdu, 2);
    run_for(&loop, MS(500));
    get(&pdus[1], 1);
    assert_answered(&pdus[1], 1500);
    deliver_slow_value();
    assert_answered(pdu, 7);

    /* As the core calls again for a GETBULK's next repetition. */
    slow_value = 0;
    pdu->var.type = ASN_NULL;
    call_handlers(reginfo, pdu, MODE_GET);
    run_for(&loop, MS(285));
    assert_true(pdu->request.delegated);
    run_for(&loop, MS(20));
    assert_answered(pdu, 0);
    assert_true(has_timed_out(pdu));
}

static void
a_resumed_getbulk_moves_on_to_its_next_repetition(void **state)
{
    netsnmp_variable_list second = { 0 };

    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    begin_pdu(pdu, 1, 2);
    pdu->var.next_variable = &second;
    pdu->request.repeat = 1;
    call_handlers(reginfo, pdu, MODE_GETBULK);
    assert_true(pdu->request.delegated);
    assert_int_equal(pdu->var.name[link_table.entry_length], 1);
    assert_int_equal(pdu->request.repeat, 1);
    deliver_slow_value();
    assert_answered(pdu, 7);
    assert_int_equal(pdu->reqinfo.mode, MODE_GETBULK);
    assert_ptr_equal(pdu->request.requestvb, &second);
    assert_int_equal(second.name[link_table.entry_length], 2);
    /* The table ends there, so the core goes on to the next registration. */
    assert_int_equal(second.type, ASN_NULL);
}

static void
a_getbulk_may_wait_between_two_repetitions(void **state)
{
    netsnmp_variable_list second = { 0 }, third = { 0 };

    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    begin_pdu(pdu, 1, 1);
    pdu->var.next_variable = &second;
    second.next_variable = &third;
    pdu->request.repeat = 2;
    call_handlers(reginfo, pdu, MODE_GETBULK);
    assert_true(pdu->request.delegated);
    assert_int_equal(*pdu->var.val.integer, 1500);
    assert_ptr_equal(pdu->request.requestvb, &second);
    assert_int_equal(pdu->request.repeat, 1);
    deliver_slow_value();
    assert_answered(pdu, 1500);
    assert_int_equal(second.name[link_table.entry_length], 2);
    assert_int_equal(*second.val.integer, 7);
    assert_ptr_equal(pdu->request.requestvb, &third);
    assert_int_equal(pdu->request.repeat, 0);
}

static void
one_request_too_many_does_not_wait(void **state)
{
    size_t          i;

    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    for (i = 0; i < COUNT_OF(pdus); i++)
        get(&pdus[i], 2);
    assert_answered(&pdus[NETSNMP_MIRROR_MAX_PARKED], 0);
    deliver_slow_value();
    for (i = 0; i < NETSNMP_MIRROR_MAX_PARKED; i++)
        assert_answered(&pdus[i], 7);
}

static void
nor_does_one_without_memory(void **state)
{
    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    heap.fail_one_in = 1;
    get(pdu, 2);
    assert_answered(pdu, 0);
}

static void
a_pdu_may_be_freed_while_it_is_parked(void **state)
{
    test_pdu       *abandoned = malloc(sizeof(*abandoned));

    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    get(&pdus[0], 2);
    get(abandoned, 2);
    get(&pdus[1], 2);
    end_pdu(abandoned);
    free(abandoned);
    assert_int_equal(parking.pdu_count, 2);
    deliver_slow_value();
    assert_answered(&pdus[0], 7);
    assert_answered(&pdus[1], 7);
}

static void
clearing_ends_every_wait(void **state)
{
    (void) state;
    get(&pdus[0], 1);
    netsnmp_mirror_parking_clear(&parking);
    assert_false(pdus[0].request.delegated);
    assert_int_equal(pdus[0].request.status, SNMP_ERR_GENERR);
    get(&pdus[1], 1);
    assert_true(pdus[1].request.delegated);
}

static void
a_full_context_leaves_room_for_another(void **state)
{
    static char     tenant[] = "tenant";
    test_pdu       *last = &pdus[NETSNMP_MIRROR_MAX_PARKED];
    size_t          i;

    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    for (i = 0; i < NETSNMP_MIRROR_MAX_PARKED; i++)
        get(&pdus[i], 2);
    begin_pdu(last, 2, 2);
    last->header.contextName = tenant;
    last->header.contextNameLen = strlen(tenant);
    call_handlers(reginfo, last, MODE_GET);
    assert_true(last->request.delegated);
    deliver_slow_value();
    assert_answered(last, 7);
}

static void
a_policy_may_evict_the_oldest_instead(void **state)
{
    static const netsnmp_mirror_policy evicting = { .name = "evicting", .evicts_oldest = 1 };
    size_t          i;

    (void) state;
    parking.policy = &evicting;
    load_store(NETSNMP_MIRROR_LINKS);
    for (i = 0; i < COUNT_OF(pdus); i++)
        get(&pdus[i], 2);
    assert_answered(pdu, 0);
    assert_true(has_timed_out(pdu));
    deliver_slow_value();
    for (i = 1; i < COUNT_OF(pdus); i++)
        assert_answered(&pdus[i], 7);
}

static void
progress_elsewhere_causes_no_attempt(void **state)
{
    netsnmp_mirror_netns *other = netsnmp_mirror_netns_new(&loop, netns->settings);

    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    get(pdu, 2);
    slow_value = 7;
    netsnmp_mirror_progress(other);
    run_for(&loop, MS(5));
    assert_true(pdu->request.delegated);
    netsnmp_mirror_netns_free(other);
}

static void
a_deadline_runs_from_the_arrival_but_leaves_a_little(void **state)
{
    netsnmp_mirror_query query = { .now = SECONDS(100) };

    (void) state;
    query.deadlines.began = SECONDS(99);
    query.deadlines.spent = SECONDS(2);
    assert_int_equal(netsnmp_mirror_deadline(&query, SECONDS(5)), SECONDS(102));
    assert_int_equal(netsnmp_mirror_deadline(&query, MS(800)), SECONDS(100) + MS(160));
    query.deadlines.spent = SECONDS(400);
    assert_int_equal(netsnmp_mirror_deadline(&query, SECONDS(300)), SECONDS(101));
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        test_case(requests_share_a_first_load),
        test_case(a_load_that_is_stuck_gives_an_error_after_5_seconds),
        test_case(a_load_that_fails_gives_an_error_at_once),
        test_case(a_deadline_is_for_the_whole_pdu),
        test_case(a_resumed_getbulk_moves_on_to_its_next_repetition),
        test_case(a_getbulk_may_wait_between_two_repetitions),
        test_case(one_request_too_many_does_not_wait),
        test_case(nor_does_one_without_memory),
        test_case(a_pdu_may_be_freed_while_it_is_parked),
        test_case(clearing_ends_every_wait),
        test_case(a_full_context_leaves_room_for_another),
        test_case(a_policy_may_evict_the_oldest_instead),
        test_case(progress_elsewhere_causes_no_attempt),
        test_case(a_deadline_runs_from_the_arrival_but_leaves_a_little),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
