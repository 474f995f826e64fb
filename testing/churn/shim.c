/*
 * Preloaded into snmpd, this makes the kernel look older than it is, or
 * memory scarcer, or hides events, or holds a dump half way or a request before
 * it starts, or times a signal badly.
 *
 * Each fault is a file in $SHIM_DIRECTORY that the test maps too (shim.py),
 * so it can be switched while the agent runs, and counts how often it struck.
 */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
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
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/nexthop.h>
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
    NO_NETLINK_IOCTL,
    NO_SOCK_DIAG,
    NO_ROUTER_LIFETIME,         /* in the event for a router learned from an RA */
    NARROW_COUNTERS,            /* setting: added to each, which wraps at 2^32 */
    SKIP_NEXTHOP,               /* in dumps; setting: its id */
    SKIP_LINK_MODE,             /* in dumps; setting: its ifIndex */
    SKIP_BETWEEN_HOPS,
    WIRELESS_EVENT,             /* stands in for each event of a link; setting: its ifIndex */
    HIDE_EVENTS,                /* all of them, with no overrun */
    OLD_HARDWARE,               /* every link has no kind, and no ethtool */
    HOLD_RTNL,                  /* requests wait, as if for the kernel's lock */
    HOLD_SOCK_DIAG,
    HOLD_MAIN_LOOP,             /* before it next sleeps */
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
    [NO_NETLINK_IOCTL] = "no-netlink-ioctl",
    [NO_SOCK_DIAG] = "no-sock-diag",
    [NO_ROUTER_LIFETIME] = "no-router-lifetime",
    [NARROW_COUNTERS] = "narrow-counters",
    [SKIP_NEXTHOP] = "skip-nexthop",
    [SKIP_LINK_MODE] = "skip-link-mode",
    [SKIP_BETWEEN_HOPS] = "skip-between-hops",
    [WIRELESS_EVENT] = "wireless-event",
    [HIDE_EVENTS] = "hide-events",
    [OLD_HARDWARE] = "old-hardware",
    [HOLD_RTNL] = "hold-rtnl",
    [HOLD_SOCK_DIAG] = "hold-sock-diag",
    [HOLD_MAIN_LOOP] = "hold-main-loop",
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

/* Set from when select() reports an SNMP request until it is called after the answer. */
static __thread int serving_request __attribute__((tls_model("initial-exec")));
/* After a pause a request waits for an audit, and is answered in a later turn. */
static __thread int owes_answer __attribute__((tls_model("initial-exec")));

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

