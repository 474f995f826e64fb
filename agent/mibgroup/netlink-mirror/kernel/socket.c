/*
 * mnl_cb_run() is not used: it gives up on an interrupted dump, which is
 * still worth reading, and overlooks an error inside NLMSG_DONE.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <net/if.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>

#include "../base/workers.h"
#include "abi.h"
#include "socket.h"

/* The kernel doubles it: 14,000 link events or 40,000 route events. */
#define EVENT_ROOM (16 * 1024 * 1024)

struct netsnmp_mirror_socket {
    struct mnl_socket *mnl;
    int             ioctl_fd;   /* -1 until it is needed */
    uint32_t        sequence;
    int             interrupted;
    size_t          limit;
    size_t          rows_left;  /* in the answer at hand */
    const netsnmp_mirror_place *place;
    void           *buffer;
};

void           *
netsnmp_mirror_request_begin(netsnmp_mirror_request *request, unsigned type,
                             int dump, size_t header_size)
{
    struct nlmsghdr *message;

    memset(request, 0, sizeof(*request));
    message = mnl_nlmsg_put_header(request);
    message->nlmsg_type = (uint16_t) type;
    message->nlmsg_flags = NLM_F_REQUEST | (dump ? NLM_F_DUMP : 0);
    return mnl_nlmsg_put_extra_header(message, header_size);
}

void
netsnmp_mirror_request_put(netsnmp_mirror_request *request, unsigned type,
                           const void *data, size_t size)
{
    mnl_attr_put_check((struct nlmsghdr *) request, sizeof(*request),
                       (uint16_t) type, size, data);
}

void
netsnmp_mirror_request_link(netsnmp_mirror_request *request, uint32_t if_index,
                            int with_counters)
{
    /*
     * With a mask of 0 a dump stops, and reports success, at the first link
     * too large for a page.  The bridge bit means nothing to AF_UNSPEC.
     */
    uint32_t        mask = with_counters ? RTEXT_FILTER_BRVLAN :
        ABI_RTEXT_FILTER_SKIP_STATS;
    struct ifinfomsg *header =
        netsnmp_mirror_request_begin(request, RTM_GETLINK, if_index == 0,
                                     sizeof(*header));

    header->ifi_index = (int) if_index;
    netsnmp_mirror_request_put(request, IFLA_EXT_MASK, &mask, sizeof(mask));
}

/* Sets errno on failure. */
static struct mnl_socket *
open_in(const netsnmp_mirror_place *place, int protocol)
{
    struct mnl_socket *mnl;
    int             fd;

    if (!netsnmp_mirror_is_foreign(place))
        return mnl_socket_open2(protocol, SOCK_CLOEXEC);
    fd = place->open_netlink(place, protocol);
    mnl = fd < 0 ? NULL : mnl_socket_fdopen(fd);
    if (fd >= 0 && !mnl)
        close(fd);
    errno = fd < 0 ? -fd : ENOMEM;
    return mnl;
}

int
netsnmp_mirror_socket_open(netsnmp_mirror_socket **opened, int protocol)
{
    netsnmp_mirror_socket *sock = calloc(1, sizeof(*sock));
    int             error;

    *opened = NULL;
    if (!sock)
        return -ENOMEM;
    errno = ENOMEM;
    sock->ioctl_fd = -1;
    sock->limit = NETSNMP_MIRROR_DATAGRAM_SIZE;
    sock->place = netsnmp_mirror_job_place();
    sock->buffer = malloc(NETSNMP_MIRROR_DATAGRAM_SIZE);
    if (sock->buffer)
        sock->mnl = open_in(sock->place, protocol);
    if (sock->mnl && mnl_socket_bind(sock->mnl, 0, MNL_SOCKET_AUTOPID) == 0) {
        *opened = sock;
        return 0;
    }
    error = errno ? errno : ENOMEM;
    netsnmp_mirror_socket_close(sock);
    return -error;
}

