#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/socket.h>

#include "opener.h"

static int
read_answer(int fd)
{
    union {
        struct cmsghdr  header;
        char            room[CMSG_SPACE(sizeof(int))];
    } control;
    int32_t         status;
    struct iovec    data = { &status, sizeof(status) };
    struct msghdr   message = {
        .msg_iov = &data, .msg_iovlen = 1,
        .msg_control = &control, .msg_controllen = sizeof(control)
    };
    ssize_t         size;
    int             given;

    do
        size = recvmsg(fd, &message, MSG_CMSG_CLOEXEC);
    while (size < 0 && errno == EINTR);
    if (size != sizeof(status))
        return -EPIPE;
    if (message.msg_flags & MSG_CTRUNC)
        return -EMFILE;
    if (!message.msg_controllen)
        return status;
    memcpy(&given, CMSG_DATA(&control.header), sizeof(given));
    return given;
}

int
netsnmp_mirror_opener_ask(netsnmp_mirror_opener *opener,
                          const netsnmp_mirror_opener_request *request)
{
    int             result;

    pthread_mutex_lock(&opener->lock);
    result = send(opener->fd, request, sizeof(*request), MSG_NOSIGNAL) < 0 ?
        -EPIPE : read_answer(opener->fd);
    pthread_mutex_unlock(&opener->lock);
    return result;
}

int
netsnmp_mirror_opener_list(netsnmp_mirror_opener *opener, unsigned flags,
                           netsnmp_mirror_array *namespaces)
{
    netsnmp_mirror_opener_request request;
    netsnmp_mirror_namespace found;
    int             rc = 0, fd;

    memset(&request, 0, sizeof(request));
    request.operation = NETSNMP_MIRROR_LIST_NAMESPACES;
    request.argument = flags;
    fd = netsnmp_mirror_opener_ask(opener, &request);
    if (fd < 0)
        return fd;
    while (rc == 0 && read(fd, &found, sizeof(found)) == sizeof(found)) {
        netsnmp_mirror_namespace *kept = netsnmp_mirror_array_add(namespaces, sizeof(found));

        if (kept)
            *kept = found;
        else
            rc = -ENOMEM;
    }
    close(fd);
    return rc;
}

static int
open_in(const netsnmp_mirror_place *place, unsigned operation, int protocol, const char *path)
{
    const netsnmp_mirror_namespace_place *self = (const netsnmp_mirror_namespace_place *) place;
    netsnmp_mirror_opener_request request;

    memset(&request, 0, sizeof(request));
    request.operation = operation;
    request.argument = (uint32_t) protocol;
    request.where = self->where;
    if (snprintf(request.path, sizeof(request.path), "%s", path) >= (int) sizeof(request.path))
        return -ENAMETOOLONG;
    return netsnmp_mirror_opener_ask(self->opener, &request);
}

static int
open_netlink(const netsnmp_mirror_place *place, int protocol)
{
    return open_in(place, NETSNMP_MIRROR_OPEN_NETLINK, protocol, "");
}

static int
open_file(const netsnmp_mirror_place *place, const char *path)
{
    return open_in(place, NETSNMP_MIRROR_OPEN_FILE, 0, path);
}

void
netsnmp_mirror_namespace_place_open(netsnmp_mirror_namespace_place *self)
{
    self->place.open_netlink = open_netlink;
    self->place.open_file = open_file;
}
