/*
 * Finds network namespaces: by their names, and by the processes in them.  A name counts
 * only where the namespace is mounted on it.  A symbolic link leads to whichever namespace
 * has its target now, and a process id, above all, is soon another's.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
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
#include "netlink-mirror/kernel/proc.h"
#include "netlink-mirror/kernel/socket.h"
#include "server.h"

#define PROCESS_ID_BITS 22

typedef netsnmp_mirror_opener_server opener;

/* Asking for an id takes the kernel as long as there are ids, so each is asked for once. */
typedef struct known {
    uint64_t        inode, birth;
    int32_t         nsid;
} known;

typedef struct list {
    opener         *server;
    unsigned        flags, count, looked_at;
    netsnmp_btree  *known;      /* these need no further entry for a process */
    netsnmp_mirror_socket *sock;
} list;

/* For a call that has failed.  No namespace is taken for gone because we lack something. */
static int
shortage_or_gone(void)
{
    return netsnmp_mirror_shortage(errno) || errno == ENOBUFS ? -errno : -NETSNMP_MIRROR_PLACE_GONE;
}

static void
path_of(const netsnmp_mirror_namespace *where, char *path)
{
    if (where->process)
        netsnmp_mirror_host_path(path, "/proc/%d/ns/net", (int) where->process);
    else
        netsnmp_mirror_host_path(path, NETSNMP_MIRROR_NETNS_DIRECTORY "/%s", where->name);
}

static int
status_of(const netsnmp_mirror_namespace *where, struct stat *status)
{
    char            path[NETSNMP_MIRROR_HOST_PATH_SIZE];

    path_of(where, path);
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
    char            path[NETSNMP_MIRROR_HOST_PATH_SIZE];
    struct stat     status;
    int             fd, rc;

    path_of(where, path);
    fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
              (where->process ? 0 : O_NOFOLLOW));
    if (fd < 0)
        return shortage_or_gone();
    rc = fstat(fd, &status) == 0 && inode_of(server, &status) == where->inode ?
        netsnmp_mirror_enter(fd) : -EINVAL;
    if (rc == 0)
        return fd;
    close(fd);
    return rc == -EINVAL ? -NETSNMP_MIRROR_PLACE_GONE : rc;
}

/* The process's id and the time of its start; or 0, and perhaps errno. */
static uint64_t
birth_of_process(int32_t process)
{
    const char     *path = NETSNMP_MIRROR_HOST_PATH("/proc/%d/stat", (int) process);
    char            text[512];
    const char     *field;
    int             number;

    netsnmp_mirror_read_start(netsnmp_mirror_open_file(path), text, sizeof(text));
    /* The second field is the command, between brackets; the time is the 22nd. */
    field = strrchr(text, ')');
    for (number = 2; field && number < 22; number++)
        field = strchr(field + 1, ' ');
    return field ? (uint64_t) strtoull(field, NULL, 10) << PROCESS_ID_BITS | (uint32_t) process : 0;
}

/*
 * Before Linux 5.14 a namespace has no cookie, and we know it only as the one that this
 * process is in.
 */
uint64_t
netsnmp_mirror_held_birth(int32_t process)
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
    if (status_of(where, &status) < 0)
        return shortage_or_gone();
    if (!where->inode || inode_of(server, &status) != where->inode)
        return -NETSNMP_MIRROR_PLACE_GONE;
    /* No other gets the inode while we are inside. */
    if (where->inode == server->inside.inode && where->birth == server->inside.birth)
        return 0;
    fd = open_and_enter(server, where);
    if (fd < 0)
        return fd;
    close(fd);
    errno = 0;
    return where->process && netsnmp_mirror_held_birth(where->process) != where->birth ?
        shortage_or_gone() : 0;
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

