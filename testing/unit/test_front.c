/* The handler in front of a stock module: what a SET lends it, and when. */

#include "pdu.h"

#include "netlink-mirror/request/front.h"

static netsnmp_mirror_front front;
static netsnmp_handler_registration *reginfo;
static netsnmp_cache *cache;
static test_pdu pdu;
static int      stock_error;

/* What has been done to the stock module, a word for each call. */
static char     calls[256];
static netsnmp_index lent[4];
static oid      lent_ids[4];

static void
note(const char *word)
{
    if (calls[0])
        strlcat(calls, " ", sizeof(calls));
    strlcat(calls, word, sizeof(calls));
}

#define assert_calls(text) (assert_string_equal(calls, text), calls[0] = '\0')

static int
load_rows(netsnmp_cache *loading, void *container)
{
    (void) loading, (void) container;
    note("load");
    return 0;
}

static void
free_rows(netsnmp_cache *freeing, void *container)
{
    (void) freeing;
    note("free");
    CONTAINER_CLEAR((netsnmp_container *) container, NULL, NULL);
}

/* Notes the phase, and how many rows it finds. */
static int
stock_handler(netsnmp_mib_handler *handler, netsnmp_handler_registration *registration,
              netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    static const char *const phases[] = {
        "reserve1", "reserve2", "action", "commit", "release", "undo"
    };
    char            word[32];

    (void) handler, (void) registration;
    assert_in_range(reqinfo->mode, MODE_SET_RESERVE1, MODE_SET_UNDO);
    assert_false(requests->delegated);
    snprintf(word, sizeof(word), "%s:%zu", phases[reqinfo->mode],
             CONTAINER_SIZE((netsnmp_container *) cache->magic));
    note(word);
    if (reqinfo->mode == MODE_SET_ACTION) {
        begin_link(RTM_NEWLINK, 2, "e2");
        mnl_attr_put_u32(message, IFLA_MTU, 9000);
        change_and_announce();
    }
    return stock_error;
}

static void
begin_set(netsnmp_mirror_netns *of)
{
    assert_ptr_equal(of, netns);
    note("begin");
}

static void
end_set(netsnmp_mirror_netns *of)
{
    assert_ptr_equal(of, netns);
    note("end");
}

static void
lend(const netsnmp_mirror_loan *loan)
{
    oid             row = loan->index.id[0];

    assert_int_equal(netsnmp_mirror_loan_value(loan, 1), 1500);
    lent_ids[row] = row;
    lent[row] = (netsnmp_index) { 1, &lent_ids[row] };
    CONTAINER_INSERT(loan->container, &lent[row]);
    note("lend");
}

static int
refuses(const void *row, oid column)
{
    (void) row;
    return column == 2;
}

static int
setup(void **state)
{
    static const netsnmp_mirror_stock_module module = {
        .begin_set = begin_set, .end_set = end_set, .lend = lend, .refuses = refuses
    };
    static netsnmp_mirror_parking parking;
    int             rc = instance_setup(state), link;
    netsnmp_container *rows = netsnmp_container_get_binary_array();

    for (link = 2; link <= 3; link++) {
        begin_link(RTM_NEWLINK, link, "e");
        change_silently();
    }
    netsnmp_mirror_parking_open(&parking, &loop, &table_policy);
    front = (netsnmp_mirror_front) {
        .served = { .table = &link_table, .netns = netns, .parking = &parking }, .module = &module
    };
    assert_int_equal(netsnmp_mirror_front_table(&front), 0);

    rows->compare = netsnmp_compare_netsnmp_index;
    cache = netsnmp_cache_create(30, load_rows, free_rows, NULL, 0);
    cache->magic = rows;
    reginfo = netsnmp_create_handler_registration(link_table.name, stock_handler, link_table.entry,
                                                  link_table.entry_length, HANDLER_CAN_RWRITE);
    netsnmp_inject_handler(reginfo, netsnmp_cache_handler_get(cache));
    netsnmp_register_handler(reginfo);
    /* The second time, as after SIGHUP, it is there already. */
    assert_int_equal(netsnmp_mirror_front_table(&front), 1);
    assert_int_equal(netsnmp_mirror_front_table(&front), 1);
    calls[0] = '\0';
    stock_error = 0;
    return rc | netsnmp_mirror_pump_open(netns);
}

static int
teardown(void **state)
{
    netsnmp_container *rows = cache->magic;

    end_pdu(&pdu);
    netsnmp_unregister_handler(reginfo);
    netsnmp_cache_free(cache);
    CONTAINER_FREE(rows);
    return instance_teardown(state);
}

