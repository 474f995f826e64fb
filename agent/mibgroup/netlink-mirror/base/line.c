#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>

#include "line.h"

/* A helper that has made no child by then has been stopped. */
#define HELPER_WAIT_MS 5000

typedef union control {
    struct cmsghdr  header;
    char            room[CMSG_SPACE(sizeof(int))];
} control;

static int
last_error(void)
{
    return errno == ECONNRESET ? -NETSNMP_MIRROR_LINE_DEAD :
        errno == EAGAIN ? -NETSNMP_MIRROR_LINE_SILENT : -errno;
}

int
netsnmp_mirror_line_send(int line, const void *data, size_t size, int fd, int may_wait)
{
    control         rights = { .room = { 0 } };
    struct iovec    part = { (void *) (uintptr_t) data, size };
    struct msghdr   message = {
        .msg_iov = &part, .msg_iovlen = 1,
        .msg_control = &rights, .msg_controllen = fd < 0 ? 0 : sizeof(rights)
    };

    rights.header.cmsg_level = SOL_SOCKET;
    rights.header.cmsg_type = SCM_RIGHTS;
    rights.header.cmsg_len = CMSG_LEN(sizeof(fd));
    memcpy(CMSG_DATA(&rights.header), &fd, sizeof(fd));
    return sendmsg(line, &message, MSG_NOSIGNAL | (may_wait ? 0 : MSG_DONTWAIT)) < 0 ?
        last_error() : 0;
}

int
netsnmp_mirror_line_receive(int line, void *data, size_t size, int *fd, int wait_ms)
{
    control         rights;
    struct iovec    part = { data, size };
    struct msghdr   message = {
        .msg_iov = &part, .msg_iovlen = 1,
        .msg_control = &rights, .msg_controllen = fd ? sizeof(rights) : 0
    };
    ssize_t         length;

    if (fd)
        *fd = -1;
    while (poll(&(struct pollfd) { line, POLLIN, 0 }, 1, wait_ms) < 0 && errno == EINTR)
        continue;
    length = recvmsg(line, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (length <= 0)
        return length < 0 ? last_error() : -NETSNMP_MIRROR_LINE_DEAD;
    if (fd && message.msg_controllen)
        memcpy(fd, CMSG_DATA(&rights.header), sizeof(*fd));
    else if (message.msg_flags & MSG_CTRUNC)
        return -EMFILE;
    return (int) length;
}

int
netsnmp_mirror_line_open(int helper, pid_t *child)
{
    int             ends[2], rc;

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    rc = netsnmp_mirror_line_send(helper, "", 1, ends[1], 0);
    close(ends[1]);
    if (rc == 0)
        rc = netsnmp_mirror_line_receive(ends[0], child, sizeof(*child), NULL, HELPER_WAIT_MS);
    if (rc == sizeof(*child) && *child > 0)
        return ends[0];
    close(ends[0]);
    return rc < 0 ? rc : -EPROTO;
}
