#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "child.h"

/* Without a pidfd, as before Linux 5.3, the exit is asked for at growing intervals. */
#define FIRST_PAUSE (NETSNMP_MIRROR_MS(1) / 4)
#define LONGEST_PAUSE NETSNMP_MIRROR_SECONDS(1)
/* For a script to clean up after SIGTERM. */
#define GRACE NETSNMP_MIRROR_MS(200)

static void
close_watch(netsnmp_mirror_child *child, netsnmp_mirror_watch *watch)
{
    netsnmp_mirror_loop_watch(child->loop, watch, 0);
    if (watch->fd >= 0)
        close(watch->fd);
    watch->fd = -1;
}

static void
poll_soon(netsnmp_mirror_child *child)
{
    child->pause = FIRST_PAUSE;
    if (!child->exited && !child->exit.on)
        netsnmp_mirror_timer_set(child->loop, &child->timer, child->pause);
}

static void
end_output(netsnmp_mirror_child *child)
{
    if (child->output_ended)
        return;
    close_watch(child, &child->output);
    child->output_ended = 1;
    poll_soon(child);
}

static void
watch_output(netsnmp_mirror_child *child)
{
    if (!child->output_ended &&
        netsnmp_mirror_loop_watch(child->loop, &child->output,
                                  child->length < child->limit) < 0)
        end_output(child);
}

static void
read_output(netsnmp_mirror_child *child)
{
    ssize_t         count;

    if (child->output_ended || child->length == child->limit)
        return;
    count = read(child->output.fd, child->text + child->length, child->limit - child->length);
    if (count > 0)
        child->length += (size_t) count;
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        end_output(child);
    watch_output(child);
}

/* From a timer, since the loop may yet look at the watches in its present run. */
static void
free_child(void *context)
{
    netsnmp_mirror_child *child = context, **at = child->list;

    while (*at != child)
        at = &(*at)->next;
    *at = child->next;
    free(child->text);
    free(child);
}

static void
wind_up(netsnmp_mirror_child *child)
{
    netsnmp_mirror_child_kill(child);
    netsnmp_mirror_child_close_input(child);
    end_output(child);
    if (!child->exited)
        return;
    netsnmp_mirror_timer_cancel(child->loop, &child->timer);
    child->timer.expired = free_child;
    netsnmp_mirror_timer_set(child->loop, &child->timer, 0);
}

static void
tell_owner(netsnmp_mirror_child *child)
{
    if (child->changed)
        child->changed(child->owner);
    else
        wind_up(child);
}

static void
output_is_readable(void *child)
{
    read_output(child);
    tell_owner(child);
}

static void
reap(void *context)
{
    netsnmp_mirror_child *child = context;
    pid_t           reaped = waitpid(child->launch.pid, &child->status, WNOHANG);

    /* The pidfd stays readable while a tracer keeps the exit from us. */
    close_watch(child, &child->exit);
    if (reaped == 0) {
        if (child->pause < LONGEST_PAUSE)
            child->pause *= 2;
        netsnmp_mirror_timer_set(child->loop, &child->timer, child->pause);
        return;
    }
    if (reaped < 0)
        child->status = -1;
    child->exited = 1;
    tell_owner(child);
}

static void
spawn(void *context)
{
    netsnmp_mirror_child *child = context;

    netsnmp_mirror_spawn(&child->launch);
    if (child->launch.error)
        return;
    fcntl(child->launch.output, F_SETFL, O_NONBLOCK);
    if (child->launch.input >= 0)
        fcntl(child->launch.input, F_SETFL, O_NONBLOCK);
#ifdef SYS_pidfd_open
    child->exit.fd = (int) syscall(SYS_pidfd_open, child->launch.pid, 0);
#endif
}