#define test_case(f) cmocka_unit_test_setup_teardown(f, setup, teardown)

static void
reserve(oid column, oid row)
{
    load_store(NETSNMP_MIRROR_LINKS);
    begin_pdu(&pdu, column, row);
    call_handlers(reginfo, &pdu, MODE_SET_RESERVE1);
}

static long
mtu_of_link_2(void)
{
    test_pdu        get;

    begin_pdu(&get, 1, 2);
    call_handlers(reginfo, &get, MODE_GET);
    assert_int_equal(get.var.type, ASN_INTEGER);
    return get.var.val.integer ? *get.var.val.integer : 0;
}

static void
a_read_never_reaches_stock(void **state)
{
    (void) state;
    load_store(NETSNMP_MIRROR_LINKS);
    assert_int_equal(mtu_of_link_2(), 1500);
    assert_calls("");
}

static void
a_set_is_lent_its_row_and_reads_back_at_once(void **state)
{
    int             mode;

    (void) state;
    reserve(1, 2);
    for (mode = MODE_SET_RESERVE2; mode <= MODE_SET_COMMIT; mode++)
        call_handlers(reginfo, &pdu, mode);
    assert_int_equal(pdu.request.status, 0);
    assert_int_equal(mtu_of_link_2(), 9000);
    end_pdu(&pdu);
    assert_calls("free begin lend reserve1:1 reserve2:1 action:1 commit:1 end");

    /* The next finds none of its rows, and none for an index that does not exist. */
    reserve(1, 9);
    assert_calls("free begin reserve1:0");
}

static void
a_handler_called_twice_in_a_phase_begins_and_ends_once(void **state)
{
    (void) state;
    reserve(1, 2);
    call_handlers(reginfo, &pdu, MODE_SET_RESERVE1);
    pdu.var.name[pdu.var.name_length - 1] = 3;
    call_handlers(reginfo, &pdu, MODE_SET_RESERVE1);
    assert_calls("free begin lend reserve1:1 reserve1:1 lend reserve1:2");
    call_handlers(reginfo, &pdu, MODE_SET_FREE);
    call_handlers(reginfo, &pdu, MODE_SET_FREE);
    end_pdu(&pdu);
    assert_calls("release:2 release:2 end");
}

static void
emptying_the_cache_spares_the_lent_rows(void **state)
{
    (void) state;
    reserve(1, 2);
    /* As nsCacheStatus does. */
    cache->free_cache(cache, cache->magic);
    cache->valid = 0;
    call_handlers(reginfo, &pdu, MODE_SET_RESERVE2);
    assert_calls("free begin lend reserve1:1 reserve2:1");
}

static void
a_refusal_comes_after_the_checks_of_stock(void **state)
{
    (void) state;
    reserve(2, 2);
    assert_int_equal(pdu.request.status, 0);
    call_handlers(reginfo, &pdu, MODE_SET_RESERVE2);
    assert_int_equal(pdu.request.status, SNMP_ERR_GENERR);
    end_pdu(&pdu);

    reserve(2, 2);
    stock_error = SNMP_ERR_WRONGVALUE;
    call_handlers(reginfo, &pdu, MODE_SET_RESERVE2);
    assert_int_equal(pdu.request.status, SNMP_ERR_WRONGVALUE);
}

static void
a_set_waits_for_the_first_load(void **state)
{
    (void) state;
    begin_pdu(&pdu, 1, 2);
    call_handlers(reginfo, &pdu, MODE_SET_RESERVE1);
    assert_true(pdu.request.delegated);
    assert_calls("");
    run_for(&loop, MS(1));
    assert_false(pdu.request.delegated);
    assert_calls("free begin lend reserve1:1");
}

static void
a_set_whose_load_is_stuck_never_begins(void **state)
{
    (void) state;
    kernel.stuck = 1;
    begin_pdu(&pdu, 1, 2);
    call_handlers(reginfo, &pdu, MODE_SET_RESERVE1);
    run_for(&loop, SECONDS(6));
    assert_false(pdu.request.delegated);
    assert_int_equal(pdu.request.status, SNMP_ERR_RESOURCEUNAVAILABLE);
    end_pdu(&pdu);
    assert_calls("");
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        test_case(a_read_never_reaches_stock),
        test_case(a_set_is_lent_its_row_and_reads_back_at_once),
        test_case(a_handler_called_twice_in_a_phase_begins_and_ends_once),
        test_case(emptying_the_cache_spares_the_lent_rows),
        test_case(a_refusal_comes_after_the_checks_of_stock),
        test_case(a_set_waits_for_the_first_load),
        test_case(a_set_whose_load_is_stuck_never_begins),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