/* Returns 1 if it is to be listed.  One with a name is entered only when it is new. */
static int
examine(list *self, netsnmp_mirror_namespace *found, const struct stat *status)
{
    const known    *was = !self->server->known ? NULL :
        netsnmp_btree_find(self->server->known, &found->inode);
    int             fd = -1;

    if (!found->process)
        found->birth = netsnmp_mirror_named_birth(status);
    if (found->process || !was || was->birth != found->birth ||
        (was->nsid < 0 && self->sock)) {
        fd = open_and_enter(self->server, found);
        if (fd < 0)
            return fd == -NETSNMP_MIRROR_PLACE_GONE || fd == -EPERM ? 0 : fd;
    }
    if (found->process && (found->birth = netsnmp_mirror_held_birth(found->process)) == 0) {
        close(fd);
        return shortage_or_gone() == -NETSNMP_MIRROR_PLACE_GONE ? 0 : -errno;
    }
    found->nsid = was && was->birth == found->birth ? was->nsid : -1;
    if (fd >= 0 && found->nsid < 0)
        found->nsid = nsid_of(self, found->inode, fd);
    if (fd >= 0)
        close(fd);
    return netsnmp_btree_put(self->known, &(known) { found->inode, found->birth, found->nsid }) ?
        1 : -ENOMEM;
}

static int
add(list *self, netsnmp_mirror_namespace *found)
{
    netsnmp_mirror_opener_answer *answer = &self->server->answer;
    struct stat     status;
    int             rc;

    errno = 0;
    if (status_of(found, &status) < 0)
        return shortage_or_gone() == -NETSNMP_MIRROR_PLACE_GONE ? 0 : -errno;
    found->inode = inode_of(self->server, &status);
    if (found->inode && !(found->process && netsnmp_btree_find(self->known, &found->inode)))
        rc = examine(self, found, &status);
    else
        rc = S_ISLNK(status.st_mode);
    if (rc > 0) {
        answer->listed[answer->count++] = *found;
        self->count++;
    }
    return rc < 0 ? rc : 0;
}

/* Returns 1 once there are too many. */
static int
look_at(list *self, netsnmp_mirror_namespace *found)
{
    int             rc = add(self, found);

    /* Even an empty part tells the agent that we do not hang. */
    if (rc == 0 && ++self->looked_at % NETSNMP_MIRROR_LISTED_AT_ONCE == 0)
        rc = netsnmp_mirror_opener_send(self->server, -EINPROGRESS, -1);
    return rc < 0 ? rc : self->count > NETSNMP_MIRROR_MAX_NAMESPACES;
}

static int
take_name(const char *name, int directory, void *self)
{
    netsnmp_mirror_namespace found = { .nsid = -1 };

    (void) directory;
    snprintf(found.name, sizeof(found.name), "%s", name);
    return look_at(self, &found);
}

static int
take_process(uint32_t process, void *self)
{
    return look_at(self, &(netsnmp_mirror_namespace) { .process = (int32_t) process, .nsid = -1 });
}

static int
fill(list *self)
{
    const char     *names = NETSNMP_MIRROR_HOST_PATH(NETSNMP_MIRROR_NETNS_DIRECTORY);
    uint64_t        home = self->server->home_status.st_ino;
    int             rc = self->known && netsnmp_btree_insert(self->known, &home, NULL) ? 0 : -ENOMEM;

    if (rc == 0 && (self->flags & NETSNMP_MIRROR_WITH_NSIDS))
        rc = netsnmp_mirror_socket_open(&self->sock, NETLINK_ROUTE);
    if (rc == 0)
        rc = netsnmp_mirror_list_directory(netsnmp_mirror_open_file(names),
                                           take_name, self);
    if ((rc == 0 || rc == -ENOENT) && (self->flags & NETSNMP_MIRROR_WITH_HELD))
        rc = self->server->rights.held ? netsnmp_mirror_list_pids(take_process, self) : -EACCES;
    return rc > 0 || rc == -ENOENT ? 0 : rc;
}

int
netsnmp_mirror_list_namespaces(opener *server, unsigned flags)
{
    list            self = {
        .server = server, .flags = flags,
        .known = netsnmp_btree_create(sizeof(known), offsetof(known, birth))
    };
    int             rc = fill(&self);

    netsnmp_mirror_socket_close(self.sock);
    netsnmp_btree_free(rc < 0 ? self.known : server->known);
    if (rc == 0)
        server->known = self.known;
    return rc;
}
