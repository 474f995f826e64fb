#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/wait.h>

#include "netlink-mirror/base/limiter.h"
#include "netlink-mirror/kernel/proc.h"
#include "read/programs.h"
#include "runner.h"

/* A start that takes this long waits for a file system, and gives up its place. */
#define BLOCKED_TIME NETSNMP_MIRROR_MS(100)
#define START_LIMIT NETSNMP_MIRROR_SECONDS(10)
/* Then a line's programs are told by their names alone, until the next search. */
#define SEARCH_LIMIT NETSNMP_MIRROR_SECONDS(1)
#define SEARCH_PAUSE NETSNMP_MIRROR_SECONDS(60)
#define COMPLAINT_INTERVAL NETSNMP_MIRROR_SECONDS(600)
#define IN_SECONDS(time) ((double) (time) / 1e9)

enum trouble { CANNOT_START, SLOW, ORPHANS, OVERDUE, FLOOD, DEATH, GARBAGE, TROUBLES };

typedef struct netsnmp_mirror_script {
    netsnmp_mirror_runner *runner;
    const netsnmp_mirror_script_type *type;
    unsigned        number;
    netsnmp_mirror_run *queue, *current, *last;
    netsnmp_mirror_child *child;

    /* Found before its first run, by a child, since looking a file up can hang. */
    netsnmp_mirror_child *searcher;
    netsnmp_mirror_programs programs;
    uint64_t        programs_known_until;

    /* Of the current run. */
    uint64_t        began;
    int             is_slow;
    enum { SILENT, PINGED, ASKED } said;
    int             child_is_new;

    netsnmp_mirror_timer timer;
    netsnmp_mirror_limiter limiters[TROUBLES];
    struct netsnmp_mirror_script *next, *next_busy;
    char            name[];
} netsnmp_mirror_script;

static void     advance(void *context);

/* It names the script as the configuration does, and never quotes its output. */
static void __attribute__((format(printf, 3, 4)))
complain(netsnmp_mirror_script *script, enum trouble trouble, const char *format, ...)
{
    char            text[128];
    va_list         arguments;

    if (!netsnmp_mirror_may_log(&script->limiters[trouble], 1, COMPLAINT_INTERVAL))
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    snmp_log(LOG_WARNING, "%s %.200s: %s\n", script->type->directive, script->name, text);
}

/*
 * Runs
 */

