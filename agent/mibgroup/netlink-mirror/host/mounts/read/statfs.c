#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "netlink-mirror/base/host_root.h"
#include "netlink-mirror/base/launch.h"
#include "netlink-mirror/base/line.h"
#include "statfs.h"

#define CURTAILED 0x40000000U

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

/* A shared mapping, since vfork() may be no more than fork(). */
struct netsnmp_mirror_statfs {
    pthread_mutex_t reaping;    /* keeps the child's number from reuse while it is killed */
    pid_t           child;      /* ours or the helper's */
    int             killed;
    int             helper;
    int             denied;     /* the call under way is to be made again */
    unsigned        begun;      /* with the bit CURTAILED */
    unsigned        returned;

    unsigned        count;
    size_t          paths_length;
    netsnmp_mirror_statfs_answer results[NETSNMP_MIRROR_STATFS_CALLS];
    char            paths[16 * PATH_MAX];
};

netsnmp_mirror_statfs *
netsnmp_mirror_statfs_new(int helper)
{
    netsnmp_mirror_statfs *batch = mmap(NULL, sizeof(*batch), PROT_READ | PROT_WRITE,
                                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (batch == MAP_FAILED)
        return NULL;
    pthread_mutex_init(&batch->reaping, NULL);
    batch->helper = helper;
    return batch;
}

void
netsnmp_mirror_statfs_free(netsnmp_mirror_statfs *batch)
{
    if (batch)
        munmap(batch, sizeof(*batch));
}

void
netsnmp_mirror_statfs_clear(netsnmp_mirror_statfs *batch)
{
    batch->begun = batch->returned = batch->count = 0;
    batch->killed = batch->denied = 0;
    batch->paths_length = 0;
}

int
netsnmp_mirror_statfs_add(netsnmp_mirror_statfs *batch, const char *path)
{
    char           *to = batch->paths + batch->paths_length;

    if (batch->count == NETSNMP_MIRROR_STATFS_CALLS ||
        sizeof(batch->paths) - batch->paths_length <= PATH_MAX)
        return 0;
    /* A longer path fails just as this much of it does. */
    snprintf(to, PATH_MAX + 1, "%s%s", netsnmp_mirror_host_root, path);
    batch->paths_length += strlen(to) + 1;
    batch->count++;
    return 1;
}

/* Some file systems have more free than they have in all. */
static uint64_t
in_use(uint64_t all, uint64_t unused)
{
    return all > unused ? all - unused : 0;
}

void
netsnmp_mirror_statfs_call(const char *path, netsnmp_mirror_statfs_answer *answer)
{
    struct statfs   found;

    memset(answer, 0, sizeof(*answer));
    if (statfs(path, &found) < 0) {
        answer->error = errno;
        return;
    }
    /* The counts are in this unit.  f_bsize is only the best size for a transfer. */
    answer->space.block_size = (unsigned long) found.f_frsize;
    answer->space.blocks = found.f_blocks;
    answer->space.used = in_use(found.f_blocks, found.f_bfree);
    answer->space.available = found.f_bavail;
    answer->space.inodes = found.f_files;
    answer->space.used_inodes = in_use(found.f_files, found.f_ffree);
}

/* Returns 0 if the helper's child has been killed. */
static int
call_through(int line, const char *path, netsnmp_mirror_statfs_answer *answer)
{
    return send(line, path, strlen(path) + 1, MSG_NOSIGNAL) > 0 &&
        read(line, answer, sizeof(*answer)) == sizeof(*answer);
}

/* Goes on from the first call that has not returned; through the line, unless that is -1. */
static void
make_calls(netsnmp_mirror_statfs *batch, int line, int until_denied)
{
    const char     *path = batch->paths;
    unsigned        call;

    for (call = 0; call < batch->count; call++, path += strlen(path) + 1) {
        netsnmp_mirror_statfs_answer *answer = &batch->results[call];
        unsigned        expected = call;

        if (call < LOAD(batch->returned))
            continue;
        if (!batch->denied && !__atomic_compare_exchange_n(&batch->begun, &expected, call + 1, 0,
                                                           __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            return;
        if (line < 0)
            netsnmp_mirror_statfs_call(path, answer);
        else if (!call_through(line, path, answer))
            return;
        batch->denied = until_denied && answer->error == EACCES;
        if (batch->denied)
            return;
        STORE(batch->returned, call + 1);
    }
}

/* It borrows the suspended worker's stack and errno, and takes no lock. */
static void     __attribute__((noinline, noreturn))
be_child(netsnmp_mirror_statfs *batch, pid_t agent, int until_denied)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* So that `proc snmpd' does not count it. */
    prctl(PR_SET_NAME, "statfs");
    /* One that cannot be killed outlives the agent, and must not keep its port. */
    netsnmp_mirror_close_from(0);
    STORE(batch->child, (pid_t) syscall(SYS_getpid));
    if (getppid() == agent)
        make_calls(batch, -1, until_denied);
    for (;;)
        syscall(SYS_exit, 0);
}

/* Returns 0 if the batch has been killed. */
static int
set_child(netsnmp_mirror_statfs *batch, pid_t child)
{
    int             killed;

    pthread_mutex_lock(&batch->reaping);
    STORE(batch->child, child);
    killed = batch->killed;
    pthread_mutex_unlock(&batch->reaping);
    return !killed;
}

static void
run_in_child(netsnmp_mirror_statfs *batch, int until_denied)
{
    pid_t           agent = getpid();
    /* Unlike fork(), it costs the same however large the agent is. */
    pid_t           child = vfork();    /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (child == 0)
        be_child(batch, agent, until_denied);   /* NOLINT(clang-analyzer-unix.Vfork) */
    if (child < 0) {
        make_calls(batch, -1, until_denied);
        return;
    }
    waitid(P_PID, (id_t) child, &(siginfo_t) { 0 }, WEXITED | WNOWAIT);
    set_child(batch, 0);
    waitpid(child, NULL, 0);
}

/* Returns 0 if the helper did not take the batch. */
static int
run_in_helper(netsnmp_mirror_statfs *batch)
{
    pid_t           child;
    int             line = netsnmp_mirror_line_open(batch->helper, &child);

    if (line < 0)
        return 0;
    if (set_child(batch, child))
        make_calls(batch, line, 0);
    set_child(batch, 0);
    close(line);
    return 1;
}

void
netsnmp_mirror_statfs_run(netsnmp_mirror_statfs *batch)
{
    run_in_child(batch, batch->helper >= 0);
    if (batch->denied && !run_in_helper(batch))
        run_in_child(batch, 0);
}

unsigned
netsnmp_mirror_statfs_progress(const netsnmp_mirror_statfs *batch, int *calling)
{
    unsigned        begun = LOAD(batch->begun) & ~CURTAILED, returned = LOAD(batch->returned);

    *calling = begun > returned;
    return returned;
}

int
netsnmp_mirror_statfs_result(const netsnmp_mirror_statfs *batch, unsigned call,
                             netsnmp_mirror_space *space)
{
    *space = batch->results[call].space;
    return batch->results[call].error;
}

void
netsnmp_mirror_statfs_kill(netsnmp_mirror_statfs *batch)
{
    pid_t           child;

    /* A child that has not given its number yet will begin no call. */
    __atomic_fetch_or(&batch->begun, CURTAILED, __ATOMIC_ACQ_REL);
    pthread_mutex_lock(&batch->reaping);
    batch->killed = 1;
    child = LOAD(batch->child);
    if (child)
        kill(child, SIGKILL);
    pthread_mutex_unlock(&batch->reaping);
}
