/* It reads no file that a process could keep locked, as it can its stat and its cmdline. */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <linux/sched.h>

#include "netlink-mirror/base/line.h"
#include "netlink-mirror/contexts/opener/server.h"
#include "netlink-mirror/kernel/proc.h"
#include "search.h"

typedef netsnmp_mirror_owning_process owner;

typedef struct search {
    int             subject;
    uint64_t        own_net, own_uts, init_uts;
    netsnmp_btree  *owners;
    /* The process at hand.  Its directory never passes to another, as its id may. */
    uint32_t        process;
    int             directory;
} search;

/* A process may end at any time, and that is no error. */
#define shortage(rc) (-netsnmp_mirror_shortage(-(rc)))

static int
open_process(uint32_t process)
{
    return netsnmp_mirror_open_file(NETSNMP_MIRROR_HOST_PATH("/proc/%u", process));
}

static uint64_t
inode_at(int directory, const char *path)
{
    struct stat     status;

    return fstatat(directory, path, &status, 0) == 0 ? status.st_ino : 0;
}

/* Of the last hierarchy in which it is not at the root.  That of cgroup v2 comes last. */
static void
find_cgroup(char *lines, owner *found)
{
    char           *line, *rest;

    strcpy(found->cgroup, "/");
    for (line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if ((line = strstr(line, ":/")) != NULL && line[2])
            snprintf(found->cgroup, sizeof(found->cgroup), "%s", line + 1);
}

static int
read_file(const search *self, const char *path, char *text, size_t size)
{
    return netsnmp_mirror_read_start(netsnmp_mirror_open_at(self->directory, path), text, size);
}

/* Makes the process at hand the owner, unless it has ended. */
static int
record(search *self, owner *found)
{
    char            text[16 * 1024];
    int             rc = read_file(self, "comm", text, sizeof(text));

    if (rc <= 0)
        return shortage(rc);
    snprintf(found->command, sizeof(found->command), "%.*s", rc - 1, text);
    rc = read_file(self, "cgroup", text, sizeof(text));
    if (rc < 0 && rc != -ENOENT)
        return shortage(rc);
    find_cgroup(text, found);
    found->process = (int32_t) self->process;
    return netsnmp_btree_put(self->owners, found) ? 0 : -ENOMEM;
}

/*
 * Namespaces
 */

static int
enter(const search *self, const char *path, int type)
{
    int             fd = netsnmp_mirror_open_at(self->directory, path), rc;

    if (fd < 0)
        return fd;
    rc = syscall(SYS_setns, fd, type) < 0 ? -errno : 0;
    close(fd);
    return rc;
}

/* The lowest process with a host name of its own comes before any that is only visiting. */
static int
look_at_namespace(search *self, const struct stat *net)
{
    owner           found = { .key.inode = net->st_ino };
    const owner    *earlier = netsnmp_btree_find(self->owners, &found.key);
    uint64_t        uts = earlier && earlier->host_name[0] ? 0 : inode_at(self->directory, "ns/uts");
    int             has_name = uts && uts != self->own_uts && uts != self->init_uts, rc;
    struct utsname  system;

    if (earlier && !has_name)
        return 0;
    rc = enter(self, "ns/net", CLONE_NEWNET);
    if (rc == 0 && has_name)
        rc = enter(self, "ns/uts", CLONE_NEWUTS);
    if (rc < 0)
        return shortage(rc);
    if (has_name && uname(&system) == 0)
        snprintf(found.host_name, sizeof(found.host_name), "%s", system.nodename);
    found.named_birth = netsnmp_mirror_named_birth(net);
    found.held_birth = earlier ? earlier->held_birth :
        netsnmp_mirror_held_birth((int32_t) self->process);
    /* It may have moved meanwhile. */
    return inode_at(self->directory, "ns/net") == net->st_ino ? record(self, &found) : 0;
}

/*
 * Taps
 */

/* What follows the last slash in a symbolic link, or "". */
static const char *
target_of(int directory, const char *path, char text[PATH_MAX])
{
    ssize_t         length = readlinkat(directory, path, text, PATH_MAX - 1);

    text[length < 0 ? 0 : length] = '\0';
    return strrchr(text, '/') ? strrchr(text, '/') + 1 : "";
}

/* A tun or tap tells its name through the descriptor, and a macvtap through its device. */
static int
look_at_descriptor(const char *number, int descriptors, void *context)
{
    search         *self = context;
    char            text[PATH_MAX], path[64];
    const char     *name = target_of(descriptors, number, text);
    owner           found = { .process = 0 };
    int             rc;

    if (strstr(text, "/net/tun")) {
        snprintf(path, sizeof(path), "fdinfo/%s", number);
        rc = read_file(self, path, text, sizeof(text));
        if (rc < 0 || (name = strstr(text, "iff:\t")) == NULL)
            return shortage(rc);
        name += strlen("iff:\t");
    } else if (strncmp(text, "/dev/tap", strlen("/dev/tap")) == 0) {
        snprintf(path, sizeof(path), "/sys/class/macvtap/%.16s/device", name);
        name = target_of(AT_FDCWD, path, text);
    } else {
        return 0;
    }
    snprintf(found.key.link, sizeof(found.key.link), "%.*s", (int) strcspn(name, "\n"), name);
    return !found.key.link[0] || netsnmp_btree_find(self->owners, &found.key) ?
        0 : record(self, &found);
}

/* Taps are known by name, so one that a tenant holds could pass for the host's. */
static int
look_at_process(uint32_t process, void *context)
{
    search         *self = context;
    struct stat     net;
    int             rc = 0;

    /* We are still in the namespaces that we last entered. */
    if (process == (uint32_t) getpid())
        return 0;
    self->process = process;
    self->directory = open_process(process);
    if (self->directory < 0)
        return shortage(self->directory);
    if (fstatat(self->directory, "ns/net", &net, 0) < 0)
        rc = -errno;
    else if (self->subject == NETSNMP_MIRROR_OF_NAMESPACES && net.st_ino != self->own_net)
        rc = look_at_namespace(self, &net);
    else if (self->subject == NETSNMP_MIRROR_OF_TAPS && net.st_ino == self->own_net)
        rc = netsnmp_mirror_list_directory(netsnmp_mirror_open_at(self->directory, "fd"),
                                           look_at_descriptor, self);
    close(self->directory);
    return shortage(rc);
}

static int
find_all(search *self)
{
    int             init = open_process(1);

    self->own_net = inode_at(AT_FDCWD, "/proc/self/ns/net");
    self->own_uts = inode_at(AT_FDCWD, "/proc/self/ns/uts");
    self->init_uts = inode_at(init, "ns/uts");
    self->owners = netsnmp_btree_create(sizeof(owner), sizeof(netsnmp_mirror_owner_key));
    return self->owners ? netsnmp_mirror_list_pids(look_at_process, self) : -ENOMEM;
}

int
netsnmp_mirror_owner_search_prepare(void *rights)
{
    return netsnmp_mirror_drop_privilege(rights) < 0 ? -1 : 0;
}

void
netsnmp_mirror_owner_search_serve(void *rights, int line)
{
    search          self = { .subject = 0 };
    owner           last = { .process = netsnmp_mirror_filter_calls(rights) };
    const owner    *found;
    netsnmp_btree_cursor cursor;
    char            subject;

    if (recv(line, &subject, 1, 0) != 1)
        return;
    self.subject = subject != NETSNMP_MIRROR_OF_NAMESPACES;
    if (last.process == 0)
        last.process = find_all(&self);
    for (found = last.process < 0 ? NULL : netsnmp_btree_seek(self.owners, NULL, &cursor); found;
         found = netsnmp_btree_next(&cursor))
        if (netsnmp_mirror_line_send(line, found, sizeof(*found), -1, 1) < 0)
            return;
    netsnmp_mirror_line_send(line, &last, sizeof(last), -1, 1);
}
