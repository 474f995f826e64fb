#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>

#include "netlink-mirror/base/host_root.h"
#include "netlink-mirror/kernel/proc.h"
#include "netlink-mirror/model/records.h"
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
    netsnmp_btree  *deeper;     /* the processes that have more */
} search;

/* What getdents64 gives. */
typedef struct directory_entry {
    uint64_t        inode, offset;
    uint16_t        size;
    uint8_t         type;
    char            name[];
} directory_entry;

netsnmp_btree  *
netsnmp_mirror_owners_new(void)
{
    return netsnmp_btree_create(sizeof(netsnmp_mirror_owner),
                                offsetof(netsnmp_mirror_owner, pid));
}

netsnmp_mirror_owner *
netsnmp_mirror_owner_add(netsnmp_btree *owners, uint32_t inode)
{
    uint8_t         key[4];

    netsnmp_mirror_put32(key, inode);
    return netsnmp_btree_insert(owners, key, NULL);
}

static netsnmp_mirror_owner *
find(const netsnmp_btree *owners, uint32_t inode)
{
    uint8_t         key[4];

    netsnmp_mirror_put32(key, inode);
    return netsnmp_btree_find(owners, key);
}

uint32_t
netsnmp_mirror_owner_of(const netsnmp_btree *owners, uint32_t inode)
{
    const netsnmp_mirror_owner *owner = find(owners, inode);

    return owner ? owner->pid : 0;
}

/* The highest id comes first: of a socket's holders, stock names that one. */
static int
add_process(uint32_t pid, void *processes)
{
    uint8_t         key[4];

    netsnmp_mirror_put32(key, ~pid);
    return netsnmp_btree_insert(processes, key, NULL) ? 0 : -ENOMEM;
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
    owner = self->adds ? netsnmp_mirror_owner_add(self->owners, inode) :
        find(self->owners, inode);
    if (owner && !owner->pid) {
        self->found++;
        owner->pid = pid;
    }
    return !owner && self->adds ? -ENOMEM : 0;
}

/* readdir() would have the kernel list a thousand descriptors at once. */
static int
search_process(search *self, uint32_t pid)
{
    uint64_t        entries[64][3];     /* each takes three words, or more */
    size_t          room = self->depth < 64 ? self->depth * sizeof(entries[0]) : sizeof(entries);
    size_t          seen = 0;
    const char     *path = NETSNMP_MIRROR_HOST_PATH("/proc/%lu/fd", (unsigned long) pid);
    long            size, at;
    int             directory, rc = 0;

    directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Otherwise it has ended, or is another user's. */
    if (directory < 0)
        return errno == ENOMEM || errno == EMFILE || errno == ENFILE ? -errno : 0;
    while (rc == 0 && seen < self->depth &&
           (size = syscall(SYS_getdents64, directory, entries, room)) > 0) {
        for (at = 0; rc == 0 && at < size; seen++) {
            const directory_entry *entry = (const void *) ((char *) entries + at);

            rc = look_at(self, pid, directory, entry->name);
            at += entry->size;
        }
    }
    close(directory);
    return rc == 0 && seen >= self->depth ? add_process(pid, self->deeper) : rc;
}

static int
wants_more(const search *self)
{
    return self->adds || self->found < netsnmp_btree_size(self->owners);
}

static int
search_host(search *self)
{
    netsnmp_btree  *processes = netsnmp_btree_create(4, 4);
    int             rc = processes ? netsnmp_mirror_list_pids(add_process, processes) : -ENOMEM;

    for (; rc == 0 && netsnmp_btree_size(processes); self->depth *= DEPTH_STEP) {
        netsnmp_btree_cursor cursor;
        const uint8_t  *key = netsnmp_btree_seek(processes, NULL, &cursor);

        self->deeper = netsnmp_btree_create(4, 4);
        rc = self->deeper ? 0 : -ENOMEM;
        for (; rc == 0 && key && wants_more(self); key = netsnmp_btree_next(&cursor))
            rc = search_process(self, ~netsnmp_mirror_get32(key));
        netsnmp_btree_free(processes);
        processes = self->deeper;
    }
    netsnmp_btree_free(processes);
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