/* The same, for a fault whose setting names the one object that it applies to. */
static int
strikes_at(enum fault fault, const struct rtattr *id)
{
    return id && *(const __u32 *) RTA_DATA(id) == setting(fault) && strikes(fault);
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
find_among(struct rtattr *attribute, int left, unsigned type)
{
    for (; RTA_OK(attribute, left); attribute = RTA_NEXT(attribute, left))
        if ((attribute->rta_type & NLA_TYPE_MASK) == (int) type)
            return attribute;
    return NULL;
}

static struct rtattr *
find_attribute(struct nlmsghdr *message, size_t header_size, unsigned type)
{
    return find_among((struct rtattr *) ((char *) message + NLMSG_SPACE(header_size)),
                      (int) (message->nlmsg_len - NLMSG_SPACE(header_size)), type);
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

static void
hold(enum fault fault)
{
    if (strikes(fault))
        while (setting(fault))
            usleep(HOLD_MICROSECONDS);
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
        if (is_netlink(fd, NETLINK_ROUTE)) {
            hold(HOLD_RTNL);
            age_route_request(&copy.header);
        } else if (is_netlink(fd, NETLINK_GENERIC)) {
            if (copy.header.nlmsg_type != GENL_ID_CTRL)
                hold(HOLD_RTNL);
            age_generic_request(&copy.header);
        } else if (is_netlink(fd, NETLINK_SOCK_DIAG)) {
            hold(HOLD_SOCK_DIAG);
            if (strikes(NO_SOCK_DIAG))
                copy.header.nlmsg_type = UNKNOWN_REQUEST;
        }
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

/* The packets and octets of both directions come first. */
static void
narrow_counters(struct rtattr *stats)
{
    __u64           counters[4];
    int             i;

    if (!stats || !strikes(NARROW_COUNTERS))
        return;
    memcpy(counters, RTA_DATA(stats), sizeof(counters));
    for (i = 0; i < 4; i++)
        counters[i] = (__u32) (counters[i] + setting(NARROW_COUNTERS));
    memcpy(RTA_DATA(stats), counters, sizeof(counters));
}

static void
hide_kind(struct nlmsghdr *message)
{
    struct rtattr  *info = find_attribute(message, sizeof(struct ifinfomsg), IFLA_LINKINFO);

    if (info && strikes(OLD_HARDWARE))
        info->rta_type = IFLA_UNSPEC;
}

static void
age_answer(struct nlmsghdr *message)
{
    unsigned        type = message->nlmsg_type;

    if (type == RTM_NEWSTATS)
        narrow_counters(find_attribute(message, sizeof(struct if_stats_msg),
                                       IFLA_STATS_LINK_64));
    if (type == RTM_NEWLINK) {
        narrow_counters(find_attribute(message, sizeof(struct ifinfomsg), IFLA_STATS64));
        hide_kind(message);
    }
    if (type == RTM_NEWROUTE || type == RTM_DELROUTE)
        clear_linkdown_flags(message);
    if ((type == RTM_NEWNETCONF || type == RTM_DELNETCONF) &&
        strikes(NO_GETNETCONF))
        message->nlmsg_type = NLMSG_NOOP;
}

static void
clear_router_lifetime(struct nlmsghdr *event)
{
    const struct rtmsg *route = NLMSG_DATA(event);
    struct rtattr  *times = find_attribute(event, sizeof(*route), RTA_CACHEINFO);

    if (route->rtm_protocol == RTPROT_RA && times && strikes(NO_ROUTER_LIFETIME))
        ((struct rta_cacheinfo *) RTA_DATA(times))->rta_expires = 0;
}

/* What the end of a Wi-Fi scan sends: the header, the name and SIOCGIWSCAN. */
static void
make_wireless_event(struct nlmsghdr *event)
{
    static const __u16 scan_done[] = { RTA_LENGTH(8), IFLA_WIRELESS, 8, 0x8b19, 0, 0 };
    struct ifinfomsg *link = NLMSG_DATA(event);
    struct rtattr  *name = find_attribute(event, sizeof(*link), IFLA_IFNAME);
    size_t          name_size = name ? RTA_ALIGN(name->rta_len) : 0;

    if (!name || link->ifi_family != AF_UNSPEC ||
        (unsigned) link->ifi_index != setting(WIRELESS_EVENT) || !strikes(WIRELESS_EVENT))
        return;
    link->ifi_change = 0;
    memmove(IFLA_RTA(link), name, name_size);
    memcpy((char *) IFLA_RTA(link) + name_size, scan_done, sizeof(scan_done));
    event->nlmsg_len = NLMSG_SPACE(sizeof(*link)) + name_size + sizeof(scan_done);
}

/* Returns its new size.  The kernel sends each link event in a datagram of its own. */
static ssize_t
age_event(struct nlmsghdr *event, ssize_t size)
{
    if (event->nlmsg_type == RTM_NEWROUTE)
        clear_router_lifetime(event);
    if (event->nlmsg_type != RTM_NEWLINK || event->nlmsg_len != size)
        return size;
    make_wireless_event(event);
    return event->nlmsg_len;
}

/* Old kernels go on from the last hop of an IPv6 multipath route, whatever lay between. */
static int
lies_between_hops(struct nlmsghdr *previous, struct nlmsghdr *message)
{
    const struct rtmsg *route = NLMSG_DATA(message);
    struct rtattr  *theirs, *ours;

    if (!previous || route->rtm_family != AF_INET6 ||
        !find_attribute(previous, sizeof(*route), RTA_MULTIPATH))
        return 0;
    theirs = find_attribute(previous, sizeof(*route), RTA_DST);
    ours = find_attribute(message, sizeof(*route), RTA_DST);
    return theirs && ours && memcmp(theirs, ours, ours->rta_len) == 0;
}

static struct rtattr *
link_of_modes(struct nlmsghdr *message)
{
    const struct genlmsghdr *generic = NLMSG_DATA(message);
    struct rtattr  *header;

    if (message->nlmsg_type <= GENL_ID_CTRL ||
        generic->cmd != ETHTOOL_MSG_LINKMODES_GET_REPLY)
        return NULL;
    header = find_attribute(message, GENL_HDRLEN, ETHTOOL_A_LINKMODES_HEADER);
    return header ? find_among(RTA_DATA(header), (int) RTA_PAYLOAD(header),
                               ETHTOOL_A_HEADER_DEV_INDEX) : NULL;
}

enum verdict { KEPT, SKIPPED, SKIPPED_AND_FLAGGED };

static enum verdict
judge_dumped(int protocol, struct nlmsghdr *previous, struct nlmsghdr *message)
{
    if (protocol == NETLINK_GENERIC)
        return strikes_at(SKIP_LINK_MODE, link_of_modes(message)) ? SKIPPED_AND_FLAGGED : KEPT;
    if (message->nlmsg_type == RTM_NEWNEXTHOP &&
        strikes_at(SKIP_NEXTHOP, find_attribute(message, sizeof(struct nhmsg), NHA_ID)))
        return SKIPPED_AND_FLAGGED;
    if (message->nlmsg_type == RTM_NEWROUTE && lies_between_hops(previous, message) &&
        strikes(SKIP_BETWEEN_HOPS))
        return SKIPPED;
    return KEPT;
}

/* Takes objects out of one part of a dump, and returns its new size. */
static ssize_t
skip_in_dump(int protocol, struct nlmsghdr *first, ssize_t size)
{
    struct nlmsghdr *message = first, *previous = NULL;
    ssize_t         left = size;
    int             interrupted = 0;

    while (NLMSG_OK(message, left) && (message->nlmsg_flags & NLM_F_MULTI)) {
        enum verdict    verdict = judge_dumped(protocol, previous, message);
        ssize_t         length = NLMSG_ALIGN(message->nlmsg_len);

        if (verdict == KEPT) {
            previous = message;
            message = NLMSG_NEXT(message, left);
            continue;
        }
        interrupted |= verdict == SKIPPED_AND_FLAGGED;
        left -= length;
        size -= length;
        memmove(message, (char *) message + length, left);
    }
    if (interrupted)
        first->nlmsg_flags |= NLM_F_DUMP_INTR;
    return size;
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
loses_event(int fd)
{
    static atomic_uint lost_at[FD_SETSIZE];
    unsigned        round = setting(LOSE_EVENT);

    return fd < FD_SETSIZE && atomic_exchange(&lost_at[fd], round) != round &&
        strikes(LOSE_EVENT);
}

/* Returns what recvmsg() should, or 0 if nothing is left of the datagram. */
static ssize_t
alter_datagram(int fd, const struct msghdr *message, ssize_t size, int hiding)
{
    const struct sockaddr_nl *sender = message->msg_name;
    struct nlmsghdr *part = message->msg_iov[0].iov_base;
    int             protocol = socket_option(fd, SO_PROTOCOL);
    ssize_t         left;

    if (protocol != NETLINK_ROUTE && protocol != NETLINK_GENERIC)
        return size;
    if (!sender || !sender->nl_groups) {
        if (protocol == NETLINK_ROUTE)
            hold_dump(part);
        size = skip_in_dump(protocol, part, size);
    } else if (protocol == NETLINK_ROUTE) {
        if (hiding) {
            controls[HIDE_EVENTS]->strikes++;
            return 0;
        }
        if (loses_event(fd))
            return fail(ENOBUFS);
        size = age_event(part, size);
    }
    for (left = size; NLMSG_OK(part, left); part = NLMSG_NEXT(part, left)) {
        if ((part->nlmsg_flags & NLM_F_DUMP_INTR) && strikes(NO_DUMP_INTR))
            part->nlmsg_flags &= ~NLM_F_DUMP_INTR;
        if (protocol == NETLINK_ROUTE)
            age_answer(part);
    }
    return size;
}

ssize_t
recvmsg(int fd, struct msghdr *message, int flags)
{
    ssize_t         size;

    do {
        /* The test stops hiding once the socket is empty, which can be before we look again. */
        unsigned        was_hiding = setting(HIDE_EVENTS);

        size = REAL(recvmsg)(fd, message, flags);
        if (size < (ssize_t) NLMSG_SPACE(1) || (flags & MSG_PEEK) ||
            (size_t) size > message->msg_iov[0].iov_len ||
            socket_option(fd, SO_DOMAIN) != AF_NETLINK)
            return size;
        size = alter_datagram(fd, message, size, was_hiding || setting(HIDE_EVENTS));
    } while (size == 0);
    return size;
}

/*
 * Socket options, ioctls and files.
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
    if (request == SIOCETHTOOL || request == SIOCGMIIPHY || request == SIOCGMIIREG ||
        request == SIOCGIFCONF)
        hold(HOLD_RTNL);
    if (request == SIOCETHTOOL && strikes(OLD_HARDWARE))
        return fail(EOPNOTSUPP);
    if (request == SIOCETHTOOL &&
        *(const __u32 *) (void *) argument->ifr_data == ETHTOOL_GLINKSETTINGS &&
        strikes(NO_GLINKSETTINGS))
        return fail(EOPNOTSUPP);
    if (request == SIOCETHTOOL && socket_option(fd, SO_DOMAIN) == AF_NETLINK &&
        strikes(NO_NETLINK_IOCTL))
        return fail(EOPNOTSUPP);
    return REAL(ioctl)(fd, request, argument);
}

/* A busy agent turns to /proc/net/dev, which would give it the true counters. */
int
open64(const char *file, int oflag, ...)
{
    const char     *tail = strstr(file, "/net/dev");
    va_list         arguments;
    mode_t          mode;

    va_start(arguments, oflag);
    mode = va_arg(arguments, mode_t);
    va_end(arguments);
    if (tail && strcmp(tail, "/net/dev") == 0 && strikes(NARROW_COUNTERS))
        return fail(EACCES);
    return REAL(open64)(file, oflag, mode);
}

int             open(const char *file, int oflag, ...) __attribute__((alias("open64")));

/*
 * Memory.  Net-SNMP cannot decode a request without it, so the main thread is
 * spared while it serves one: the test can still ask what the agent knows.
 */

int
select(int nfds, fd_set *readfds, fd_set *writefds, fd_set *exceptfds,
       struct timeval *timeout)
{
    int             ready, fd;

    hold(HOLD_MAIN_LOOP);
    /* After the main loop has looked at its flags, and before it sleeps. */
    if (setting(LATE_SIGNAL))
        raise((int) atomic_exchange(&controls[LATE_SIGNAL]->setting, 0));
    ready = REAL(select)(nfds, readfds, writefds, exceptfds, timeout);
    serving_request = owes_answer;
    for (fd = 0; ready > 0 && readfds && fd < nfds && fd < FD_SETSIZE; fd++)
        if (FD_ISSET(fd, readfds) && socket_option(fd, SO_DOMAIN) == AF_INET)
            serving_request = owes_answer = 1;
    return ready;
}

ssize_t
sendmsg(int fd, const struct msghdr *message, int flags)
{
    if (owes_answer && socket_option(fd, SO_DOMAIN) == AF_INET)
        owes_answer = 0;
    return REAL(sendmsg)(fd, message, flags);
}

/* A sanitizer calls this in each new thread, and ends the program if it fails. */
static __thread int starting_thread __attribute__((tls_model("initial-exec")));

int
pthread_getattr_np(pthread_t th, pthread_attr_t *attr)
{
    int             rc;

    starting_thread = 1;
    rc = REAL(pthread_getattr_np)(th, attr);
    starting_thread = 0;
    return rc;
}

static int
allocation_fails(void)
{
    static atomic_uint allocations;
    unsigned        period = setting(OUT_OF_MEMORY);

    if (!period || serving_request || starting_thread || ++allocations % period ||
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
