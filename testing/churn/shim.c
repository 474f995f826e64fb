/*
 * Preloaded into snmpd, this makes the kernel look older than it is, or
 * memory scarcer, or holds a dump half way, or times a signal badly.
 *
 * Each fault is a file in $SHIM_DIRECTORY that the test maps too (shim.py),
 * so it can be switched while the agent runs, and counts how often it struck.
 */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>

#include <linux/ethtool.h>
#include <linux/genetlink.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>

#define DEFAULT_RMEM_MAX    106496
#define UNKNOWN_REQUEST     0x7ffe
#define UNKNOWN_FILTER      (1U << 30)
#define LARGEST_REQUEST     4096
#define HOLD_MICROSECONDS   2000

/* The definition that ours hides.  It is looked up late: malloc runs before constructors. */
#define REAL(name) ({                                                       \
    static _Atomic(__typeof__(&(name))) next;                               \
    if (!next)                                                              \
        next = (__typeof__(&(name))) dlsym(RTLD_NEXT, #name);               \
    (__typeof__(&(name))) next;                                             \
})

enum fault {
    NO_DUMP_INTR,
    NO_GETNETCONF,
    NO_LINKDOWN_FLAG,
    NO_SKIP_STATS,
    NO_GLINKSETTINGS,
    NO_GETSTATS,
    NO_STRICT_CHECK,
    NO_NEXTHOPS,
    NO_ETHTOOL_NETLINK,
    SMALL_BUFFERS,
    LOSE_EVENT,                 /* each socket's next, once a setting */
    HOLD_DUMP,                  /* setting: message type | family << 16 */
    OUT_OF_MEMORY,              /* setting: one allocation in so many fails */
    LATE_SIGNAL,                /* setting: its number; raised once */
    FAULT_COUNT
};

static const char *const fault_names[FAULT_COUNT] = {
    [NO_DUMP_INTR] = "no-dump-intr",
    [NO_GETNETCONF] = "no-getnetconf",
    [NO_LINKDOWN_FLAG] = "no-linkdown-flag",
    [NO_SKIP_STATS] = "no-skip-stats",
    [NO_GLINKSETTINGS] = "no-glinksettings",
    [NO_GETSTATS] = "no-getstats",
    [NO_STRICT_CHECK] = "no-strict-check",
    [NO_NEXTHOPS] = "no-nexthops",
    [NO_ETHTOOL_NETLINK] = "no-ethtool-netlink",
    [SMALL_BUFFERS] = "small-buffers",
    [LOSE_EVENT] = "lose-event",
    [HOLD_DUMP] = "hold-dump",
    [OUT_OF_MEMORY] = "out-of-memory",
    [LATE_SIGNAL] = "late-signal",
};

static struct control {
    atomic_uint     setting;    /* 0 is off */
    atomic_uint     strikes;
} *controls[FAULT_COUNT];

