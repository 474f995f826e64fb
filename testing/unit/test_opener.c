/* What the opener refuses an agent that asks for more than ours does. */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <linux/netlink.h>

#include "netlink-mirror/host/opener.h"
#include "netlink-mirror/opener/server.h"
#include "support.h"

static netsnmp_mirror_opener opener = { -1, PTHREAD_MUTEX_INITIALIZER };
static pid_t    server;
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

/* The requests are for this process's own namespace, and only read. */
static void
start(int may_use_held)
{
    const netsnmp_mirror_opener_rights rights = { .held = may_use_held };
    struct stat     own;
    int             ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    server = fork();
    if (server == 0) {
        close(ends[0]);
        netsnmp_mirror_opener_serve(ends[1], &rights);
        _exit(0);
    }
    close(ends[1]);
    opener.fd = ends[0];
    assert_int_equal(stat("/proc/self/ns/net", &own), 0);
    memset(&request, 0, sizeof(request));
    request.where.inode = own.st_ino;
    request.where.process = getpid();
    if (ask(NETSNMP_MIRROR_LIST_NAMESPACES, 0, "") == -EPERM) {
        print_message("entering a namespace takes CAP_SYS_ADMIN\n");
        skip();
    }
}

static int
stop(void **state)
{
    int             status;

    (void) state;
    close(opener.fd);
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
    assert_int_equal(ask(NETSNMP_MIRROR_CREATE_NAMESPACE, NETSNMP_MIRROR_ONLY_CHECK, ""), -EMLINK);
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
    assert_int_equal(send(opener.fd, &request, 8, 0), 8);
    assert_int_equal(recv(opener.fd, &status, sizeof(status), 0), sizeof(status));
    assert_int_equal(status, -EINVAL);
    memset(request.where.name, 'x', sizeof(request.where.name));
    assert_int_equal(ask(NETSNMP_MIRROR_OPEN_NETLINK, NETLINK_ROUTE, ""), -EINVAL);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_only_public_files_about_the_network, stop),
        cmocka_unit_test_teardown(test_only_three_netlink_protocols, stop),
        cmocka_unit_test_teardown(test_only_the_rights_that_it_started_with, stop),
        cmocka_unit_test_teardown(test_only_the_namespace_that_was_listed, stop),
        cmocka_unit_test_teardown(test_only_whole_requests, stop)
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
