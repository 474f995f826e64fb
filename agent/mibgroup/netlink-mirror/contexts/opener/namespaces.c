/*
 * Finds network namespaces: by their names, and by the processes in them.  A name counts
 * only where the namespace is mounted on it.  A symbolic link leads to whichever namespace
 * has its target now, and a process id, above all, is soon another's.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/library/btree.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <linux/rtnetlink.h>
#include <linux/sched.h>

#include "netlink-mirror/base/place.h"
#include "netlink-mirror/kernel/abi.h"
#include "netlink-mirror/kernel/attributes.h"
#include "netlink-mirror/kernel/socket.h"
#include "server.h"

#define PROCESS_ID_BITS 22

typedef netsnmp_mirror_opener_server opener;

typedef struct list {
    const opener   *server;
    unsigned        flags, count;
    netsnmp_btree  *inodes;     /* that need no further entry for a process */
    netsnmp_mirror_socket *sock;
    int             fd;
} list;

static void
path_of(const netsnmp_mirror_namespace *where, char *path, size_t size)
{
    if (where->process)
        snprintf(path, size, "/proc/%d/ns/net", (int) where->process);
    else
        snprintf(path, size, NETSNMP_MIRROR_NETNS_DIRECTORY "/%s", where->name);
}

static int
status_of(const netsnmp_mirror_namespace *where, struct stat *status)
{
    char            path[sizeof(where->name) + 32];

    path_of(where, path, sizeof(path));
    return where->process ? stat(path, status) : lstat(path, status);
}

/* 0 for what is no namespace, such as a name that has yet to be mounted on. */
static uint64_t
inode_of(const opener *server, const struct stat *status)
{
    return status->st_dev == server->home_status.st_dev ? status->st_ino : 0;
}

int
netsnmp_mirror_enter(int fd)
{
    return syscall(SYS_setns, fd, CLONE_NEWNET) < 0 ? -errno : 0;
}

/* Returns its descriptor.  A namespace of another type cannot be entered, and counts as gone. */
static int
open_and_enter(const opener *server, const netsnmp_mirror_namespace *where)
{
    char            path[sizeof(where->name) + 32];
    struct stat     status;
    int             fd, rc;

    path_of(where, path, sizeof(path));
    fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
              (where->process ? 0 : O_NOFOLLOW));
    if (fd < 0)
        return -NETSNMP_MIRROR_PLACE_GONE;
    rc = fstat(fd, &status) == 0 && inode_of(server, &status) == where->inode ?
        netsnmp_mirror_enter(fd) : -EINVAL;
    if (rc == 0)
        return fd;
    close(fd);
    return rc == -EINVAL ? -NETSNMP_MIRROR_PLACE_GONE : rc;
}

/* The process's id and the time of its start, or 0. */
static uint64_t
birth_of_process(int32_t process)
{
    char            path[32], text[512] = "";
    const char     *field;
    int             fd, number;

    snprintf(path, sizeof(path), "/proc/%d/stat", (int) process);
    fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    /* The second field is the command, between brackets; the time is the 22nd. */
    field = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    for (number = 2; field && number < 22; number++)
        field = strchr(field + 1, ' ');
    return field ? (uint64_t) strtoull(field, NULL, 10) << PROCESS_ID_BITS | (uint32_t) process : 0;
}

/*
 * Of the namespace that we have entered through the process, or 0.  Before Linux 5.14 a
 * namespace has no cookie, and we know it only as the one that this process is in.
 */
static uint64_t
birth_of(int32_t process)
{
#ifdef SO_NETNS_COOKIE
    uint64_t        cookie = 0;
    socklen_t       size = sizeof(cookie);
    int             fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    int             has_cookies;

    if (fd < 0)
        return 0;
    has_cookies = getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &size) == 0;
    close(fd);
    if (has_cookies)
        return cookie;
#endif
    return birth_of_process(process);
}

int
netsnmp_mirror_enter_namespace(const opener *server, const netsnmp_mirror_namespace *where)
{
    struct stat     status;
    int             fd;

    if (where->process && !server->rights.held)
        return -EACCES;
    /* Anything else, such as a device, is not even opened. */
    if (!where->inode || status_of(where, &status) < 0 || inode_of(server, &status) != where->inode)
        return -NETSNMP_MIRROR_PLACE_GONE;
    fd = open_and_enter(server, where);
    if (fd < 0)
        return fd;
    close(fd);
    return where->process && birth_of(where->process) != where->birth ?
        -NETSNMP_MIRROR_PLACE_GONE : 0;
}

static int
take_nsid(const struct nlmsghdr *message, void *nsid)
{
    netsnmp_mirror_attributes found;

    if (netsnmp_mirror_split_message(message, sizeof(struct rtgenmsg), &found) &&
        found.of[ABI_NETNSA_NSID])
        *(int32_t *) nsid = (int32_t) netsnmp_mirror_attribute_u32(found.of[ABI_NETNSA_NSID]);
    return 0;
}

