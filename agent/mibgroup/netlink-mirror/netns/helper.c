#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/netsnmp_close_fds.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "../base/line.h"
#include "helper.h"

#define CALLS_FD 3
#define FORK_RETRY_MS 1000

/* Returns in both.  Each gets an end of a pipe, which tells when the other has gone; or -1. */
static int
fork_twin(const netsnmp_mirror_helper_type *type)
{
    int             ends[2];
    pid_t           twin;

    prctl(PR_SET_NAME, type->name);
    if (pipe2(ends, 0) < 0)
        return -1;
    twin = fork();
    if (twin == 0)
        prctl(PR_SET_NAME, type->twin_name);
    close(ends[twin == 0]);
    if (twin < 0)
        close(ends[1]);
    return twin < 0 ? -1 : ends[twin != 0];
}

static void
fork_child(const netsnmp_mirror_helper_type *type, void *context, int tie, int line)
{
    pid_t           parent = getpid(), child;

    if (fork() != 0)
        return;
    child = getpid();
    close(CALLS_FD);
    if (tie >= 0)
        close(tie);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, type->child_name);
    if (getppid() == parent && netsnmp_mirror_line_send(line, &child, sizeof(child), -1, 1) == 0)
        type->serve(context, line);
    _exit(0);
}

static void
take_calls(const netsnmp_mirror_helper_type *type, void *context)
{
    struct pollfd   ready[2] = { { CALLS_FD, POLLIN, 0 }, { -1, 0, 0 } }, *tie = &ready[1];
    char            byte;
    int             line;

    while (netsnmp_mirror_line_receive(CALLS_FD, &byte, 1, &line, 0) != -NETSNMP_MIRROR_LINE_DEAD) {
        if (line >= 0) {
            fork_child(type, context, tie->fd, line);
            close(line);
        }
        if (tie->fd < 0)
            tie->fd = fork_twin(type);
        if (poll(ready, 2, tie->fd < 0 ? FORK_RETRY_MS : -1) > 0 && tie->revents) {
            close(tie->fd);
            tie->fd = -1;
        }
    }
}

/* It takes no signal that is meant for snmpd, and holds none of its files or directories. */
static int
leave_agent(int fd)
{
    sigset_t        all;
    int             stream;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_IGN);
    if (chdir("/") < 0 || dup2(fd, CALLS_FD) < 0)
        return -1;
    netsnmp_close_fds(CALLS_FD);
    for (stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        close(stream);
        if (open("/dev/null", O_RDWR) != stream)
            return -1;
    }
    return 0;
}

int
netsnmp_mirror_helper_start(const netsnmp_mirror_helper_type *type, void *context)
{
    int             ends[2];
    pid_t           parent;

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    /* It is orphaned at once, so the agent has no child to reap or to mistake for a script. */
    parent = fork();
    if (parent == 0) {
        prctl(PR_SET_NAME, type->name);
        if (setsid() >= 0 && fork() == 0 && leave_agent(ends[1]) == 0 &&
            type->confine(context) == 0)
            take_calls(type, context);
        _exit(0);
    }
    close(ends[1]);
    if (parent > 0)
        waitpid(parent, NULL, 0);
    return ends[0];
}
