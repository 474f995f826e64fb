/* What the opener refuses an agent that asks for more than ours does. */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <linux/netlink.h>

#include "netlink-mirror/contexts/read/opener.h"
#include "netlink-mirror/contexts/opener/server.h"
#include "support.h"

static netsnmp_mirror_opener opener = { .helper = -1, .epoll = -1, .alarm = { .fd = -1 } };
static pid_t    server, holder;
static netsnmp_mirror_opener_request request;

static int
ask(unsigned operation, unsigned argument, const char *path)
{
    int             result;

    request.operation = operation;
    request.argument = argument;
    snprintf(request.path, sizeof(request.path), "%s", path);
    result = netsnmp_mirror_opener_ask(&opener, &request);
    if (result > 0)
        close(result);
    return result > 0 ? 0 : result;
}

static void
find_own_namespace(void)
{
    netsnmp_mirror_array list = { 0 };
    const netsnmp_mirror_namespace *found;
    size_t          i;

    assert_int_equal(netsnmp_mirror_opener_list(&opener, NETSNMP_MIRROR_WITH_HELD, &list), 0);
    for (i = 0, found = list.records; i < list.count; i++)
        if (found[i].process == holder)
            request.where = found[i];
    free(list.records);
    assert_int_equal(request.where.process, holder);
}