/* Returns the id that the namespace has, or -1. */
static int32_t
ask_for_nsid(const list *self, unsigned type, int fd)
{
    netsnmp_mirror_request request;
    struct nlmsghdr *message = (struct nlmsghdr *) &request;
    int32_t         nsid = -1;

    netsnmp_mirror_request_begin(&request, type, 0, sizeof(struct rtgenmsg));
    netsnmp_mirror_request_put(&request, ABI_NETNSA_FD, &fd, sizeof(fd));
    if (type == ABI_RTM_NEWNSID) {
        message->nlmsg_flags |= NLM_F_ACK;
        netsnmp_mirror_request_put(&request, ABI_NETNSA_NSID, &nsid, sizeof(nsid));
    }
    netsnmp_mirror_socket_query(self->sock, &request, take_nsid, &nsid);
    return nsid;
}

static int32_t
nsid_of(const list *self, uint64_t inode, int fd)
{
    int32_t         nsid = self->sock ? ask_for_nsid(self, ABI_RTM_GETNSID, fd) : -1;

    if (nsid < 0 && self->sock && (self->flags & NETSNMP_MIRROR_GIVE_NSIDS) &&
        inode != self->server->home_status.st_ino) {
        ask_for_nsid(self, ABI_RTM_NEWNSID, fd);
        nsid = ask_for_nsid(self, ABI_RTM_GETNSID, fd);
    }
    return nsid;
}

static int
append(list *self, const netsnmp_mirror_namespace *found)
{
    self->count++;
    return write(self->fd, found, sizeof(*found)) == sizeof(*found) ? 0 : -ENOMEM;
}

static int
add(list *self, netsnmp_mirror_namespace *found)
{
    struct stat     status;
    int             fd;

    found->nsid = -1;
    if (status_of(found, &status) < 0)
        return 0;
    if (S_ISLNK(status.st_mode))
        return append(self, found);
    found->inode = inode_of(self->server, &status);
    if (!found->inode || (found->process && netsnmp_btree_find(self->inodes, &found->inode)))
        return 0;
    fd = open_and_enter(self->server, found);
    if (fd < 0)
        return 0;
    found->birth = found->process ? birth_of(found->process) : 0;
    found->nsid = nsid_of(self, found->inode, fd);
    close(fd);
    if (found->process && !found->birth)
        return 0;
    return netsnmp_btree_insert(self->inodes, &found->inode, NULL) ? append(self, found) : -ENOMEM;
}

static int
add_directory(list *self, const char *path, int of_processes)
{
    DIR            *directory = opendir(path);
    const struct dirent *entry;
    netsnmp_mirror_namespace found;
    int             rc = 0;

    if (!directory)
        return errno == ENOENT ? 0 : -errno;
    while (rc == 0 && self->count <= NETSNMP_MIRROR_MAX_NAMESPACES &&
           (entry = readdir(directory)) != NULL) {
        memset(&found, 0, sizeof(found));
        if (of_processes)
            found.process = (int32_t) strtol(entry->d_name, NULL, 10);
        else
            snprintf(found.name, sizeof(found.name), "%s", entry->d_name);
        if (found.process || !of_processes)
            rc = add(self, &found);
    }
    closedir(directory);
    return rc;
}

static int
fill(list *self)
{
    uint64_t        home = self->server->home_status.st_ino;
    int             rc = self->inodes && netsnmp_btree_insert(self->inodes, &home, NULL) ?
        0 : -ENOMEM;

    if (rc == 0 && (self->flags & NETSNMP_MIRROR_WITH_NSIDS))
        rc = netsnmp_mirror_socket_open(&self->sock, NETLINK_ROUTE);
    if (rc == 0)
        rc = add_directory(self, NETSNMP_MIRROR_NETNS_DIRECTORY, 0);
    if (rc == 0 && (self->flags & NETSNMP_MIRROR_WITH_HELD))
        rc = self->server->rights.held ? add_directory(self, "/proc", 1) : -EACCES;
    return rc;
}

int
netsnmp_mirror_list_namespaces(const opener *server, unsigned flags)
{
    list            self = { .server = server, .flags = flags };
    int             rc;

    self.fd = (int) syscall(SYS_memfd_create, "namespaces", 0);
    if (self.fd < 0)
        return -errno;
    self.inodes = netsnmp_btree_create(sizeof(uint64_t), sizeof(uint64_t));
    rc = fill(&self);
    netsnmp_btree_free(self.inodes);
    netsnmp_mirror_socket_close(self.sock);
    if (rc == 0 && lseek(self.fd, 0, SEEK_SET) == 0)
        return self.fd;
    close(self.fd);
    return rc < 0 ? rc : -EIO;
}
