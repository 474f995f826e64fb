/* The loop's timers against a plain model: a time for each. */

#include "fake_clock.h"
#include "support.h"

#define TIMERS 12

static netsnmp_mirror_loop loop;
static netsnmp_mirror_timer timers[TIMERS];
static uint64_t due[TIMERS];    /* 0 while not set */
static unsigned expiries;

static uint64_t
soonest(void)
{
    uint64_t        least = 0;
    int             i;

    for (i = 0; i < TIMERS; i++)
        if (due[i] && (!least || due[i] < least))
            least = due[i];
    return least;
}

static void
set_or_cancel(void)
{
    uint32_t        i = random_below(TIMERS);
    uint64_t        delay = MS(random_below(50));

    if (random_below(4) == 0) {
        netsnmp_mirror_timer_cancel(&loop, &timers[i]);
        due[i] = 0;
        return;
    }
    netsnmp_mirror_timer_set(&loop, &timers[i], delay);
    if (!due[i] || fake_clock.now + delay < due[i])
        due[i] = fake_clock.now + delay;
}

static void
expire(void *context)
{
    uint64_t       *time = context;

    assert_int_equal(*time, soonest());
    assert_in_range(fake_clock.now, *time, *time + MS(1));
    *time = 0;
    expiries++;
    if (random_below(2))
        set_or_cancel();
}

static void
timers_expire_in_order_and_on_time(void **state)
{
    int             i;

    (void) state;
    assert_int_equal(netsnmp_mirror_loop_open(&loop), 0);
    for (i = 0; i < TIMERS; i++)
        timers[i] = NETSNMP_MIRROR_TIMER(expire, &due[i]);
    for (i = 0; i < 20000; i++) {
        set_or_cancel();
        assert_int_equal(fake_clock.alarm, soonest());
        run_for(&loop, MS(random_below(10)));
        assert_int_equal(fake_clock.alarm, soonest());
        assert_true(!soonest() || soonest() + MS(1) > fake_clock.now);
    }
    assert_true(expiries > 1000);
    assert_true(netsnmp_mirror_loop_close(&loop));
}

static void
set_again(void *timer)
{
    expiries++;
    netsnmp_mirror_timer_set(&loop, timer, 0);
}

static void
a_timer_that_sets_itself_runs_once_a_turn(void **state)
{
    unsigned        turn;

    (void) state;
    assert_int_equal(netsnmp_mirror_loop_open(&loop), 0);
    timers[0] = NETSNMP_MIRROR_TIMER(set_again, timers);
    expiries = 0;
    netsnmp_mirror_timer_set(&loop, timers, 0);
    for (turn = 1; turn <= 3; turn++) {
        netsnmp_mirror_loop_run(&loop, 0);
        assert_int_equal(expiries, turn);
    }
    assert_true(netsnmp_mirror_loop_close(&loop));
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(timers_expire_in_order_and_on_time),
        unit_test_case(a_timer_that_sets_itself_runs_once_a_turn),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
