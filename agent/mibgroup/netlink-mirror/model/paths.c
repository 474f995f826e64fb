#include <net-snmp/net-snmp-config.h>

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "../base/hash.h"
#include "paths.h"

/* The path follows in memory. */
struct shared {
    uint64_t        digest;
    uint32_t        references;
    uint32_t        dead;
    uint32_t        least_word; /* that a destination has begun with */
};

/* A record of either tree; all of it is the key. */
struct entry {
    uint64_t        subject;
    struct shared  *shared;
};
#define ENTRY_KEY_SIZE (sizeof(uint64_t) + sizeof(struct shared *))

typedef int     entry_fn(netsnmp_btree *tree, uint64_t subject,
                         struct shared *shared);

static struct shared *
shared_of(const netsnmp_mirror_path *path)
{
    return (struct shared *) (uintptr_t) path - 1;
}

static netsnmp_mirror_path *
path_of(struct shared *shared)
{
    return (netsnmp_mirror_path *) (shared + 1);
}

static uint64_t
subject_of(int dependency, uint32_t id)
{
    return (uint64_t) dependency << 32 | id;
}

static struct entry *
first_entry(const netsnmp_btree *tree, uint64_t subject,
            netsnmp_btree_cursor *cursor)
{
    struct entry    key = { subject, NULL };
    struct entry   *entry = netsnmp_btree_seek(tree, &key, cursor);

    return entry && entry->subject == subject ? entry : NULL;
}

static int
enter(netsnmp_btree *tree, uint64_t subject, struct shared *shared)
{
    struct entry    key = { subject, shared };

    return netsnmp_btree_insert(tree, &key, NULL) ? 0 : -1;
}

static int
withdraw(netsnmp_btree *tree, uint64_t subject, struct shared *shared)
{
    struct entry    key = { subject, shared };

    netsnmp_btree_remove(tree, &key);
    return 0;
}

static int
link_dependency(const netsnmp_mirror_path *path)
{
    if (path->is_nexthop)
        return NETSNMP_MIRROR_ON_CARRIER;
    if (path->family == NETSNMP_MIRROR_IPV6)
        return NETSNMP_MIRROR_ON_IPV6_LINK;
    /* Routes of host scope outlive their link's going down. */
    return path->hop_count == 1 && path->scope != RT_SCOPE_HOST ?
        NETSNMP_MIRROR_ON_SOLE_LINK : NETSNMP_MIRROR_ON_IPV4_LINK;
}

static int
each_dependency(netsnmp_mirror_paths *paths, struct shared *shared, entry_fn *visit)
{
    const netsnmp_mirror_path *path = path_of(shared);
    const netsnmp_mirror_hop *hop = NETSNMP_MIRROR_HOPS(path);
    netsnmp_btree  *tree = paths->by_dependency;
    int             rc = 0;
    unsigned        i;

    for (i = 0; i < path->hop_count; i++, hop++) {
        if (hop->member)
            rc |= visit(tree, subject_of(NETSNMP_MIRROR_ON_MEMBER, hop->member),
                        shared);
        else if (hop->if_index)
            rc |= visit(tree, subject_of(link_dependency(path), hop->if_index),
                        shared);
    }
    if (path->nexthop_id && !path->is_nexthop)
        rc |= visit(tree, subject_of(NETSNMP_MIRROR_ON_NEXTHOP, path->nexthop_id),
                    shared);
    if (path->preferred_source)
        rc |= visit(tree, subject_of(NETSNMP_MIRROR_ON_SOURCE,
                                     path->preferred_source), shared);
    return rc;
}

/* Nothing finds it from now on but by its digest. */
static void
retire(netsnmp_mirror_paths *paths, struct shared *shared)
{
    each_dependency(paths, shared, withdraw);
    if (paths->last == path_of(shared))
        paths->last = NULL;
}

static void
free_shared(netsnmp_mirror_paths *paths, struct shared *shared)
{
    retire(paths, shared);
    withdraw(paths->by_digest, shared->digest, shared);
    paths->dead -= shared->dead;
    free(shared);
}

