#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>
#include <linux/rtnetlink.h>

#include "rtnl_request.h"

/* The most that the kernel puts into one datagram of a dump. */
#define DATAGRAM_SIZE 32768

void
netsnmp_rtnl_append(struct nlmsghdr *message, int type, const void *value,
                    size_t size)
{
    struct rtattr  *attribute =
        (struct rtattr *) ((char *) message + NLMSG_ALIGN(message->nlmsg_len));

    attribute->rta_type = type;
    attribute->rta_len = RTA_LENGTH(size);
    memcpy(RTA_DATA(attribute), value, size);
    message->nlmsg_len = NLMSG_ALIGN(message->nlmsg_len) + RTA_SPACE(size);
}

void           *
netsnmp_rtnl_attribute(struct nlmsghdr *message, size_t header_size, int type,
                       size_t size)
{
    struct rtattr  *attribute =
        (struct rtattr *) ((char *) message + NLMSG_SPACE(header_size));
    int             left = (int) NLMSG_PAYLOAD(message, header_size);

    for (; RTA_OK(attribute, left); attribute = RTA_NEXT(attribute, left))
        if (attribute->rta_type == type && attribute->rta_len >= RTA_LENGTH(size))
            return RTA_DATA(attribute);
    return NULL;
}

static int
read_answer(int fd, void *buffer, netsnmp_rtnl_visitor *visit, void *context)
{
    for (;;) {
        struct nlmsghdr *message = buffer;
        ssize_t         left = recv(fd, buffer, DATAGRAM_SIZE, MSG_TRUNC);

        if (left < 0 && errno != EINTR)
            return errno;
        if (left > DATAGRAM_SIZE)
            return EMSGSIZE;
        for (; NLMSG_OK(message, left); message = NLMSG_NEXT(message, left)) {
            /* Both begin with the error number, which is 0 for success. */
            if (message->nlmsg_type == NLMSG_ERROR ||
                message->nlmsg_type == NLMSG_DONE)
                return -*(int *) NLMSG_DATA(message);
            if (visit && visit(message, context))
                return 0;
        }
    }
}

static int
converse(struct nlmsghdr *request, netsnmp_rtnl_visitor *visit, void *context)
{
    int             fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
    void           *buffer;
    int             error;

    if (fd < 0)
        return errno;
#if defined(SOL_NETLINK) && defined(NETLINK_GET_STRICT_CHK)
    if (visit) {
        const int       on = 1;

        setsockopt(fd, SOL_NETLINK, NETLINK_GET_STRICT_CHK, &on, sizeof(on));
    }
#endif
    if (!(buffer = malloc(DATAGRAM_SIZE)))
        error = ENOMEM;
    else if (send(fd, request, request->nlmsg_len, 0) < 0)
        error = errno;
    else
        error = read_answer(fd, buffer, visit, context);
    free(buffer);
    close(fd);
    return error;
}

int
netsnmp_rtnl_change(struct nlmsghdr *request)
{
    request->nlmsg_flags |= NLM_F_REQUEST | NLM_F_ACK;
    return converse(request, NULL, NULL);
}

int
netsnmp_rtnl_dump(struct nlmsghdr *request, netsnmp_rtnl_visitor *visit,
                  void *context)
{
    request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
    return converse(request, visit, context);
}

int
netsnmp_rtnl_may_change(void)
{
    struct {
        struct nlmsghdr header;
        struct ifaddrmsg address;
    } nothing;

    /* The kernel checks privilege before it finds that no family is named. */
    memset(&nothing, 0, sizeof(nothing));
    nothing.header.nlmsg_len = sizeof(nothing);
    nothing.header.nlmsg_type = RTM_DELADDR;
    return netsnmp_rtnl_change(&nothing.header) == EOPNOTSUPP;
}
