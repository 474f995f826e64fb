#include <net-snmp/net-snmp-config.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>

#include "launch.h"

enum { READ_END, WRITE_END };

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

static int
close_the_rest(posix_spawn_file_actions_t *actions)
{
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
    return posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
#else
    DIR            *directory = opendir("/proc/self/fd");
    struct dirent  *entry;
    int             error = 0;

    if (!directory)
        return errno;
    while (!error && (entry = readdir(directory)) != NULL) {
        int             fd = (int) strtol(entry->d_name, NULL, 10);

        /* One that will close by itself may since have become the C library's own. */
        if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
            error = posix_spawn_file_actions_addclose(actions, fd);
    }
    closedir(directory);
    return error;
#endif
}

/*
 * Unlike fork() and execv(), glibc would leave the program ignoring the two signals
 * that it keeps for itself.  It lets neither sigaction() nor sigaddset() name them.
 */
static void
find_unignored_signals(sigset_t *signals)
{
    FILE           *status = fopen("/proc/self/status", "re");
    unsigned long   bits[64 / (CHAR_BIT * sizeof(long))];
    unsigned long long ignored = ~0ULL;
    char            line[256];
    size_t          i;

    while (status && fgets(line, sizeof(line), status))
        if (sscanf(line, "SigIgn: %llx", &ignored) == 1)
            break;
    if (status)
        fclose(status);
    for (i = 0; i < sizeof(bits) / sizeof(bits[0]); i++)
        bits[i] = (unsigned long) (~ignored >> i * CHAR_BIT * sizeof(long));
    memcpy(signals, bits, sizeof(bits));
    sigdelset(signals, SIGKILL);
    sigdelset(signals, SIGSTOP);
}

static int
spawn_with_actions(netsnmp_mirror_launch *launch, const posix_spawn_file_actions_t *actions)
{
    char          **arguments = launch->arguments.list;
    posix_spawnattr_t attributes;
    sigset_t        unignored;
    int             error = posix_spawnattr_init(&attributes);

    if (error)
        return error;
    sigemptyset(&unignored);
    if (!launch->as_popen)
        find_unignored_signals(&unignored);
    posix_spawnattr_setsigdefault(&attributes, &unignored);
    posix_spawnattr_setsigmask(&attributes, &launch->blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    error = posix_spawn(&launch->pid, launch->as_popen ? "/bin/sh" : arguments[0], actions,
                        &attributes, arguments, launch->environment.list);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int
spawn_with_pipes(netsnmp_mirror_launch *launch, int input, int output)
{
    posix_spawn_file_actions_t actions;
    int             error = posix_spawn_file_actions_init(&actions);

    if (error)
        return error;
    if (launch->pipes_input)
        error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error && !launch->as_popen)
        error = posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (!error)
        error = close_the_rest(&actions);
    if (!error)
        error = spawn_with_actions(launch, &actions);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Closes the program's end, and returns ours or -1. */
static int
keep_end(const int ends[2], int ours, int failed)
{
    if (ends[ours] < 0)
        return -1;
    close(ends[!ours]);
    if (failed) {
        close(ends[ours]);
        return -1;
    }
    fcntl(ends[ours], F_SETFL, O_NONBLOCK);
    return ends[ours];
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
    launch->exit = -1;
#ifdef SYS_pidfd_open
    if (!launch->error)
        launch->exit = (int) syscall(SYS_pidfd_open, launch->pid, 0);
#endif
}