static void
spawned(void *context)
{
    netsnmp_mirror_child *child = context;

    netsnmp_mirror_timer_cancel(child->loop, &child->timer);
    child->timer.expired = reap;
    netsnmp_mirror_words_free(&child->launch.arguments);
    netsnmp_mirror_words_free(&child->launch.environment);
    child->started = 1;
    child->error = child->launch.error;
    child->output_ended = child->exited = child->error != 0;
    child->output.fd = child->launch.output;
    if (child->exit.fd >= 0)
        netsnmp_mirror_loop_watch(child->loop, &child->exit, 1);
    poll_soon(child);
    watch_output(child);
    tell_owner(child);
}

static void
give_up(void *context)
{
    netsnmp_mirror_child *child = context;

    if (netsnmp_mirror_withdraw(&child->launch) && child->changed) {
        child->error = ETIMEDOUT;
        child->changed(child->owner);
    }
}

netsnmp_mirror_child *
netsnmp_mirror_child_new(netsnmp_mirror_loop *loop, size_t limit, netsnmp_mirror_child **list)
{
    netsnmp_mirror_child *child = calloc(1, sizeof(*child));

    if (child)
        child->text = malloc(limit);
    if (!child || !child->text) {
        free(child);
        return NULL;
    }
    child->loop = loop;
    child->limit = limit;
    child->job = NETSNMP_MIRROR_JOB(spawn, spawned, child);
    child->job.may_hang = 1;
    child->timer = NETSNMP_MIRROR_TIMER(give_up, child);
    child->output = (netsnmp_mirror_watch) { .readable = output_is_readable, .context = child };
    child->exit = (netsnmp_mirror_watch) { .readable = reap, .context = child, .fd = -1 };
    child->list = list;
    child->next = *list;
    return *list = child;
}

void
netsnmp_mirror_child_start(netsnmp_mirror_child *child, uint64_t longest)
{
    char          **variable;

    /* A copy, since the main thread may change the original meanwhile. */
    for (variable = environ; variable && *variable; variable++)
        netsnmp_mirror_words_add(&child->launch.environment, *variable, strlen(*variable));
    pthread_sigmask(SIG_BLOCK, NULL, &child->launch.blocked);
    netsnmp_mirror_timer_set(child->loop, &child->timer, longest);
    netsnmp_mirror_workers_submit(child->loop->workers, &child->job);
}

void
netsnmp_mirror_child_release(netsnmp_mirror_child *child)
{
    child->changed = NULL;
    if (child->started)
        wind_up(child);
    else
        netsnmp_mirror_withdraw(&child->launch);
}

/* Returns whether any process was there to get the signal. */
static int
signal_groups(netsnmp_mirror_child *child, int number)
{
    int             any = 0;

    for (; child; child = child->next)
        if (child->started ? !child->exited : !netsnmp_mirror_withdraw(&child->launch)) {
            waitpid(child->launch.pid, NULL, WNOHANG);
            any |= kill(-child->launch.pid, number) == 0;
        }
    return any;
}

void
netsnmp_mirror_end_children(netsnmp_mirror_child *list)
{
    const struct timespec pause = netsnmp_mirror_timespec(NETSNMP_MIRROR_MS(2));
    uint64_t        until = netsnmp_mirror_now() + GRACE;
    int             number = SIGTERM;

    for (; signal_groups(list, number) && number != SIGKILL; nanosleep(&pause, NULL))
        number = netsnmp_mirror_now() < until ? 0 : SIGKILL;
}

void
netsnmp_mirror_child_kill(netsnmp_mirror_child *child)
{
    if (!child->exited)
        kill(child->launch.pid, SIGKILL);
}

int
netsnmp_mirror_child_write(netsnmp_mirror_child *child, const char *text)
{
    return write(child->launch.input, text, strlen(text)) == (ssize_t) strlen(text);
}

void
netsnmp_mirror_child_close_input(netsnmp_mirror_child *child)
{
    if (child->launch.input >= 0)
        close(child->launch.input);
    child->launch.input = -1;
}

void
netsnmp_mirror_child_close_output(netsnmp_mirror_child *child)
{
    read_output(child);
    end_output(child);
}

void
netsnmp_mirror_child_consume(netsnmp_mirror_child *child, size_t length)
{
    child->length -= length;
    memmove(child->text, child->text + length, child->length);
    watch_output(child);
}
