/* When the sampler asks the kernel, and what a request gets meanwhile. */

#include <errno.h>

#include "instance.h"

#include "netlink-mirror/netns/sampler.h"

#define WAITS (-1)
#define NO_VALUE (-2)
#define GONE (-3)

/* Every link has the same value. */
static struct {
    long            value;
    uint32_t        omitted, deleted;
    int             dump_error;
    unsigned        asked_one, asked_all;
} driver;

static int
fetch_one(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link, void *value)
{
    assert_non_null(sock);
    driver.asked_one++;
    *(long *) value = driver.value;
    return link->if_index == driver.deleted ? -ENODEV : 0;
}

static int
fetch_all(netsnmp_mirror_socket *sock, netsnmp_mirror_samples *samples)
{
    uint32_t        link;

    assert_non_null(sock);
    driver.asked_all++;
    for (link = 1; link <= netsnmp_mirror_count(&netns->links); link++)
        if (link != driver.omitted && link != driver.deleted)
            netsnmp_mirror_samples_add(samples, link, NULL, &driver.value);
    return -driver.dump_error;
}

static netsnmp_mirror_source source;

static void
make_links(int count)
{
    memset(&driver, 0, sizeof(driver));
    driver.value = 7;
    source = (netsnmp_mirror_source) { sizeof(long), 0, 0, 0, fetch_one, fetch_all };
    while (count)
        apply_link(RTM_NEWLINK, count--, "e", LINK_UP);
}

static long
attempt(netsnmp_mirror_query *query, uint32_t link)
{
    netsnmp_mirror_demand demand = { .source = &source, .max_age = query->max_age };
    const long     *value;

    demand.link = netsnmp_mirror_link_at(netns, link);
    query->now = netsnmp_mirror_now();
    query->wait_until = 0;
    value = netsnmp_mirror_best_sample(query, &demand);
    return query->wait_until ? WAITS : value ? *value : demand.link_gone ? GONE : NO_VALUE;
}

/* A whole request.  Sets waited to how long it took. */
static uint64_t waited;

static long
request(uint32_t link)
{
    netsnmp_mirror_query query = new_query();
    int             attempts = 0;
    long            value;

    while ((value = attempt(&query, link)) == WAITS) {
        assert_true(++attempts < 10);
        netsnmp_mirror_loop_run(&loop, query.wait_until);
    }
    waited = attempts ? fake_clock.now - query.deadlines.began : 0;
    netsnmp_mirror_loop_run(&loop, 0);
    return value;
}

static void
a_small_host_is_dumped_at_once(void **state)
{
    uint32_t        link;

    (void) state;
    make_links(10);
    for (link = 1; link <= 10; link++)
        assert_int_equal(request(link), 7);
    assert_int_equal(driver.asked_one, 0);
    assert_int_equal(driver.asked_all, 1);
}

static void
a_large_host_is_asked_one_by_one_and_then_for_all(void **state)
{
    uint32_t        link;

    (void) state;
    make_links(1280);
    for (link = 1; link <= 1280; link++) {
        assert_int_equal(request(link), 7);
        assert_int_equal(driver.asked_all, link > 10);
    }
    assert_in_range(driver.asked_one, 10, 11);
}

static void
a_steady_reader_never_waits_and_an_idle_sampler_rests(void **state)
{
    size_t          bytes;
    int             step;

    (void) state;
    make_links(10);
    request(1);
    for (step = 0; step < 300; step++) {
        driver.value++;
        run_for(&loop, MS(100));
        assert_in_range(request(1 + random_below(10)), SNMP_MAX(driver.value - 30, 7),
                        driver.value);
        assert_int_equal(waited, 0);
    }
    assert_in_range(driver.asked_all, 10, 21);

    driver.asked_all = 0;
    bytes = heap.bytes;
    run_for(&loop, SECONDS(30));
    assert_int_equal(driver.asked_all + driver.asked_one + kernel.open_sockets, 0);
    assert_true(heap.bytes < bytes);
    assert_null(loop.timers);
}

static void
a_stuck_job_gives_the_old_value(void **state)
{
    (void) state;
    make_links(10);
    request(1);
    driver.value = 8;
    run_for(&loop, SECONDS(4));
    kernel.stuck = 1;
    assert_int_equal(request(1), 7);
    assert_in_range(waited, MS(100), MS(102));
    /* Once is enough to know that the kernel is slow. */
    assert_int_equal(request(2), 7);
    assert_int_equal(waited, 0);
    release_jobs();
    netsnmp_mirror_loop_run(&loop, 0);
    assert_int_equal(request(1), 8);
    assert_int_equal(driver.asked_all, 2);
}

static void
a_stuck_first_job_gives_nothing_in_time(void **state)
{
    (void) state;
    make_links(10);
    kernel.stuck = 1;
    assert_int_equal(request(1), NO_VALUE);
    assert_in_range(waited, SECONDS(5), SECONDS(5) + MS(2));
    run_for(&loop, SECONDS(60));
    release_jobs();
    netsnmp_mirror_loop_run(&loop, 0);
    assert_int_equal(request(1), 7);
}

static void
a_link_that_a_dump_omits_is_asked_by_itself(void **state)
{
    (void) state;
    make_links(10);
    source.flags = NETSNMP_MIRROR_OMITS_ZERO;
    driver.omitted = 3;
    assert_int_equal(request(3), 7);
    assert_int_equal(request(3), 7);
    assert_int_equal(driver.asked_all, 1);
    assert_int_equal(driver.asked_one, 1);
}

static void
a_dump_confirms_a_zero_by_omitting_it(void **state)
{
    int             step;

    (void) state;
    make_links(10);
    source.flags = NETSNMP_MIRROR_OMITS_ZERO;
    driver.omitted = 3;
    driver.value = 0;
    for (step = 0; step < 50; step++) {
        assert_int_equal(request(3), 0);
        run_for(&loop, MS(200));
    }
    assert_int_equal(driver.asked_one, 1);
}

static void
a_link_that_has_gone_is_no_failure(void **state)
{
    (void) state;
    make_links(10);
    driver.deleted = 3;
    assert_int_equal(request(3), GONE);
    assert_int_equal(request(3), GONE);
    assert_int_equal(driver.asked_one, 1);

    /* Where all there is is the dump, its silence says so. */
    run_for(&loop, SECONDS(4));
    source.fetch_one = NULL;
    assert_int_equal(request(3), GONE);
    assert_int_equal(driver.asked_all, 2);
}

static void
a_failed_dump_falls_back_on_single_links(void **state)
{
    (void) state;
    make_links(10);
    driver.dump_error = EOPNOTSUPP;
    assert_int_equal(request(1), 7);
    assert_int_equal(request(2), 7);
    assert_int_equal(driver.asked_all, 1);
    assert_int_equal(driver.asked_one, 2);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        instance_test_case(a_small_host_is_dumped_at_once),
        instance_test_case(a_large_host_is_asked_one_by_one_and_then_for_all),
        instance_test_case(a_steady_reader_never_waits_and_an_idle_sampler_rests),
        instance_test_case(a_stuck_job_gives_the_old_value),
        instance_test_case(a_stuck_first_job_gives_nothing_in_time),
        instance_test_case(a_link_that_a_dump_omits_is_asked_by_itself),
        instance_test_case(a_dump_confirms_a_zero_by_omitting_it),
        instance_test_case(a_link_that_has_gone_is_no_failure),
        instance_test_case(a_failed_dump_falls_back_on_single_links),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
