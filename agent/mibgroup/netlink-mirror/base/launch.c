#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "launch.h"

enum { READ_END, WRITE_END };
/* In the child: where it writes why it could not become the program. */
#define REPORT_FD 3

void
netsnmp_mirror_words_add(netsnmp_mirror_words *words, const char *text, size_t most)
{
    char          **list = realloc(words->list, (words->count + 2) * sizeof(char *));
    size_t          length = strnlen(text, most);
    char           *word = list ? calloc(1, length + 1) : NULL;

    if (word)
        list[words->count++] = memcpy(word, text, length);
    else
        words->incomplete = 1;
    if (list) {
        list[words->count] = NULL;
        words->list = list;
    }
}

void
netsnmp_mirror_words_free(netsnmp_mirror_words *words)
{
    while (words->count)
        free(words->list[--words->count]);
    free(words->list);
    words->list = NULL;
}

void
netsnmp_mirror_close_from(int first)
{
    const struct {
        uint64_t        d_ino, d_off;
        unsigned short  d_reclen;
        char            d_type, d_name[1];
    }              *entry;
    uint64_t        entries[256];
    long            size, at, fd;
    int             directory;

#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0U) == 0)
        return;
#endif
    close(first);               /* so that one is free */
    directory = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while ((size = syscall(SYS_getdents64, directory, entries, sizeof(entries))) > 0)
        for (at = 0; at < size; at += entry->d_reclen) {
            entry = (const void *) ((const char *) entries + at);
            fd = strtol(entry->d_name, NULL, 10);
            if (fd > first && fd != directory)
                close((int) fd);
        }
    close(directory);
}

/* None of the agent's handlers may run in a child that shares its memory. */
static void
reset_signals(const netsnmp_mirror_launch *launch)
{
    const struct sigaction usual = { .sa_handler = SIG_DFL };
    struct sigaction found;
    int             number;

    for (number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &found) == 0 && found.sa_handler != SIG_IGN &&
            found.sa_handler != SIG_DFL)
            sigaction(number, &usual, NULL);
#ifdef __GLIBC__
    /* Its popen() leaves the signals ignored that it keeps from sigaction(). */
    for (number = __SIGRTMIN; launch->as_popen && number < SIGRTMIN; number++)
        syscall(SYS_rt_sigaction, number, &(struct sigaction) { .sa_handler = SIG_IGN }, NULL,
                NSIG / 8);
#endif
    pthread_sigmask(SIG_SETMASK, &launch->blocked, NULL);
}

static void     __attribute__((noinline, noreturn))
be_child(netsnmp_mirror_launch *launch, int input, int output, int report)
{
    char          **arguments = launch->arguments.list;
    int             error = ECANCELED;

    setpgid(0, 0);
    /* So that `proc snmpd' does not count one that hangs. */
    prctl(PR_SET_NAME, "starting");
    if (launch->pipes_input)
        dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    if (!launch->as_popen)
        dup2(output, STDERR_FILENO);
    dup3(report, REPORT_FD, O_CLOEXEC);
    netsnmp_mirror_close_from(REPORT_FD + 1);
    reset_signals(launch);
    __atomic_store_n(&launch->pid, (pid_t) syscall(SYS_getpid), __ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&launch->withdrawn, __ATOMIC_SEQ_CST)) {
        if (launch->function)
            launch->function(arguments);
        else
            execve(launch->as_popen ? "/bin/sh" : arguments[0], arguments,
                   launch->environment.list);
        error = launch->function ? 0 : errno;
    }
    syscall(SYS_write, REPORT_FD, &error, sizeof(error));
    for (;;)
        syscall(SYS_exit, 0);
}

/* The error comes through a pipe, since vfork() may be no more than fork(). */
static int
spawn_with_pipes(netsnmp_mirror_launch *launch, int input, int output)
{
    sigset_t        all, usual;
    int             report[2], error;
    pid_t           pid;

    if (pipe2(report, O_CLOEXEC) < 0)
        return errno;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pid = vfork();              /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Vfork) */
        be_child(launch, input, output, report[WRITE_END]);
    error = pid < 0 ? errno : 0;
    close(report[WRITE_END]);
    if (!error) {
        __atomic_store_n(&launch->pid, pid, __ATOMIC_SEQ_CST);
        if (read(report[READ_END], &error, sizeof(error)) > 0 && error)
            waitpid(pid, NULL, 0);
    }
    close(report[READ_END]);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return error;
}

int
netsnmp_mirror_withdraw(netsnmp_mirror_launch *launch)
{
    pid_t           pid;

    __atomic_store_n(&launch->withdrawn, 1, __ATOMIC_SEQ_CST);
    pid = __atomic_load_n(&launch->pid, __ATOMIC_SEQ_CST);
    /* The kernel allows setpgid() only for a child that has yet to execute a program. */
    return !pid || (setpgid(pid, pid) == 0 && kill(pid, SIGKILL) == 0);
}

/* Closes the program's end, and returns ours or -1. */
static int
keep_end(const int ends[2], int ours, int failed)
{
    if (ends[ours] < 0)
        return -1;
    close(ends[!ours]);
    if (failed)
        close(ends[ours]);
    return failed ? -1 : ends[ours];
}

void
netsnmp_mirror_spawn(netsnmp_mirror_launch *launch)
{
    int             input[2] = { -1, -1 }, output[2] = { -1, -1 };

    if (launch->arguments.incomplete || launch->environment.incomplete)
        launch->error = ENOMEM;
    else if (pipe2(output, O_CLOEXEC) < 0 ||
             (launch->pipes_input && pipe2(input, O_CLOEXEC) < 0))
        launch->error = errno;
    else
        launch->error = spawn_with_pipes(launch, input[READ_END], output[WRITE_END]);
    launch->input = keep_end(input, WRITE_END, launch->error);
    launch->output = keep_end(output, READ_END, launch->error);
}
