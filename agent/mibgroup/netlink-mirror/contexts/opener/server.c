#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <linux/netlink.h>

#include "netlink-mirror/base/line.h"
#include "server.h"

/* A poll asks much of one namespace in a row.  To stay longer would keep a deleted one alive. */
#define STAY_MICROSECONDS 20000

typedef netsnmp_mirror_opener_server opener;
typedef netsnmp_mirror_opener_request request;

/* Through these the kernel lets a sender change nothing that it could not anyway. */
static int
open_netlink(uint32_t protocol)
{
    int             fd;

    if (protocol != NETLINK_ROUTE && protocol != NETLINK_GENERIC && protocol != NETLINK_SOCK_DIAG)
        return -EACCES;
    fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, (int) protocol);
    return fd < 0 ? -errno : fd;
}

static int
begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Only what any user inside the namespace could read. */
static int
open_file(const char *path)
{
    struct stat     status;
    int             fd;

    if ((!begins_with(path, "/proc/net/") && !begins_with(path, "/proc/sys/net/")) ||
        strstr(path, "/../") || strcmp(strrchr(path, '/'), "/..") == 0)
        return -EACCES;
    fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -errno;
    if (fstat(fd, &status) == 0 && (status.st_mode & S_IROTH))
        return fd;
    close(fd);
    return -EACCES;
}

static void
limit_wait(const opener *self, suseconds_t microseconds)
{
    const struct timeval limit = { 0, microseconds };

    setsockopt(self->line, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
}

static int
open_inside(opener *self, const request *asked)
{
    int             was_home = !self->inside.inode;
    int             rc = netsnmp_mirror_enter_namespace(self, &asked->where);

    self->inside = rc < 0 ? (netsnmp_mirror_namespace) { 0 } : asked->where;
    if (rc < 0)
        return rc;
    if (was_home)
        limit_wait(self, STAY_MICROSECONDS);
    return asked->operation == NETSNMP_MIRROR_OPEN_FILE ?
        open_file(asked->path) : open_netlink(asked->argument);
}

static int
go_home(opener *self)
{
    self->inside.inode = 0;
    limit_wait(self, 0);
    return netsnmp_mirror_enter(self->home);
}

/* Returns a descriptor, which is never 0; or 0; or a negative errno value. */
static int
perform(opener *self, const request *asked)
{
    if (!memchr(asked->where.name, '\0', sizeof(asked->where.name)) ||
        !memchr(asked->path, '\0', sizeof(asked->path)) || strchr(asked->where.name, '/'))
        return -EINVAL;
    if (asked->operation == NETSNMP_MIRROR_OPEN_NETLINK ||
        asked->operation == NETSNMP_MIRROR_OPEN_FILE)
        return open_inside(self, asked);
    if (self->inside.inode && go_home(self) < 0)
        return -errno;
    switch (asked->operation) {
    case NETSNMP_MIRROR_PING:
        return 0;
    case NETSNMP_MIRROR_LIST_NAMESPACES:
        return netsnmp_mirror_list_namespaces(self, asked->argument);
    case NETSNMP_MIRROR_CREATE_NAMESPACE:
    case NETSNMP_MIRROR_DESTROY_NAMESPACE:
        return self->rights.creations ? self->rights.change(asked, self->rights.creations) : -EACCES;
    default:
        return -EINVAL;
    }
}

int
netsnmp_mirror_opener_send(opener *self, int status, int fd)
{
    size_t          size = offsetof(netsnmp_mirror_opener_answer, listed) +
        self->answer.count * sizeof(self->answer.listed[0]);
    int             rc;

    self->answer.status = status;
    rc = netsnmp_mirror_line_send(self->line, &self->answer, size, fd, 1);
    self->answer.count = 0;
    return rc;
}

int
netsnmp_mirror_opener_prepare(void *server)
{
    opener         *self = server;

    self->home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
    self->refusal = self->home < 0 || fstat(self->home, &self->home_status) < 0 ? -errno : 0;
    /* While it is root, so that the directory is not the agent's to write in. */
    if (self->rights.creations)
        mkdir(NETSNMP_MIRROR_NETNS_DIRECTORY, 0755);
    if (!self->refusal)
        self->refusal = netsnmp_mirror_drop_privilege(&self->rights);
    return 0;
}

void
netsnmp_mirror_opener_serve(void *server, int line)
{
    opener         *self = server;
    request         asked;
    ssize_t         size;
    int             result, rc;

    self->line = line;
    if (!self->refusal)
        self->refusal = netsnmp_mirror_filter_calls(&self->rights);
    if (!self->refusal)
        self->refusal = netsnmp_mirror_enter(self->home);
    while ((size = recv(line, &asked, sizeof(asked), MSG_TRUNC)) != 0) {
        /* With a time limit, being stopped and continued interrupts it too. */
        if (size < 0 && ((errno != EAGAIN && errno != EINTR) || go_home(self) < 0))
            return;
        if (size < 0)
            continue;
        result = self->refusal ? self->refusal :
            size == sizeof(asked) ? perform(self, &asked) : -EINVAL;
        if (!self->refusal && !self->inside.inode && go_home(self) < 0)
            return;
        rc = netsnmp_mirror_opener_send(self, result > 0 ? 0 : result, result > 0 ? result : -1);
        /* The agent waits for an answer, even if the descriptor cannot go with it. */
        if (rc < 0)
            netsnmp_mirror_opener_send(self, rc, -1);
        if (result > 0)
            close(result);
    }
}
