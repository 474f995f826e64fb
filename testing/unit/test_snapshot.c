/* When a snapshot is read and freed, and what a request gets meanwhile. */

#include <errno.h>

#include "instance.h"

#include "netlink-mirror/netns/snapshot.h"

#define FAILED (-1)

/* The contents are the number of the reading. */
static struct {
    int             readings, held, error;
} host;

static int
read_host(const netsnmp_mirror_reader *reader, void **contents)
{
    int            *number = *contents = malloc(sizeof(*number));

    (void) reader;
    assert_non_null(number);
    *number = ++host.readings;
    host.held++;
    return -host.error;
}

static void
free_contents(void *contents)
{
    host.held -= contents != NULL;
    free(contents);
}

static const netsnmp_mirror_reader reader = { "the host", read_host, free_contents, 0 };
static const netsnmp_mirror_reader owners = { "its owners", read_host, free_contents, 0 };

enum { PLAIN, MID_WALK, OWNERS };

static int
request(int kind)
{
    netsnmp_mirror_query query = { .netns = netns };
    const int      *contents = NULL;

    run_for(&loop, MS(1));
    while (netsnmp_mirror_try_again(&query)) {
        query.mid_walk = kind == MID_WALK;
        contents = kind == OWNERS ? netsnmp_mirror_snapshot_after(&query, &owners, &reader) :
            netsnmp_mirror_snapshot(&query, &reader, SECONDS(3));
    }
    assert_int_equal(query.failed, !contents);
    return contents ? *contents : FAILED;
}

static void
contents_serve_for_their_age_and_go_when_nobody_polls(void **state)
{
    (void) state;
    memset(&host, 0, sizeof(host));
    assert_int_equal(request(PLAIN), 1);
    run_for(&loop, SECONDS(2));
    assert_int_equal(request(PLAIN), 1);
    run_for(&loop, SECONDS(2));
    assert_int_equal(request(PLAIN), 2);
    run_for(&loop, SECONDS(9));
    assert_int_equal(host.held, 1);
    run_for(&loop, SECONDS(600));
    assert_int_equal(host.held, 0);
    assert_int_equal(host.readings, 2);
}

static void
a_walk_keeps_its_contents_but_not_for_ever(void **state)
{
    int             second;

    (void) state;
    memset(&host, 0, sizeof(host));
    for (second = 0; second < 30; second++) {
        assert_int_equal(request(MID_WALK), 1);
        run_for(&loop, SECONDS(1));
    }
    run_for(&loop, SECONDS(1));
    assert_int_equal(request(MID_WALK), 2);
    run_for(&loop, SECONDS(6));
    assert_int_equal(request(MID_WALK), 3);
}

static void
a_stuck_reading_gives_way_to_the_last(void **state)
{
    uint64_t        began;

    (void) state;
    memset(&host, 0, sizeof(host));
    assert_int_equal(request(PLAIN), 1);
    run_for(&loop, SECONDS(4));
    kernel.stuck = 1;
    began = fake_clock.now;
    assert_int_equal(request(PLAIN), 1);
    assert_int_equal(request(PLAIN), 1);
    assert_in_range(fake_clock.now - began, MS(800), MS(806));
    release_jobs();
    run_for(&loop, MS(1));
    assert_int_equal(request(PLAIN), 2);
}

static void
a_failure_is_no_empty_table_and_is_tried_again(void **state)
{
    (void) state;
    memset(&host, 0, sizeof(host));
    host.error = EIO;
    assert_int_equal(request(PLAIN), FAILED);
    assert_int_equal(request(PLAIN), FAILED);
    assert_int_equal(host.readings, 1);
    host.error = 0;
    run_for(&loop, SECONDS(1));
    assert_int_equal(request(PLAIN), 2);
    assert_int_equal(host.held, 1);
}

static void
what_explains_a_snapshot_is_read_after_it(void **state)
{
    (void) state;
    memset(&host, 0, sizeof(host));
    assert_int_equal(request(PLAIN), 1);
    assert_int_equal(request(OWNERS), 2);
    run_for(&loop, SECONDS(4));
    assert_int_equal(request(OWNERS), 2);
    assert_int_equal(request(PLAIN), 3);
    assert_int_equal(request(OWNERS), 4);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        instance_test_case(contents_serve_for_their_age_and_go_when_nobody_polls),
        instance_test_case(a_walk_keeps_its_contents_but_not_for_ever),
        instance_test_case(a_stuck_reading_gives_way_to_the_last),
        instance_test_case(a_failure_is_no_empty_table_and_is_tried_again),
        instance_test_case(what_explains_a_snapshot_is_read_after_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
