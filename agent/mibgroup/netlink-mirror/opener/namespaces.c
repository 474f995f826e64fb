/* Finds network namespaces: by their names, and by the processes in them. */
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

#include "../base/place.h"
#include "../kernel/abi.h"
#include "../kernel/attributes.h"
#include "../kernel/socket.h"
#include "server.h"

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

/* 0 for what is no namespace, such as a name that has yet to be mounted on. */
static uint64_t
inode_of(const opener *server, const netsnmp_mirror_namespace *where)
{
    char            path[sizeof(where->name) + 32];
    struct stat     status;

    path_of(where, path, sizeof(path));
    return stat(path, &status) == 0 && status.st_dev == server->home_status.st_dev ?
        status.st_ino : 0;
}

int
netsnmp_mirror_open_namespace(const opener *server, const netsnmp_mirror_namespace *where)
{
    char            path[sizeof(where->name) + 32];
    struct stat     status;
    int             fd;

    if (where->process && !server->rights.held)
        return -EACCES;
    if (!where->inode || inode_of(server, where) != where->inode)
        return -NETSNMP_MIRROR_PLACE_GONE;
    path_of(where, path, sizeof(path));
    fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == where->inode)
        return fd;
    if (fd >= 0)
        close(fd);
    return -NETSNMP_MIRROR_PLACE_GONE;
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
nsid_of(const list *self, const netsnmp_mirror_namespace *where)
{
    int             fd = self->sock ? netsnmp_mirror_open_namespace(self->server, where) : -1;
    int32_t         nsid;

    if (fd < 0)
        return -1;
    nsid = ask_for_nsid(self, ABI_RTM_GETNSID, fd);
    if (nsid < 0 && (self->flags & NETSNMP_MIRROR_GIVE_NSIDS) &&
        where->inode != self->server->home_status.st_ino) {
        ask_for_nsid(self, ABI_RTM_NEWNSID, fd);
        nsid = ask_for_nsid(self, ABI_RTM_GETNSID, fd);
    }
    close(fd);
    return nsid;
}

static int
add(list *self, netsnmp_mirror_namespace *found)
{
    int             is_new;

    found->inode = inode_of(self->server, found);
    if (!found->inode)
        return 0;
    if (!netsnmp_btree_insert(self->inodes, &found->inode, &is_new))
        return -ENOMEM;
    if (found->process && !is_new)
        return 0;
    found->nsid = nsid_of(self, found);
    self->count++;
    return write(self->fd, found, sizeof(*found)) == sizeof(*found) ? 0 : -ENOMEM;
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