/* Set from when select() reports an SNMP request until it is next called. */
static __thread int serving_request __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void
map_controls(void)
{
    const char     *directory = getenv("SHIM_DIRECTORY");
    char            path[PATH_MAX];
    int             fault, fd;

    for (fault = 0; directory && fault < FAULT_COUNT; fault++) {
        snprintf(path, sizeof(path), "%s/%s", directory, fault_names[fault]);
        fd = open(path, O_RDWR | O_CLOEXEC);
        controls[fault] = mmap(NULL, sizeof(struct control),
                               PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (controls[fault] == MAP_FAILED) {
            controls[fault] = NULL;
            perror(path);
            _exit(EXIT_FAILURE);
        }
        close(fd);
    }
}

static unsigned
setting(enum fault fault)
{
    return controls[fault] ? controls[fault]->setting : 0;
}

/* Call where the fault would apply.  True, and counted, if it is on. */
static int
strikes(enum fault fault)
{
    if (!setting(fault))
        return 0;
    controls[fault]->strikes++;
    return 1;
}

static int
fail(int error)
{
    errno = error;
    return -1;
}

static int
socket_option(int fd, int name)
{
    int             saved_errno = errno, value = -1;
    socklen_t       length = sizeof(value);

    getsockopt(fd, SOL_SOCKET, name, &value, &length);
    errno = saved_errno;
    return value;
}

static int
is_netlink(int fd, int protocol)
{
    return socket_option(fd, SO_DOMAIN) == AF_NETLINK &&
        socket_option(fd, SO_PROTOCOL) == protocol;
}

static struct rtattr *
find_attribute(struct nlmsghdr *message, size_t header_size, unsigned type)
{
    struct rtattr  *attribute =
        (struct rtattr *) ((char *) message + NLMSG_SPACE(header_size));
    int             left = (int) (message->nlmsg_len - NLMSG_SPACE(header_size));

    for (; RTA_OK(attribute, left); attribute = RTA_NEXT(attribute, left))
        if ((attribute->rta_type & NLA_TYPE_MASK) == (int) type)
            return attribute;
    return NULL;
}

/*
 * Requests.  One that the old kernel lacks becomes one that no kernel has, so
 * the refusal is the kernel's own.
 */

static void
age_route_request(struct nlmsghdr *request)
{
    unsigned        type = request->nlmsg_type;
    struct rtattr  *attribute;
    unsigned       *mask;

    if ((type == RTM_GETSTATS && strikes(NO_GETSTATS)) ||
        (type == RTM_GETNETCONF && strikes(NO_GETNETCONF)) ||
        (type == RTM_GETNEXTHOP && strikes(NO_NEXTHOPS)))
        request->nlmsg_type = UNKNOWN_REQUEST;
    if (type != RTM_GETLINK)
        return;
    attribute = find_attribute(request, sizeof(struct ifinfomsg), IFLA_EXT_MASK);
    mask = attribute ? RTA_DATA(attribute) : NULL;
    if (mask && (*mask & RTEXT_FILTER_SKIP_STATS) && strikes(NO_SKIP_STATS))
        *mask ^= RTEXT_FILTER_SKIP_STATS | UNKNOWN_FILTER;
}

static void
age_generic_request(struct nlmsghdr *request)
{
    struct rtattr  *name =
        find_attribute(request, GENL_HDRLEN, CTRL_ATTR_FAMILY_NAME);

    if (request->nlmsg_type == GENL_ID_CTRL && name &&
        strcmp(RTA_DATA(name), "ethtool") == 0 && strikes(NO_ETHTOOL_NETLINK))
        memcpy(RTA_DATA(name), "missing", sizeof("ethtool"));
}

ssize_t
sendto(int fd, const void *buf, size_t n, int flags,
       __CONST_SOCKADDR_ARG addr, socklen_t addr_len)
{
    union {
        struct nlmsghdr header;
        char            bytes[LARGEST_REQUEST];
    } copy;

    if (n >= sizeof(copy.header) && n <= sizeof(copy)) {
        memcpy(&copy, buf, n);
        buf = &copy;
        if (is_netlink(fd, NETLINK_ROUTE))
            age_route_request(&copy.header);
        else if (is_netlink(fd, NETLINK_GENERIC))
            age_generic_request(&copy.header);
    }
    return REAL(sendto)(fd, buf, n, flags, addr, addr_len);
}

/*
 * Answers and events.
 */

static void
clear_linkdown_flags(struct nlmsghdr *message)
{
    struct rtmsg   *route = NLMSG_DATA(message);
    struct rtattr  *hops = find_attribute(message, sizeof(*route), RTA_MULTIPATH);
    struct rtnexthop *hop = hops ? RTA_DATA(hops) : NULL;
    int             left = hops ? (int) RTA_PAYLOAD(hops) : 0;

    if ((route->rtm_flags & RTNH_F_LINKDOWN) && strikes(NO_LINKDOWN_FLAG))
        route->rtm_flags &= ~RTNH_F_LINKDOWN;
    while (left > 0 && RTNH_OK(hop, left)) {
        if ((hop->rtnh_flags & RTNH_F_LINKDOWN) && strikes(NO_LINKDOWN_FLAG))
            hop->rtnh_flags &= ~RTNH_F_LINKDOWN;
        left -= RTNH_ALIGN(hop->rtnh_len);
        hop = RTNH_NEXT(hop);
    }
}

static void
age_answer(struct nlmsghdr *message)
{
    unsigned        type = message->nlmsg_type;

    if ((message->nlmsg_flags & NLM_F_DUMP_INTR) && strikes(NO_DUMP_INTR))
        message->nlmsg_flags &= ~NLM_F_DUMP_INTR;
    if (type == RTM_NEWROUTE || type == RTM_DELROUTE)
        clear_linkdown_flags(message);
    if ((type == RTM_NEWNETCONF || type == RTM_DELNETCONF) &&
        strikes(NO_GETNETCONF))
        message->nlmsg_type = NLMSG_NOOP;
}

/* Keep a part of a dump from its reader until the test lets go. */
static void
hold_dump(const struct nlmsghdr *first)
{
    const struct rtgenmsg *body = NLMSG_DATA(first);
    unsigned        kind = first->nlmsg_type | (unsigned) body->rtgen_family << 16;

    if ((first->nlmsg_flags & NLM_F_MULTI) && setting(HOLD_DUMP) == kind &&
        strikes(HOLD_DUMP))
        while (setting(HOLD_DUMP) == kind)
            usleep(HOLD_MICROSECONDS);
}

/* An overrun without the storm, so that buffers can stay large. */
static int
loses_event(int fd, const struct sockaddr_nl *sender)
{
    static atomic_uint lost_at[FD_SETSIZE];
    unsigned        round = setting(LOSE_EVENT);

    return sender && sender->nl_groups && fd < FD_SETSIZE &&
        atomic_exchange(&lost_at[fd], round) != round && strikes(LOSE_EVENT);
}

ssize_t
recvmsg(int fd, struct msghdr *message, int flags)
{
    ssize_t         size = REAL(recvmsg)(fd, message, flags);
    struct nlmsghdr *part = message->msg_iov[0].iov_base;
    ssize_t         left = size;

    if (size < (ssize_t) NLMSG_SPACE(1) ||
        (size_t) size > message->msg_iov[0].iov_len ||
        !is_netlink(fd, NETLINK_ROUTE))
        return size;
    if (loses_event(fd, message->msg_name))
        return fail(ENOBUFS);
    hold_dump(part);
    for (; NLMSG_OK(part, left); part = NLMSG_NEXT(part, left))
        age_answer(part);
    return size;
}

/*
 * Socket options and ioctls.
 */

static int
group_is_missing(int group)
{
    if (group == RTNLGRP_IPV4_NETCONF || group == RTNLGRP_IPV6_NETCONF)
        return strikes(NO_GETNETCONF);
    return group == RTNLGRP_NEXTHOP && strikes(NO_NEXTHOPS);
}

int
setsockopt(int fd, int level, int optname, const void *optval, socklen_t optlen)
{
    static const int capped = DEFAULT_RMEM_MAX;

    if (!is_netlink(fd, NETLINK_ROUTE))
        return REAL(setsockopt)(fd, level, optname, optval, optlen);
    if (level == SOL_SOCKET && optname == SO_RCVBUFFORCE && strikes(SMALL_BUFFERS))
        return fail(EPERM);
    if (level == SOL_SOCKET && optname == SO_RCVBUF &&
        *(const int *) optval > capped && strikes(SMALL_BUFFERS))
        optval = &capped;
    if (level == SOL_NETLINK && optname == NETLINK_GET_STRICT_CHK &&
        strikes(NO_STRICT_CHECK))
        return fail(ENOPROTOOPT);
    if (level == SOL_NETLINK && optname == NETLINK_ADD_MEMBERSHIP &&
        group_is_missing(*(const int *) optval))
        return fail(EINVAL);
    return REAL(setsockopt)(fd, level, optname, optval, optlen);
}

int
ioctl(int fd, unsigned long request, ...)
{
    va_list         arguments;
    struct ifreq   *argument;

    va_start(arguments, request);
    argument = va_arg(arguments, struct ifreq *);
    va_end(arguments);
    if (request == SIOCETHTOOL &&
        *(const __u32 *) (void *) argument->ifr_data == ETHTOOL_GLINKSETTINGS &&
        strikes(NO_GLINKSETTINGS))
        return fail(EOPNOTSUPP);
    return REAL(ioctl)(fd, request, argument);
}

/*
 * Memory.  Net-SNMP cannot decode a request without it, so the main thread is
 * spared while it serves one: the test can still ask what the agent knows.
 */

int
select(int nfds, fd_set *readfds, fd_set *writefds, fd_set *exceptfds,
       struct timeval *timeout)
{
    int             ready, fd;

    /* After the main loop has looked at its flags, and before it sleeps. */
    if (setting(LATE_SIGNAL))
        raise((int) atomic_exchange(&controls[LATE_SIGNAL]->setting, 0));
    ready = REAL(select)(nfds, readfds, writefds, exceptfds, timeout);
    serving_request = 0;
    for (fd = 0; ready > 0 && readfds && fd < nfds && fd < FD_SETSIZE; fd++)
        if (FD_ISSET(fd, readfds) && socket_option(fd, SO_DOMAIN) == AF_INET)
            serving_request = 1;
    return ready;
}

static int
allocation_fails(void)
{
    static atomic_uint allocations;
    unsigned        period = setting(OUT_OF_MEMORY);

    if (!period || serving_request || ++allocations % period ||
        !strikes(OUT_OF_MEMORY))
        return 0;
    errno = ENOMEM;
    return 1;
}

void *
malloc(size_t size)
{
    return allocation_fails() ? NULL : REAL(malloc)(size);
}

void *
calloc(size_t nmemb, size_t size)
{
    return allocation_fails() ? NULL : REAL(calloc)(nmemb, size);
}

void *
realloc(void *ptr, size_t size)
{
    return allocation_fails() ? NULL : REAL(realloc)(ptr, size);
}