int
netsnmp_mirror_paths_open(netsnmp_mirror_paths *paths)
{
    memset(paths, 0, sizeof(*paths));
    paths->dead_from[0] = paths->dead_from[1] = NETSNMP_MIRROR_NEVER;
    paths->by_digest = netsnmp_btree_create(sizeof(struct entry), ENTRY_KEY_SIZE);
    paths->by_dependency =
        netsnmp_btree_create(sizeof(struct entry), ENTRY_KEY_SIZE);
    return paths->by_digest && paths->by_dependency ? 0 : -1;
}

void
netsnmp_mirror_paths_close(netsnmp_mirror_paths *paths)
{
    netsnmp_btree_cursor cursor;
    struct entry   *entry = paths->by_digest ?
        netsnmp_btree_seek(paths->by_digest, NULL, &cursor) : NULL;

    for (; entry; entry = netsnmp_btree_next(&cursor))
        free(entry->shared);
    netsnmp_btree_free(paths->by_digest);
    netsnmp_btree_free(paths->by_dependency);
}

int
netsnmp_mirror_paths_equal(const netsnmp_mirror_path *one,
                           const netsnmp_mirror_path *other)
{
    return one->hop_count == other->hop_count &&
        memcmp(one, other, NETSNMP_MIRROR_PATH_SIZE(one)) == 0;
}

static struct shared *
find_or_add(netsnmp_mirror_paths *paths, const netsnmp_mirror_path *like)
{
    size_t          size = NETSNMP_MIRROR_PATH_SIZE(like);
    uint64_t        digest = netsnmp_mirror_hash(0, like, size);
    netsnmp_btree_cursor cursor;
    struct entry   *entry = first_entry(paths->by_digest, digest, &cursor);
    struct shared  *shared;

    for (; entry && entry->subject == digest; entry = netsnmp_btree_next(&cursor))
        if (!entry->shared->dead && netsnmp_mirror_paths_equal(path_of(entry->shared), like))
            return entry->shared;

    shared = calloc(1, sizeof(*shared) + size);
    if (!shared)
        return NULL;
    shared->digest = digest;
    shared->least_word = UINT32_MAX;
    memcpy(path_of(shared), like, size);
    if (enter(paths->by_digest, digest, shared) == 0 && each_dependency(paths, shared, enter) == 0)
        return shared;
    free_shared(paths, shared);
    return NULL;
}

const netsnmp_mirror_path *
netsnmp_mirror_paths_hold(netsnmp_mirror_paths *paths,
                          const netsnmp_mirror_path *like, uint32_t first_word)
{
    struct shared  *shared =
        paths->last && netsnmp_mirror_paths_equal(paths->last, like) ?
        shared_of(paths->last) : find_or_add(paths, like);

    if (!shared)
        return NULL;
    shared->references++;
    if (first_word < shared->least_word)
        shared->least_word = first_word;
    paths->last = path_of(shared);
    return paths->last;
}

void
netsnmp_mirror_paths_release(netsnmp_mirror_paths *paths,
                             const netsnmp_mirror_path *path)
{
    if (--shared_of(path)->references == 0)
        free_shared(paths, shared_of(path));
}

int
netsnmp_mirror_paths_depend(const netsnmp_mirror_paths *paths, int dependency,
                            uint32_t id)
{
    return first_entry(paths->by_dependency, subject_of(dependency, id),
                       NULL) != NULL;
}

void
netsnmp_mirror_paths_kill(netsnmp_mirror_paths *paths, int dependency, uint32_t id)
{
    uint64_t        subject = subject_of(dependency, id);
    struct entry   *entry;

    while ((entry = first_entry(paths->by_dependency, subject, NULL)) != NULL) {
        struct shared  *shared = entry->shared;
        uint64_t       *from = &paths->dead_from[path_of(shared)->family - 1];

        retire(paths, shared);
        shared->dead = 1;
        if (shared->least_word < *from)
            *from = shared->least_word;
        paths->dead++;
    }
}

int
netsnmp_mirror_path_dead(const netsnmp_mirror_path *path)
{
    return (int) shared_of(path)->dead;
}