static int
is_same_text(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

int
netsnmp_mirror_run_does(const netsnmp_mirror_run *run, const netsnmp_mirror_task *task)
{
    return run->task.type == task->type && run->task.number == task->number &&
        is_same_text(run->task.command, task->command) &&
        is_same_text(run->task.name, task->name) && is_same_text(run->task.input, task->input);
}

int
netsnmp_mirror_run_is_outdated(const netsnmp_mirror_runner *runner, const netsnmp_mirror_run *run)
{
    return run->submitted < runner->last_set;
}

static netsnmp_mirror_run *
new_run(const netsnmp_mirror_task *task)
{
    const char     *input = task->input ? task->input : "";
    netsnmp_mirror_run *run = calloc(1, sizeof(*run) + strlen(task->name) +
                                     strlen(task->command) + strlen(input) + 3);
    char           *text;

    if (!run)
        return NULL;
    run->task = *task;
    run->task.name = text = (char *) (run + 1);
    run->task.command = text = stpcpy(text, task->name) + 1;
    text = stpcpy(text, task->command) + 1;
    if (task->input)
        run->task.input = memcpy(text, input, strlen(input));
    run->submitted = netsnmp_mirror_now();
    return run;
}

netsnmp_mirror_run *
netsnmp_mirror_run_hold(netsnmp_mirror_run *run)
{
    run->holders++;
    return run;
}

void
netsnmp_mirror_run_release(netsnmp_mirror_run *run)
{
    netsnmp_mirror_run **at;

    if (!run || --run->holders)
        return;
    if (run->script) {
        for (at = &run->script->queue; *at != run; at = &(*at)->next)
            continue;
        *at = run->next;
    }
    free(run->output);
    free(run);
}

static void
end_run(netsnmp_mirror_runner *runner, netsnmp_mirror_run *run, int result)
{
    run->result = result;
    run->ended = netsnmp_mirror_now();
    run->script = NULL;
    netsnmp_mirror_timer_set(runner->loop, runner->on_end, 0);
}

static void
drop_child(netsnmp_mirror_script *script)
{
    if (script->child)
        netsnmp_mirror_child_release(script->child);
    script->child = NULL;
}

/* The output is that much of the child's text. */
static void
finish(netsnmp_mirror_script *script, int result, size_t length)
{
    netsnmp_mirror_runner *runner = script->runner;
    netsnmp_mirror_run *run = script->current;

    length = SNMP_MIN(length, script->type->output_kept);
    run->output = length ? netsnmp_memdup(script->child->text, length) : NULL;
    run->length = run->output ? length : 0;
    end_run(runner, run, run->length == length ? result : -1);
    if (run->task.is_set)
        runner->last_set = run->ended;
    netsnmp_mirror_run_release(script->last);
    script->last = run;
    script->current = NULL;
    netsnmp_mirror_timer_cancel(runner->loop, &script->timer);
    netsnmp_mirror_timer_set(runner->loop, &runner->dispatcher, 0);
}

/*
 * Processes
 */

/*
 * NULL with errno set.  A FUSE daemon can keep a child that has been killed, so there
 * is no second one while it does.
 */
static netsnmp_mirror_child *
new_child(netsnmp_mirror_script *script, size_t limit, void (*function)(char *const *),
          void (*changed)(void *))
{
    netsnmp_mirror_runner *runner = script->runner;
    netsnmp_mirror_child *child;

    errno = ETIMEDOUT;
    for (child = runner->children; child; child = child->next)
        if (child->owner == script && !child->started && child->error &&
            child->launch.function == function)
            return NULL;
    child = netsnmp_mirror_child_new(runner->loop, limit, &runner->children);
    if (child) {
        child->launch.function = function;
        child->changed = changed;
        child->owner = script;
    }
    return child;
}

/* Where stock's fork() would have worked, its child prints the reason and exits with 1. */
static void
fail_to_start(netsnmp_mirror_script *script, int error)
{
    netsnmp_mirror_child *child = script->child;
    netsnmp_mirror_words arguments = { 0 };

    complain(script, CANNOT_START, "cannot start: %s", strerror(error));
    if (!child || script->type->style == NETSNMP_MIRROR_SHELL || error == EAGAIN ||
        netsnmp_mirror_shortage(error) || (error == ETIMEDOUT && script->type->speaks_pass)) {
        finish(script, -1, 0);
    } else {
        script->type->split(&arguments, script->current->task.command);
        snprintf(child->text, child->limit, "%s: %s\n", arguments.count ? arguments.list[0] : "",
                 strerror(error));
        netsnmp_mirror_words_free(&arguments);
        finish(script, 1, script->type->speaks_pass ? 0 : strlen(child->text));
    }
    drop_child(script);
}

static void
start_child(netsnmp_mirror_script *script)
{
    const netsnmp_mirror_script_type *type = script->type;
    const netsnmp_mirror_task *task = &script->current->task;
    netsnmp_mirror_child *child = new_child(script, type->output_limit, NULL, advance);

    script->child = child;
    script->said = SILENT;
    script->child_is_new = 1;
    if (!child) {
        fail_to_start(script, errno);
        return;
    }
    type->split(&child->launch.arguments,
                type->style == NETSNMP_MIRROR_HELPER ? task->name : task->command);
    child->launch.as_popen = type->style == NETSNMP_MIRROR_SHELL;
    child->launch.pipes_input = !child->launch.as_popen || task->input;
    netsnmp_mirror_child_start(child, START_LIMIT);
}

static void
advance_program(netsnmp_mirror_script *script)
{
    netsnmp_mirror_child *child = script->child;
    const char     *input = script->current->task.input;
    /* A program that links the agent may ignore SIGCHLD, and so lose the status. */
    int             status = child->status == -1 && script->type->speaks_pass ? 0 : child->status;

    if (script->said == SILENT && input)
        netsnmp_mirror_child_write(child, input);
    script->said = ASKED;
    netsnmp_mirror_child_close_input(child);
    if (child->length == child->limit && !child->output_ended) {
        complain(script, FLOOD, "its output is cut off after %zu bytes", child->limit);
        netsnmp_mirror_child_close_output(child);
    }
    if (!child->exited || !child->output_ended)
        return;
    if (status != -1 && WIFSIGNALED(status) && !script->current->killed)
        complain(script, DEATH, "died of signal %d", WTERMSIG(status));
    finish(script, status == -1 || script->type->style == NETSNMP_MIRROR_SHELL ? status :
           WEXITSTATUS(status), child->length);
    drop_child(script);
}

/*
 * Helpers, which are asked PING before each request
 */

/* Where the line that fgets() would read from there ends, or 0 if it would wait. */
static size_t
end_of_line(const netsnmp_mirror_child *child, size_t from)
{
    size_t          most = SNMP_MIN(child->length - from, NETSNMP_MIRROR_PASS_LINE - 1);
    const char     *newline = memchr(child->text + from, '\n', most);

    if (newline)
        return (size_t) (newline - child->text) + 1;
    return most == NETSNMP_MIRROR_PASS_LINE - 1 ? from + most : 0;
}

static int
begins_with(const netsnmp_mirror_child *child, const char *word)
{
    return child->length >= strlen(word) && memcmp(child->text, word, strlen(word)) == 0;
}

static void
give_up_helper(netsnmp_mirror_script *script, size_t answered)
{
    finish(script, 0, answered);
    drop_child(script);
}

/* One that has served before may just have been leaving, and gets another start. */
static void
lose_helper_at_ping(netsnmp_mirror_script *script)
{
    if (script->child_is_new) {
        complain(script, DEATH, "ended without answering PING");
        give_up_helper(script, 0);
    } else {
        drop_child(script);
        start_child(script);
    }
}

static void
await_answer(netsnmp_mirror_script *script)
{
    netsnmp_mirror_child *child = script->child;
    size_t          end = end_of_line(child, 0);
    int             lines = 1;

    if (end && !script->current->task.is_set && !begins_with(child, "NONE")) {
        if (!isdigit((unsigned char) child->text[child->text[0] == '.'])) {
            complain(script, GARBAGE, "answered with neither an OID nor NONE, and is stopped");
            give_up_helper(script, end);
            return;
        }
        lines = 3;
    }
    while (end && --lines)
        end = end_of_line(child, end);
    if (end) {
        finish(script, 0, end);
        netsnmp_mirror_child_consume(child, end);
    } else if (child->output_ended) {
        complain(script, DEATH, "ended in the middle of an answer");
        give_up_helper(script, child->length);
    }
}

static void
await_pong(netsnmp_mirror_script *script)
{
    netsnmp_mirror_child *child = script->child;
    size_t          end = end_of_line(child, 0);

    if (!end) {
        if (child->output_ended)
            lose_helper_at_ping(script);
    } else if (!begins_with(child, "PONG")) {
        complain(script, GARBAGE, "wrote something else where PONG was due, and is stopped");
        give_up_helper(script, 0);
    } else if (!netsnmp_mirror_child_write(child, script->current->task.command)) {
        complain(script, DEATH, "has stopped reading requests");
        give_up_helper(script, 0);
    } else {
        netsnmp_mirror_child_consume(child, end);
        script->said = ASKED;
        await_answer(script);
    }
}

static void
advance_helper(netsnmp_mirror_script *script)
{
    netsnmp_mirror_child *child = script->child;

    if (child->exited)
        netsnmp_mirror_child_close_output(child);
    if (script->current && script->said == ASKED)
        await_answer(script);
    else if (script->current && script->said == PINGED)
        await_pong(script);
    else if (script->current && netsnmp_mirror_child_write(child, "PING\n")) {
        script->said = PINGED;
        await_pong(script);
    } else if (script->current)
        lose_helper_at_ping(script);

    if (!script->current && script->child && child->output_ended) {
        complain(script, DEATH, "has ended, and will be started again when needed");
        drop_child(script);
    }
}

static void
advance(void *context)
{
    netsnmp_mirror_script *script = context;

    if (script->child->error)
        fail_to_start(script, script->child->error);
    else if (script->type->style == NETSNMP_MIRROR_HELPER)
        advance_helper(script);
    else
        advance_program(script);
}

/*
 * Time
 */

static void
enforce_limit(netsnmp_mirror_script *script)
{
    netsnmp_mirror_child *child = script->child;
    double          limit = IN_SECONDS(NETSNMP_MIRROR_SCRIPT_LIMIT);

    if (script->type->style == NETSNMP_MIRROR_SHELL)
        return;
    if (script->type->speaks_pass && !child->exited) {
        complain(script, OVERDUE, "killed after %g s", limit);
        script->current->killed = 1;
        netsnmp_mirror_child_kill(child);
    } else if (!child->output_ended) {
        complain(script, OVERDUE, "its output is cut off after %g s", limit);
    }
    if (script->type->style == NETSNMP_MIRROR_HELPER) {
        give_up_helper(script, 0);
    } else {
        netsnmp_mirror_child_close_output(child);
        advance(script);
    }
}

static void
check_time(void *context)
{
    netsnmp_mirror_script *script = context;
    netsnmp_mirror_runner *runner = script->runner;
    uint64_t        taken = netsnmp_mirror_now() - script->began;

    if (script->child->exited)
        complain(script, ORPHANS, "has ended, but left children that keep its output open");
    else if (!script->is_slow)
        complain(script, SLOW, "%s after %g s",
                 script->child->started ? "still running" : "still being started",
                 IN_SECONDS(NETSNMP_MIRROR_SLOW_SCRIPT));
    script->is_slow = 1;
    netsnmp_mirror_timer_set(runner->loop, &runner->dispatcher, 0);
    if (taken < NETSNMP_MIRROR_SCRIPT_LIMIT)
        netsnmp_mirror_timer_set(runner->loop, &script->timer,
                                 NETSNMP_MIRROR_SCRIPT_LIMIT - taken);
    else if (!script->child->started)
        netsnmp_mirror_timer_set(runner->loop, &script->timer, NETSNMP_MIRROR_SLOW_SCRIPT);
    else
        enforce_limit(script);
}

/*
 * Queues
 */

static void
begin(netsnmp_mirror_script *script)
{
    script->current = netsnmp_mirror_run_hold(script->queue);
    script->queue = script->queue->next;
    script->began = netsnmp_mirror_now();
    script->is_slow = script->child_is_new = 0;
    script->said = SILENT;
    netsnmp_mirror_timer_set(script->runner->loop, &script->timer, NETSNMP_MIRROR_SLOW_SCRIPT);
    if (script->child)
        advance(script);
    else
        start_child(script);
}

static void
end_search(void *context)
{
    netsnmp_mirror_script *script = context;
    netsnmp_mirror_child *child = script->searcher;

    if (child->length == sizeof(script->programs)) {
        memcpy(&script->programs, child->text, child->length);
        script->programs_known_until = NETSNMP_MIRROR_NEVER;
    } else if (!child->error && !child->output_ended) {
        return;
    }
    netsnmp_mirror_child_release(child);
    script->searcher = NULL;
    netsnmp_mirror_timer_set(script->runner->loop, &script->runner->dispatcher, 0);
}

static void
begin_search(netsnmp_mirror_script *script, uint64_t now)
{
    const char     *line = script->type->speaks_pass ? script->name : script->queue->task.command;
    const char     *path = getenv("PATH");

    netsnmp_mirror_name_programs(line, &script->programs);
    script->programs_known_until = now + SEARCH_PAUSE;
    script->searcher = new_child(script, sizeof(script->programs), netsnmp_mirror_write_programs,
                                 end_search);
    if (!script->searcher)
        return;
    netsnmp_mirror_words_add(&script->searcher->launch.arguments, line, strlen(line));
    netsnmp_mirror_words_add(&script->searcher->launch.arguments, path ? path : "",
                             path ? strlen(path) : 0);
    netsnmp_mirror_child_start(script->searcher, SEARCH_LIMIT);
}

/* Whether one of its programs runs for another script. */
static int
awaits_turn(const netsnmp_mirror_script *script, const netsnmp_mirror_script *busy)
{
    for (; busy; busy = busy->next_busy)
        if (netsnmp_mirror_share_a_program(&script->programs, &busy->programs))
            return 1;
    return 0;
}

static int
has_a_place(const netsnmp_mirror_script *script, uint64_t now)
{
    const netsnmp_mirror_child *child = script->searcher ? script->searcher : script->child;

    return child && script->type->style != NETSNMP_MIRROR_HELPER &&
        (child->started ? script->searcher || !script->is_slow :
         now < child->job.began + BLOCKED_TIME);
}

/* Of the scripts that may take their next step, the one that has waited longest. */
static netsnmp_mirror_script *
next_to_begin(netsnmp_mirror_runner *runner, uint64_t now)
{
    netsnmp_mirror_script *script, *next = NULL, *busy = NULL;
    unsigned        running = 0;

    for (script = runner->scripts; script; script = script->next) {
        running += (unsigned) has_a_place(script, now);
        if (script->current) {
            script->next_busy = busy;
            busy = script;
        }
    }
    for (script = runner->scripts; script; script = script->next) {
        if (!script->queue || script->current || script->searcher)
            continue;
        if (script->type->style != NETSNMP_MIRROR_HELPER && running >= NETSNMP_MIRROR_MAX_RUNNING)
            netsnmp_mirror_timer_set(runner->loop, &runner->dispatcher, BLOCKED_TIME);
        else if ((!next || script->queue->submitted < next->queue->submitted) &&
                 !(now < script->programs_known_until && awaits_turn(script, busy)))
            next = script;
    }
    return next;
}

static void
dispatch(void *runner)
{
    uint64_t        now = netsnmp_mirror_now();
    netsnmp_mirror_script *script;

    while ((script = next_to_begin(runner, now)) != NULL)
        if (now < script->programs_known_until)
            begin(script);
        else
            begin_search(script, now);
}

static netsnmp_mirror_script *
find_script(const netsnmp_mirror_runner *runner, const netsnmp_mirror_task *task)
{
    netsnmp_mirror_script *script = runner->scripts;

    while (script && (script->type != task->type || script->number != task->number ||
                      strcmp(script->name, task->name) != 0))
        script = script->next;
    return script;
}

static netsnmp_mirror_script *
add_script(netsnmp_mirror_runner *runner, const netsnmp_mirror_task *task)
{
    netsnmp_mirror_script *script = calloc(1, sizeof(*script) + strlen(task->name) + 1);

    if (!script)
        return NULL;
    script->runner = runner;
    script->type = task->type;
    script->number = task->number;
    memcpy(script->name, task->name, strlen(task->name));
    script->timer = NETSNMP_MIRROR_TIMER(check_time, script);
    script->next = runner->scripts;
    runner->scripts = script;
    return script;
}

netsnmp_mirror_run *
netsnmp_mirror_run_task(netsnmp_mirror_runner *runner, const netsnmp_mirror_task *task)
{
    netsnmp_mirror_script *script = find_script(runner, task);
    netsnmp_mirror_run *run = NULL, **end;

    if (!script && (script = add_script(runner, task)) == NULL)
        return NULL;
    if (script->current && netsnmp_mirror_run_does(script->current, task))
        run = script->current;
    for (end = &script->queue; *end; end = &(*end)->next)
        if ((*end)->task.is_set)
            run = NULL;
        else if (netsnmp_mirror_run_does(*end, task))
            run = *end;
    if (run && !task->is_set && !netsnmp_mirror_run_is_outdated(runner, run))
        return netsnmp_mirror_run_hold(run);

    *end = run = new_run(task);
    if (!run)
        return NULL;
    run->script = script;
    netsnmp_mirror_run_hold(run);
    dispatch(runner);
    return run;
}

netsnmp_mirror_run *
netsnmp_mirror_last_run(netsnmp_mirror_runner *runner, const netsnmp_mirror_task *task)
{
    const netsnmp_mirror_script *script = find_script(runner, task);

    return script && script->last && netsnmp_mirror_run_does(script->last, task) ?
        script->last : NULL;
}

void
netsnmp_mirror_runner_open(netsnmp_mirror_runner *runner, netsnmp_mirror_loop *loop,
                           netsnmp_mirror_timer *on_end)
{
    *runner = (netsnmp_mirror_runner) { .loop = loop, .on_end = on_end };
    runner->dispatcher = NETSNMP_MIRROR_TIMER(dispatch, runner);
}

void
netsnmp_mirror_runner_reset(netsnmp_mirror_runner *runner)
{
    netsnmp_mirror_script **at = &runner->scripts, *script;

    while ((script = *at) != NULL) {
        for (; script->queue; script->queue = script->queue->next)
            end_run(runner, script->queue, -1);
        if (script->type->style == NETSNMP_MIRROR_HELPER && script->current)
            finish(script, -1, 0);
        if (script->current || script->searcher) {
            at = &script->next;
            continue;
        }
        *at = script->next;
        drop_child(script);
        netsnmp_mirror_run_release(script->last);
        free(script);
    }
}