/* The requests are for a namespace of the test's own, and only read. */
static void
start(int may_use_held)
{
    netsnmp_mirror_opener_server self = { .rights = { .held = may_use_held } };
    int             ends[2], status;

    holder = fork();
    if (holder == 0)
        _exit(unshare(CLONE_NEWNET) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || raise(SIGSTOP));
    assert_int_equal(waitpid(holder, &status, WUNTRACED), holder);
    if (!WIFSTOPPED(status)) {
        holder = 0;
        print_message("making and entering a namespace takes CAP_SYS_ADMIN\n");
        skip();
    }
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    server = fork();
    if (server == 0) {
        close(ends[0]);
        netsnmp_mirror_opener_prepare(&self);
        netsnmp_mirror_opener_serve(&self, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    opener.lines[0] = opener.lines[1] = (netsnmp_mirror_opener_line) {
        .lock = PTHREAD_MUTEX_INITIALIZER, .fd = ends[0], .child = server
    };
    memset(&request, 0, sizeof(request));
    request.where.process = holder;
    if (may_use_held)
        find_own_namespace();
}

static int
stop(void **state)
{
    int             status;

    (void) state;
    if (!holder)
        return 0;
    kill(holder, SIGKILL);
    waitpid(holder, NULL, 0);
    close(opener.lines[0].fd);
    return waitpid(server, &status, 0) == server && status == 0 ? 0 : -1;
}

static void
test_only_public_files_about_the_network(void **state)
{
    static const char *const refused[] = {
        "/etc/passwd", "/proc/self/status", "/proc/sys/kernel/hostname", "/proc/net", "",
        "/proc/net/../status", "/proc/net/..", "/proc/sys/net/../kernel/hostname",
        "/proc/sys/net/ipv4/tcp_fastopen_key"
    };
    size_t          i;

    (void) state;
    start(1);
    assert_int_equal(ask(NETSNMP_MIRROR_OPEN_FILE, 0, "/proc/net/dev"), 0);
    assert_int_equal(ask(NETSNMP_MIRROR_OPEN_FILE, 0, "/proc/sys/net/ipv4/ip_forward"), 0);
    for (i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(ask(NETSNMP_MIRROR_OPEN_FILE, 0, refused[i]), -EACCES);
}

static void
test_only_three_netlink_protocols(void **state)
{
    unsigned        protocol;

    (void) state;
    start(1);
    for (protocol = 0; protocol <= MAX_LINKS; protocol++)
        assert_int_equal(ask(NETSNMP_MIRROR_OPEN_NETLINK, protocol, ""),
                         protocol == NETLINK_ROUTE || protocol == NETLINK_GENERIC ||
                         protocol == NETLINK_SOCK_DIAG ? 0 : -EACCES);
}

static void
test_only_the_rights_that_it_started_with(void **state)
{
    (void) state;
    start(0);
    assert_int_equal(ask(NETSNMP_MIRROR_OPEN_NETLINK, NETLINK_ROUTE, ""), -EACCES);
    assert_int_equal(ask(NETSNMP_MIRROR_LIST_NAMESPACES, NETSNMP_MIRROR_WITH_HELD, ""), -EACCES);
    snprintf(request.where.name, sizeof(request.where.name), "never-made-%d", (int) getpid());
    assert_int_equal(ask(NETSNMP_MIRROR_CREATE_NAMESPACE, NETSNMP_MIRROR_ONLY_CHECK, ""), -EACCES);
    assert_int_equal(ask(NETSNMP_MIRROR_DESTROY_NAMESPACE, NETSNMP_MIRROR_ONLY_CHECK, ""), -EACCES);
}

static void
test_only_the_namespace_that_was_listed(void **state)
{
    (void) state;
    start(1);
    request.where.inode++;
    assert_int_equal(ask(NETSNMP_MIRROR_OPEN_NETLINK, NETLINK_ROUTE, ""), -ESTALE);
    request.where.inode--;
    request.where.birth++;
    assert_int_equal(ask(NETSNMP_MIRROR_OPEN_NETLINK, NETLINK_ROUTE, ""), -ESTALE);
    request.where.process = 0;
    snprintf(request.where.name, sizeof(request.where.name), "../../proc/self/ns/net");
    assert_int_equal(ask(NETSNMP_MIRROR_OPEN_NETLINK, NETLINK_ROUTE, ""), -EINVAL);
}

static void
test_only_whole_requests(void **state)
{
    int32_t         status = 0;

    (void) state;
    start(1);
    assert_int_equal(ask(0, 0, ""), -EINVAL);
    assert_int_equal(send(opener.lines[0].fd, &request, 8, 0), 8);
    assert_int_equal(recv(opener.lines[0].fd, &status, sizeof(status), 0), sizeof(status));
    assert_int_equal(status, -EINVAL);
    memset(request.where.name, 'x', sizeof(request.where.name));
    assert_int_equal(ask(NETSNMP_MIRROR_OPEN_NETLINK, NETLINK_ROUTE, ""), -EINVAL);
}

#define IS_FILTERED(call) ((call) < 0 && errno == ENOSYS)

/* Returns the number of the first call that goes wrong.  None could change anything. */
static int
try_calls(void)
{
    const netsnmp_mirror_opener_rights rights = { .held = 1, .gives_nsids = 1 };
    char           *const no_words[] = { NULL };

    if (netsnmp_mirror_drop_privilege(&rights) < 0 || netsnmp_mirror_filter_calls(&rights) < 0)
        return 1;
    if (open("/dev/null", O_RDONLY) < 0 || socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE) < 0)
        return 2;
    if (!IS_FILTERED(open("/dev/null", O_WRONLY)) || !IS_FILTERED(socket(AF_INET, SOCK_DGRAM, 0)))
        return 3;
    if (!IS_FILTERED(setns(-1, 0)) || !IS_FILTERED(setns(-1, CLONE_NEWNS)) ||
        !IS_FILTERED(unshare(CLONE_NEWNET)) || !IS_FILTERED(mount("", "", "", 0, NULL)))
        return 4;
    return IS_FILTERED(execve("", no_words, no_words)) && IS_FILTERED(unlink("")) ? 0 : 5;
}

static void
test_only_the_system_calls_that_it_needs(void **state)
{
    pid_t           child = fork();
    int             status;

    (void) state;
    if (child == 0)
        _exit(try_calls());
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_only_public_files_about_the_network, stop),
        cmocka_unit_test_teardown(test_only_three_netlink_protocols, stop),
        cmocka_unit_test_teardown(test_only_the_rights_that_it_started_with, stop),
        cmocka_unit_test_teardown(test_only_the_namespace_that_was_listed, stop),
        cmocka_unit_test_teardown(test_only_whole_requests, stop),
        cmocka_unit_test(test_only_the_system_calls_that_it_needs)
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
