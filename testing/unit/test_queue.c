/* The queue between the threads, and the schedule of resyncs. */

#include <poll.h>
#include <string.h>

#include "netlink-mirror/kernel/queue.h"
#include "netlink-mirror/kernel/schedule.h"

#include "support.h"

#define MS NETSNMP_MIRROR_MS

/* An event whose size and contents follow from its number. */
static const netsnmp_mirror_event *
numbered(uint32_t number)
{
    static struct {
        netsnmp_mirror_event event;
        uint32_t        record[64];
    } made;
    size_t          i;

    made.event.size = sizeof(made.event) + 8 * (1 + number % 32);
    for (i = 0; i < COUNT_OF(made.record); i++)
        made.record[i] = number;
    return &made.event;
}

static int
is_readable(int fd)
{
    struct pollfd   watched = { fd, POLLIN, 0 };

    return poll(&watched, 1, 0) == 1;
}

static void
delivers_what_it_accepted_in_order(void **state)
{
    netsnmp_mirror_queue *queue = netsnmp_mirror_queue_new();
    netsnmp_mirror_batch batch = { 0 };
    netsnmp_mirror_report report = { 0 };
    const netsnmp_mirror_event *event;
    uint32_t        added = 0, taken = 0, refused = 0, round, burst;

    (void) state;
    heap.fail_one_in = 3;
    for (round = 0; round < 200; round++) {
        for (burst = random_below(1U << random_below(12)); burst; burst--) {
            if (netsnmp_mirror_queue_add(queue, numbered(added)) == 0)
                added++;
            else
                refused++;
        }
        netsnmp_mirror_queue_report(queue, &report);
        assert_int_equal(is_readable(netsnmp_mirror_queue_main_fd(queue)),
                         added != taken);
        netsnmp_mirror_queue_collect(queue, &batch, &report);
        while ((event = netsnmp_mirror_batch_take(&batch)) != NULL)
            assert_true(!memcmp(event, numbered(taken++), event->size));
        assert_int_equal(taken, added);
    }
    assert_true(refused > 0);
    netsnmp_mirror_batch_free(&batch);
    netsnmp_mirror_queue_free(queue);
}

static void
fills_up_and_wakes_the_reader_when_emptied(void **state)
{
    netsnmp_mirror_queue *queue = netsnmp_mirror_queue_new();
    netsnmp_mirror_batch batch = { 0 };
    netsnmp_mirror_report report;

    (void) state;
    while (!netsnmp_mirror_queue_full(queue)) {
        assert_int_equal(netsnmp_mirror_queue_add(queue, numbered(31)), 0);
        assert_true(heap.bytes < 32 * 1024 * 1024);
    }
    assert_false(is_readable(netsnmp_mirror_queue_reader_fd(queue)));
    netsnmp_mirror_queue_collect(queue, &batch, &report);
    assert_true(is_readable(netsnmp_mirror_queue_reader_fd(queue)));
    assert_false(netsnmp_mirror_queue_full(queue));

    /* The storm's memory goes back. */
    netsnmp_mirror_queue_collect(queue, &batch, &report);
    assert_true(heap.bytes < 256 * 1024);
    netsnmp_mirror_batch_free(&batch);
    netsnmp_mirror_queue_free(queue);
}

static void
adds_up_orders(void **state)
{
    netsnmp_mirror_queue *queue = netsnmp_mirror_queue_new();
    netsnmp_mirror_orders first = { .follow = 1, .mark = 5 };
    netsnmp_mirror_orders second = { .follow = 4 }, seen;

    (void) state;
    netsnmp_mirror_queue_order(queue, &first);
    netsnmp_mirror_queue_order(queue, &second);
    netsnmp_mirror_queue_orders(queue, &seen);
    assert_int_equal(seen.follow, 5);
    assert_int_equal(seen.mark, 5);
    netsnmp_mirror_queue_orders(queue, &seen);
    assert_int_equal(seen.follow, 0);
    netsnmp_mirror_queue_free(queue);
}

static void
run_dump(netsnmp_mirror_schedule *schedule, uint64_t *now, int outcome)
{
    netsnmp_mirror_snapshot dump = { .began = *now };

    dump.reason = netsnmp_mirror_schedule_begin(schedule);
    *now += MS(100);
    netsnmp_mirror_schedule_end(schedule, &dump, outcome, *now);
}

static void
resyncs_at_once_and_then_rests(void **state)
{
    netsnmp_mirror_schedule schedule = { 0 };
    uint64_t        now = MS(1000);

    (void) state;
    assert_int_equal(netsnmp_mirror_schedule_due(&schedule), NETSNMP_MIRROR_NEVER);
    netsnmp_mirror_schedule_want(&schedule, NETSNMP_MIRROR_EVENTS_LOST, now);
    assert_true(netsnmp_mirror_schedule_due(&schedule) <= now);
    run_dump(&schedule, &now, -1);
    assert_in_range(netsnmp_mirror_schedule_due(&schedule), now + 1,
                    now + MS(2000));
    run_dump(&schedule, &now, 0);
    assert_int_equal(netsnmp_mirror_schedule_due(&schedule), NETSNMP_MIRROR_NEVER);
}

static void
constant_churn_neither_starves_nor_floods_audits(void **state)
{
    netsnmp_mirror_schedule schedule = { 0 };
    uint64_t        now;
    int             audits = 0;

    (void) state;
    netsnmp_mirror_schedule_want(&schedule, NETSNMP_MIRROR_AUDIT, 1);
    for (now = 1; now < MS(3600 * 1000); now += MS(100)) {
        schedule.last_event = now;
        if (netsnmp_mirror_schedule_due(&schedule) <= now) {
            run_dump(&schedule, &now, 1);
            audits++;
        }
    }
    assert_in_range(audits, 2, 60);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(delivers_what_it_accepted_in_order),
        unit_test_case(fills_up_and_wakes_the_reader_when_emptied),
        unit_test_case(adds_up_orders),
        unit_test_case(resyncs_at_once_and_then_rests),
        unit_test_case(constant_churn_neither_starves_nor_floods_audits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