void
netsnmp_mirror_socket_close(netsnmp_mirror_socket *sock)
{
    if (!sock)
        return;
    if (sock->mnl)
        mnl_socket_close(sock->mnl);
    if (sock->ioctl_fd >= 0)
        close(sock->ioctl_fd);
    free(sock->buffer);
    free(sock);
}

int
netsnmp_mirror_socket_fd(const netsnmp_mirror_socket *sock)
{
    return mnl_socket_get_fd(sock->mnl);
}

void
netsnmp_mirror_socket_enlarge(netsnmp_mirror_socket *sock)
{
    int             fd = netsnmp_mirror_socket_fd(sock);
    int             room = EVENT_ROOM;

    if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)) < 0)
        setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &room, sizeof(room));
}

static int
set_option(netsnmp_mirror_socket *sock, int option, int value)
{
    return mnl_socket_setsockopt(sock->mnl, option, &value, sizeof(value)) < 0 ? -errno : 0;
}

int
netsnmp_mirror_socket_join(netsnmp_mirror_socket *sock, int group)
{
    return set_option(sock, NETLINK_ADD_MEMBERSHIP, group);
}

int
netsnmp_mirror_socket_hear_all_namespaces(netsnmp_mirror_socket *sock)
{
    return set_option(sock, ABI_NETLINK_LISTEN_ALL_NSID, 1);
}

int
netsnmp_mirror_socket_next_origin(netsnmp_mirror_socket *sock, int32_t *nsid)
{
    union {
        struct cmsghdr  header;
        char            room[CMSG_SPACE(sizeof(*nsid))];
    } control;
    struct msghdr   header = { .msg_control = &control, .msg_controllen = sizeof(control) };

    if (recvmsg(netsnmp_mirror_socket_fd(sock), &header, MSG_DONTWAIT) < 0)
        return -errno;
    *nsid = -1;
    if (header.msg_controllen && control.header.cmsg_type == ABI_NETLINK_LISTEN_ALL_NSID)
        memcpy(nsid, CMSG_DATA(&control.header), sizeof(*nsid));
    return 0;
}

int
netsnmp_mirror_socket_strict(netsnmp_mirror_socket *sock)
{
    return set_option(sock, ABI_NETLINK_GET_STRICT_CHK, 1) == 0;
}

void
netsnmp_mirror_socket_limit(netsnmp_mirror_socket *sock, size_t size)
{
    sock->limit = size;
}

/* The size of the next datagram; 0 for one that the kernel did not send. */
static int
receive(netsnmp_mirror_socket *sock, void *datagram, int flags)
{
    struct sockaddr_nl sender = { .nl_pid = 0 };
    struct iovec    space = { datagram, sock->limit };
    struct msghdr   header = {
        .msg_name = &sender, .msg_namelen = sizeof(sender), .msg_iov = &space, .msg_iovlen = 1
    };
    ssize_t         size;

    do
        size = recvmsg(netsnmp_mirror_socket_fd(sock), &header, flags);
    while (size < 0 && errno == EINTR);

    if (size < 0)
        return -errno;
    if (sender.nl_pid != 0)
        return 0;
    return header.msg_flags & MSG_TRUNC ? -EMSGSIZE : (int) size;
}

int
netsnmp_mirror_socket_receive(netsnmp_mirror_socket *sock, void *datagram)
{
    return receive(sock, datagram, MSG_DONTWAIT);
}

int
netsnmp_mirror_take_events(const void *datagram, int size, netsnmp_mirror_message_fn *take,
                           void *context)
{
    const struct nlmsghdr *message = datagram;
    int             rc = size < 0 ? size : 0;

    for (; rc == 0 && mnl_nlmsg_ok(message, size); message = mnl_nlmsg_next(message, &size))
        rc = take(message, context);
    return rc;
}

