#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>

#include "netlink-mirror/base/array.h"
#include "netlink-mirror/base/host_root.h"
#include "netlink-mirror/kernel/proc.h"
#include "socket_owners.h"

#define SOCKET_LINK "socket:["
/*
 * A server opens its listeners before it accepts its many connections, so a search
 * looks at this many descriptors of each process, and then at so many times more.
 */
#define FIRST_DEPTH 8
#define DEPTH_STEP 4

typedef struct search {
    netsnmp_btree  *owners;
    int             adds;       /* every socket is wanted */
    size_t          found;
    size_t          depth;
    int             goes_deeper;        /* some process has more */
} search;

/* What getdents64 gives. */
typedef struct directory_entry {
    uint64_t        inode, offset;
    uint16_t        size;
    uint8_t         type;
    char            name[];
} directory_entry;

static int
add_process(uint32_t pid, void *processes)
{
    uint32_t       *added = netsnmp_mirror_array_add(processes, sizeof(pid));

    if (added)
        *added = pid;
    return added ? 0 : -ENOMEM;
}

static int
look_at(search *self, uint32_t pid, int directory, const char *descriptor)
{
    netsnmp_mirror_owner *owner;
    char            target[32] = "";
    uint32_t        inode;

    if (descriptor[0] == '.' ||
        readlinkat(directory, descriptor, target, sizeof(target) - 1) < 0 ||
        strncmp(target, SOCKET_LINK, strlen(SOCKET_LINK)) != 0)
        return 0;
    inode = (uint32_t) strtoul(target + strlen(SOCKET_LINK), NULL, 10);
    owner = self->adds ? netsnmp_btree_insert(self->owners, &inode, NULL) :
        netsnmp_btree_find(self->owners, &inode);
    if (owner && !owner->pid) {
        self->found++;
        owner->pid = pid;
    }
    return !owner && self->adds ? -ENOMEM : 0;
}

/*
 * Makes the id 0 once the process has no more.  readdir() would have the kernel list a
 * thousand descriptors at once.
 */
static int
search_process(search *self, uint32_t *pid)
{
    uint64_t        entries[64][3];     /* each takes three words, or more */
    size_t          room = self->depth < 64 ? self->depth * sizeof(entries[0]) : sizeof(entries);
    size_t          seen = 0;
    const char     *path = NETSNMP_MIRROR_HOST_PATH("/proc/%lu/fd", (unsigned long) *pid);
    long            size, at;
    int             directory, rc = 0;

    directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Otherwise it has ended, or is another user's. */
    if (directory < 0)
        return -netsnmp_mirror_shortage(errno);
    while (rc == 0 && seen < self->depth &&
           (size = syscall(SYS_getdents64, directory, entries, room)) > 0) {
        for (at = 0; rc == 0 && at < size; seen++) {
            const directory_entry *entry = (const void *) ((char *) entries + at);

            rc = look_at(self, *pid, directory, entry->name);
            at += entry->size;
        }
    }
    close(directory);
    if (seen < self->depth)
        *pid = 0;
    self->goes_deeper |= *pid != 0;
    return rc;
}

/* The highest id comes first: of a socket's holders, stock names that one. */
static int
search_host(search *self)
{
    netsnmp_mirror_array processes = { 0 };
    int             rc = netsnmp_mirror_list_pids(add_process, &processes);
    uint32_t       *pids = processes.records;
    size_t          i;

    do {
        self->goes_deeper = 0;
        for (i = processes.count; rc == 0 && i--;)
            if (pids[i] && (self->adds || self->found < netsnmp_btree_size(self->owners)))
                rc = search_process(self, &pids[i]);
        self->depth *= DEPTH_STEP;
    } while (rc == 0 && self->goes_deeper);
    free(pids);
    return rc;
}

int
netsnmp_mirror_owners_find(netsnmp_btree *owners)
{
    search          self = { .owners = owners, .depth = FIRST_DEPTH };

    return search_host(&self);
}

static int
read_all(const netsnmp_mirror_reader *reader, void **contents)
{
    search          self = { .owners = netsnmp_mirror_owners_new(), .adds = 1, .depth = SIZE_MAX };

    (void) reader;
    *contents = self.owners;
    return self.owners ? search_host(&self) : -ENOMEM;
}

const netsnmp_mirror_reader netsnmp_mirror_all_owners =
    { "the owners of sockets", read_all, netsnmp_mirror_free_tree, 0 };
