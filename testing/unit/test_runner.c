/* The limits that take minutes, with real processes on a fake clock. */

#include <net-snmp/net-snmp-config.h>

#include "fake_clock.h"
#include "support.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "netlink-mirror/host/scripts/runner.h"

#define LIMIT NETSNMP_MIRROR_SCRIPT_LIMIT

static netsnmp_mirror_loop loop;
static netsnmp_mirror_runner runner;
static netsnmp_mirror_timer on_end;

static void
through_shell(netsnmp_mirror_words *arguments, const char *command)
{
    netsnmp_mirror_words_add(arguments, "/bin/sh", 7);
    netsnmp_mirror_words_add(arguments, "-c", 2);
    netsnmp_mirror_words_add(arguments, command, strlen(command));
}

#define TYPE(name, how, killed) static const netsnmp_mirror_script_type name = { \
    .directive = #name, .style = (how), .split = through_shell, .speaks_pass = (killed), \
    .output_limit = NETSNMP_MIRROR_PASS_ANSWER, .output_kept = NETSNMP_MIRROR_PASS_ANSWER }
TYPE(extend, NETSNMP_MIRROR_PROGRAM, 0);
TYPE(pass, NETSNMP_MIRROR_PROGRAM, 1);
TYPE(helper, NETSNMP_MIRROR_HELPER, 1);

static void
ignore(void *context)
{
    (void) context;
}

static void
open_runner(void)
{
    assert_int_equal(netsnmp_mirror_loop_open(&loop), 0);
    on_end = NETSNMP_MIRROR_TIMER(ignore, NULL);
    netsnmp_mirror_runner_open(&runner, &loop, &on_end);
}

/* Lets the processes get on, while the fake clock all but stands still. */
static void
step(void)
{
    usleep(1000);
    fake_clock.now += MS(1) / 10;
    netsnmp_mirror_loop_run(&loop, 0);
}

static void
await(const netsnmp_mirror_run *run)
{
    int             steps;

    for (steps = 0; !run->ended && steps < 30000; steps++)
        step();
    assert_true(run->ended);
}

static int
has_children(void)
{
    siginfo_t       child;

    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void
close_runner(void)
{
    int             steps;

    netsnmp_mirror_runner_reset(&runner);
    for (steps = 0; (has_children() || loop.timers) && steps < 30000; steps++)
        step();
    assert_false(has_children());
    assert_true(netsnmp_mirror_loop_close(&loop));
}

static netsnmp_mirror_run *
submit(const netsnmp_mirror_script_type *type, const char *name, const char *command)
{
    const netsnmp_mirror_task task = { .type = type, .name = name, .command = command };

    return netsnmp_mirror_run_task(&runner, &task);
}

static void
a_hung_pass_speaks_pass_and_the_next_request_served(void **state)
{
    netsnmp_mirror_run *hung, *next;

    (void) state;
    open_runner();
    hung = submit(&pass, "script", "exec sleep 600");
    next = submit(&pass, "script", "exit 3");
    run_for(&loop, LIMIT - SECONDS(1));
    assert_false(hung->killed || hung->ended || next->ended);
    run_for(&loop, SECONDS(1) + MS(10));
    await(next);
    assert_true(hung->killed && hung->ended);
    assert_int_equal(next->result, 3);
    netsnmp_mirror_run_release(hung);
    netsnmp_mirror_run_release(next);
    close_runner();
}

static void
a_hung_helper_is_replaced(void **state)
{
    const char     *command = "read l; echo PONG; read l; [ $l = hang ] || echo NONE; read l";
    netsnmp_mirror_run *hung, *next;

    (void) state;
    open_runner();
    hung = submit(&helper, command, "hang\n");
    next = submit(&helper, command, "get\n");
    run_for(&loop, LIMIT + MS(10));
    await(next);
    assert_true(hung->killed);
    assert_int_equal(next->length, 5);
    assert_memory_equal(next->output, "NONE\n", 5);
    netsnmp_mirror_run_release(hung);
    netsnmp_mirror_run_release(next);
    close_runner();
}

/* It ends only once its output has been closed, with a status of its own. */
static void
an_extend_outlives_the_time_limit(void **state)
{
    netsnmp_mirror_run *run;

    (void) state;
    open_runner();
    run = submit(&extend, "script", "trap '' PIPE; while echo; do sleep 0.01; done; exit 7");
    run_for(&loop, LIMIT + MS(10));
    await(run);
    assert_false(run->killed);
    assert_int_equal(run->result, 7);
    netsnmp_mirror_run_release(run);
    close_runner();
}

static void
a_run_that_nobody_wants_never_begins(void **state)
{
    netsnmp_mirror_run *first, *last;

    (void) state;
    open_runner();
    first = submit(&pass, "script", "true");
    netsnmp_mirror_run_release(submit(&pass, "script", "exec sleep 600"));
    last = submit(&pass, "script", "exit 3");
    await(last);
    assert_int_equal(last->result, 3);
    netsnmp_mirror_run_release(first);
    netsnmp_mirror_run_release(last);
    close_runner();
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(a_hung_pass_speaks_pass_and_the_next_request_served),
        unit_test_case(a_hung_helper_is_replaced),
        unit_test_case(an_extend_outlives_the_time_limit),
        unit_test_case(a_run_that_nobody_wants_never_begins),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