int
netsnmp_mirror_socket_events(netsnmp_mirror_socket *sock,
                             netsnmp_mirror_message_fn *take, void *context)
{
    return netsnmp_mirror_take_events(sock->buffer, receive(sock, sock->buffer, MSG_DONTWAIT),
                                      take, context);
}

/* NLMSG_ERROR and NLMSG_DONE both begin with a negative errno value or 0. */
static int
final_status(const struct nlmsghdr *message)
{
    int             status = 0;

    if (mnl_nlmsg_get_payload_len(message) >= sizeof(status))
        memcpy(&status, mnl_nlmsg_get_payload(message), sizeof(status));
    return status < 0 ? status : 0;
}

/* Reads one datagram: 1 if more will follow, 0 at the end. */
static int
read_answer(netsnmp_mirror_socket *sock, netsnmp_mirror_message_fn *take,
            void *context)
{
    const struct nlmsghdr *message = sock->buffer;
    int             left = receive(sock, sock->buffer, 0);

    if (left < 0)
        return left;
    for (; mnl_nlmsg_ok(message, left);
         message = mnl_nlmsg_next(message, &left)) {
        int             rc;

        if (message->nlmsg_seq != sock->sequence)
            continue;
        sock->interrupted |= (message->nlmsg_flags & NLM_F_DUMP_INTR) != 0;
        if (message->nlmsg_type == NLMSG_ERROR ||
            message->nlmsg_type == NLMSG_DONE)
            return final_status(message);
        if (sock->rows_left-- == 0)
            return -NETSNMP_MIRROR_TOO_MANY_ROWS;
        rc = take ? take(message, context) : 0;
        if (rc < 0)
            return rc;
        if (!(message->nlmsg_flags & NLM_F_MULTI))
            return 0;
    }
    return 1;
}

int
netsnmp_mirror_socket_query(netsnmp_mirror_socket *sock,
                            netsnmp_mirror_request *request,
                            netsnmp_mirror_message_fn *take, void *context)
{
    struct nlmsghdr *message = (struct nlmsghdr *) request;
    int             rc;

    message->nlmsg_seq = ++sock->sequence;
    sock->interrupted = 0;
    sock->rows_left = sock->place ? sock->place->row_limit : SIZE_MAX;
    if (mnl_socket_sendto(sock->mnl, message, message->nlmsg_len) < 0)
        return -errno;
    do
        rc = read_answer(sock, take, context);
    while (rc > 0);
    /*
     * A socket runs one dump at a time, so one that was given up must end.  But that is
     * what the limit on rows saves us from, and such a socket serves one job.
     */
    while (rc < 0 && rc != -NETSNMP_MIRROR_TOO_MANY_ROWS &&
           receive(sock, sock->buffer, MSG_DONTWAIT) >= 0)
        continue;
    return rc;
}

int
netsnmp_mirror_socket_interrupted(const netsnmp_mirror_socket *sock)
{
    return sock->interrupted;
}

int
netsnmp_mirror_link_ioctl(netsnmp_mirror_socket *sock, unsigned command,
                          struct ifreq *request)
{
    /* Of another namespace we take no socket that could send packets there. */
    if (netsnmp_mirror_is_foreign(sock->place))
        return ioctl(netsnmp_mirror_socket_fd(sock), command, request) < 0 ? -errno : 0;
    /* A netlink socket passes none on before Linux 4.6. */
    if (sock->ioctl_fd < 0)
        sock->ioctl_fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return sock->ioctl_fd < 0 || ioctl(sock->ioctl_fd, command, request) < 0 ?
        -errno : 0;
}

int
netsnmp_mirror_ethtool(netsnmp_mirror_socket *sock, const char *name,
                       void *command)
{
    struct ifreq    request = { .ifr_data = command };

    memcpy(request.ifr_name, name, sizeof(request.ifr_name));
    return netsnmp_mirror_link_ioctl(sock, SIOCETHTOOL, &request);
}
