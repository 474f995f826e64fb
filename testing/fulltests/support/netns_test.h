/*
 * Shared by the cnetns tests, which set up an empty network namespace with
 * ip(8) and call the MIB modules' loaders on it. Calls to socket() and ioctl()
 * are counted, so that a test can bound the work without timing it.
 */
#ifndef NETNS_TEST_H
#define NETNS_TEST_H

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/agent/mib_modules.h>
#include <net-snmp/data_access/interface.h>
#include <net-snmp/data_access/ipaddress.h>
#include <net-snmp/library/testing.h>

#include <stdarg.h>
#include <unistd.h>

static int      socket_calls, ioctl_calls;

#ifdef linux
#include <sys/syscall.h>

/* These take the place of the C library's, for the shared libraries too. */
int             counted_socket(int, int, int) __asm__("socket");
int             counted_ioctl(int, unsigned long, void *) __asm__("ioctl");

int
counted_socket(int domain, int type, int protocol)
{
    socket_calls++;
    return (int) syscall(SYS_socket, domain, type, protocol);
}

int
counted_ioctl(int fd, unsigned long request, void *argument)
{
    ioctl_calls++;
#ifdef NETNS_IOCTL
    return NETNS_IOCTL(fd, request, argument);
#else
    return (int) syscall(SYS_ioctl, fd, request, argument);
#endif
}
#endif /* linux */

static FILE    *ip_batch;

/* Queue one ip(8) command. It has taken effect after apply(). */
static void
ip(const char *format, ...)
{
    va_list         arguments;

    if (!ip_batch && getenv("NETSNMP_TEST_NETNS"))
        ip_batch = popen("ip -batch -", "w");   /* NOLINT(cert-env33-c) */
    if (!ip_batch) {
        puts("Bail out! cannot run ip, or not started by cnetns_run");
        exit(1);
    }
    va_start(arguments, format);
    vfprintf(ip_batch, format, arguments);
    va_end(arguments);
    fputc('\n', ip_batch);
}

/* Wait for the queued commands, and start counting calls afresh. */
static void
apply(void)
{
    if (pclose(ip_batch) != 0) {
        puts("Bail out! ip failed");
        exit(1);
    }
    ip_batch = NULL;
    socket_calls = ioctl_calls = 0;
}

/* ifTable calls into the other two wherever they are built. */
#define IF_TABLE "ifTable,ipv4InterfaceTable,ipv6InterfaceTable"

/* Start an agent with only these modules, given as for snmpd -I. */
static void
start_loaders(const char *modules)
{
    char            list[256];
#ifdef HAVE_LIBMNL
    /* Where the netlink mirror is built, it would stand in for the loaders. */
    char            loaders_only[] = "netlinkMirror no";

    netsnmp_config_remember(loaders_only);
#endif
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID,
                           NETSNMP_DS_LIB_DONT_PERSIST_STATE, 1);
    setenv("MIBS", "", 1);
    init_agent("netns-test");
    snprintf(list, sizeof(list), "interface,%s", modules);
    add_to_init_list(list);
    init_mib_modules();
    init_snmp("netns-test");
    netsnmp_access_interface_init();
    socket_calls = ioctl_calls = 0;
}

#endif /* NETNS_TEST_H */
