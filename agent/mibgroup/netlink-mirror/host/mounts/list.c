#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <unistd.h>
#include <sys/stat.h>

#include "netlink-mirror/base/hash.h"
#include "netlink-mirror/netns/fetch.h"
#include "list.h"

#define CHECK_PAUSE NETSNMP_MIRROR_MS(1)
/* Under churn, listing takes one part in so many of a core at most. */
#define COST_FACTOR 10
#define STEPS_BETWEEN_CLOCKS 64
/* hrStorageIndex is a little higher, and must fit an Integer32. */
#define LAST_NUMBER 0x7fffff00

/* Beyond those of enum netsnmp_mirror_mount_order. */
enum { ALL_BY_INDEX = NETSNMP_MIRROR_BY_DISK_INDEX + 1, BY_PATH, BY_DEVICE, TREES };

typedef struct record {
    uint8_t         key[8];     /* the hash of a name, or 0; and a number */
    netsnmp_mirror_mount *mount;
} record;

typedef struct mounts {
    netsnmp_mirror_follower follower;
    const netsnmp_mirror_mount_settings *settings;      /* NULL without stock's module */
    unsigned        edition;
    netsnmp_btree  *trees[TREES];
    uint32_t        last_index, last_disk_index;
    netsnmp_mirror_ring gone;
    size_t          gone_count;

    int             fd;         /* tells of changes */
    int             changed, dumped;
    uint64_t        checked;

    /* The list under way. */
    netsnmp_mirror_fetch fetch;
    int             error, dumped_coming;
    netsnmp_mirror_mountinfo info;
    uint64_t        cost;
    size_t          lines_taken, forgotten;
    uint32_t        next_to_update;
    int             updating;   /* the merge has come to the mounts */
} mounts;

/*
 * The trees
 */

static uint32_t
hash_of(const char *name)
{
    return name ? (uint32_t) netsnmp_mirror_hash(0, name, strlen(name)) : 0;
}

#define KEY(name, number) NETSNMP_MIRROR_PAIR(hash_of(name), number)

/* Returns 0 when out of memory. */
static int
enter(mounts *self, int tree, const void *key, netsnmp_mirror_mount *mount)
{
    record         *entered = netsnmp_btree_insert(self->trees[tree], key, NULL);

    if (entered)
        entered->mount = mount;
    return entered != NULL;
}

/* Of those with this path or device, the one with the least index. */
static netsnmp_mirror_mount *
find_named(const mounts *self, int tree, const char *name)
{
    const void     *key = KEY(name, 0);
    netsnmp_btree_cursor cursor;
    const record   *at = netsnmp_btree_seek(self->trees[tree], key, &cursor);

    for (; at && memcmp(at->key, key, 4) == 0; at = netsnmp_btree_next(&cursor))
        if (strcmp(tree == BY_PATH ? at->mount->path : at->mount->device, name) == 0)
            return at->mount;
    return NULL;
}

/* No number is given twice until all have been.  0 when out of memory. */
static uint32_t
take_number(mounts *self, enum netsnmp_mirror_series series, const char *path)
{
    netsnmp_mirror_stable *stable = self->follower.netns->stable;
    int             of_disks = series == NETSNMP_MIRROR_DSK_INDEXES;
    uint32_t       *last = of_disks ? &self->last_disk_index : &self->last_index;

    if (stable)
        return stable->claim(stable, series, path, 0);
    do
        *last = *last % LAST_NUMBER + 1;
    while (netsnmp_btree_find(self->trees[of_disks ? NETSNMP_MIRROR_BY_DISK_INDEX : ALL_BY_INDEX],
                              KEY(NULL, *last)));
    return *last;
}

static void
release_number(mounts *self, enum netsnmp_mirror_series series, uint32_t *number)
{
    netsnmp_mirror_stable *stable = self->follower.netns->stable;

    if (stable)
        stable->release(stable, series, *number);
    *number = 0;
}

/*
 * A path's life
 */

static void
leave_gone(mounts *self, netsnmp_mirror_mount *mount)
{
    self->gone_count -= mount->gone.next != NULL;
    netsnmp_mirror_ring_move(&mount->gone, NULL);
}

static void
join_gone(mounts *self, netsnmp_mirror_mount *mount)
{
    if (mount->gone.next || mount->disk_line)
        return;
    mount->gone_since = netsnmp_mirror_now();
    netsnmp_mirror_ring_move(&mount->gone, &self->gone);
    self->gone_count++;
}

static void
forget(mounts *self, netsnmp_mirror_mount *mount)
{
    leave_gone(self, mount);
    netsnmp_btree_remove(self->trees[ALL_BY_INDEX], KEY(NULL, mount->index));
    netsnmp_btree_remove(self->trees[BY_PATH], KEY(mount->path, mount->index));
    if (mount->disk_index)
        netsnmp_btree_remove(self->trees[NETSNMP_MIRROR_BY_DISK_INDEX],
                             KEY(NULL, mount->disk_index));
    release_number(self, NETSNMP_MIRROR_FS_INDEXES, &mount->index);
    release_number(self, NETSNMP_MIRROR_DSK_INDEXES, &mount->disk_index);
    free(mount);
}

/* Returns 0 if none is due. */
static int
forget_oldest(mounts *self)
{
    netsnmp_mirror_mount *oldest = netsnmp_mirror_ring_first(&self->gone);

    if (!oldest || (self->fetch.job.began < oldest->gone_since + NETSNMP_MIRROR_GONE_TIME &&
                    self->gone_count <= NETSNMP_MIRROR_MOST_GONE))
        return 0;
    forget(self, oldest);
    self->forgotten++;
    return 1;
}

/* Whether dskTable's rows are the listed mounts, counted from 1 anew with each list. */
static int
counts_disks(const mounts *self)
{
    return NETSNMP_MIRROR_STOCK_RENUMBERS_DISKS && self->settings->all_disks &&
        !self->follower.netns->stable;
}

/* For each mount in turn.  Returns 0 when out of memory. */
static int
count_disk(mounts *self, netsnmp_mirror_mount *mount)
{
    netsnmp_btree  *disks = self->trees[NETSNMP_MIRROR_BY_DISK_INDEX];
    const record   *old;

    if (!counts_disks(self))
        return 1;
    /* An earlier mount may have taken its number. */
    old = netsnmp_btree_find(disks, KEY(NULL, mount->disk_index));
    if (old && old->mount == mount)
        netsnmp_btree_remove(disks, old->key);
    mount->disk_index = 0;
    if (mount->device && (mount->traits.listed_on_top || mount->disk_line))
        mount->disk_index = ++self->last_disk_index;
    return !mount->disk_index ||
        enter(self, NETSNMP_MIRROR_BY_DISK_INDEX, KEY(NULL, mount->disk_index), mount);
}

static int
enter_disk(mounts *self, netsnmp_mirror_mount *mount)
{
    if (!mount->disk_index)
        mount->disk_index = take_number(self, NETSNMP_MIRROR_DSK_INDEXES, mount->path);
    return mount->disk_index &&
        enter(self, NETSNMP_MIRROR_BY_DISK_INDEX, KEY(NULL, mount->disk_index), mount);
}

/* Otherwise, as in stock, even a mount that is not listed takes a number. */
static int
number_disk(mounts *self, netsnmp_mirror_mount *mount)
{
    if (mount->disk_line || counts_disks(self))
        return 1;
    if (self->settings->all_disks)
        return enter_disk(self, mount);
    release_number(self, NETSNMP_MIRROR_DSK_INDEXES, &mount->disk_index);
    return 1;
}

/* NULL when out of memory. */
static netsnmp_mirror_mount *
add_path(mounts *self, const char *path)
{
    size_t          size = strlen(path) + 1;
    netsnmp_mirror_mount *mount = calloc(1, sizeof(*mount) + size);

    if (!mount)
        return NULL;
    mount->probe.path = memcpy(mount->path, path, size);
    mount->index = take_number(self, NETSNMP_MIRROR_FS_INDEXES, path);
    mount->ignored = (uint8_t) self->settings->ignores(path);
    if (mount->index && enter(self, ALL_BY_INDEX, KEY(NULL, mount->index), mount) &&
        enter(self, BY_PATH, KEY(path, mount->index), mount))
        return mount;
    forget(self, mount);
    return NULL;
}

static void
take_off(mounts *self, netsnmp_mirror_mount *mount)
{
    if (!mount->device)
        return;
    netsnmp_mirror_probe_cancel(&mount->probe);
    netsnmp_btree_remove(self->trees[NETSNMP_MIRROR_BY_FS_INDEX], KEY(NULL, mount->index));
    netsnmp_btree_remove(self->trees[BY_DEVICE], KEY(mount->device, mount->index));
    SNMP_FREE(mount->device);
    mount->traits.listed = 0;
}

/* Returns 0 when out of memory. */
static int
put_on(mounts *self, netsnmp_mirror_mount *mount, const netsnmp_mirror_mount_line *line)
{
    size_t          size = strlen(line->device) + 1;

    mount->device = malloc(size);
    if (!mount->device)
        return 0;
    memcpy(mount->device, line->device, size);
    mount->identity = line->identity;
    mount->absence_logged = 0;
    mount->traits = mount->line_traits;
    mount->probe.hazard = line->hazard;
    mount->probe.server_key = line->server_key;
    if (enter(self, BY_DEVICE, KEY(mount->device, mount->index), mount) &&
        (!mount->traits.listed ||
         enter(self, NETSNMP_MIRROR_BY_FS_INDEX, KEY(NULL, mount->index), mount)))
        return 1;
    take_off(self, mount);
    return 0;
}

/*
 * Merging a list
 */

static void
take_line(mounts *self, const netsnmp_mirror_mount_line *line)
{
    netsnmp_mirror_mount *mount = find_named(self, BY_PATH, line->path);
    netsnmp_mirror_fs_traits traits;

    if (!mount && (mount = add_path(self, line->path)) != NULL && !number_disk(self, mount)) {
        forget(self, mount);
        mount = NULL;
    }
    if (!mount) {
        self->error = ENOMEM;
        return;
    }
    leave_gone(self, mount);
    self->settings->get_traits(line, &traits);
    if (mount->line && line->covered && !mount->line->covered)
        return;
    /* In stock these two show through a mount on top. */
    if (mount->line) {
        traits.listed |= mount->line_traits.listed;
        traits.remote |= mount->line_traits.remote;
    }
    mount->line = line;
    mount->line_traits = traits;
}

static void
update(mounts *self, netsnmp_mirror_mount *mount)
{
    const netsnmp_mirror_mount_line *line = mount->line;

    mount->line = NULL;
    if (!line) {
        take_off(self, mount);
        join_gone(self, mount);
        return;
    }
    mount->read_only = line->read_only;
    mount->covered = line->covered;
    if (mount->device && mount->identity == line->identity &&
        mount->probe.server_key == line->server_key &&
        memcmp(&mount->traits, &mount->line_traits, sizeof(mount->traits)) == 0 &&
        strcmp(mount->device, line->device) == 0)
        return;
    take_off(self, mount);
    if (!put_on(self, mount, line))
        self->error = ENOMEM;
}

/* Returns 0 when nothing is left to do. */
static int
merge_step(mounts *self)
{
    const record   *next;

    if (forget_oldest(self))
        return 1;
    if (self->lines_taken < self->info.count) {
        take_line(self, &self->info.lines[self->lines_taken++]);
        return 1;
    }
    next = netsnmp_btree_seek(self->trees[ALL_BY_INDEX], KEY(NULL, self->next_to_update), NULL);
    self->updating = next != NULL;
    if (!next)
        return 0;
    if (!self->next_to_update && counts_disks(self))
        self->last_disk_index = 0;
    self->next_to_update = next->mount->index + 1;
    update(self, next->mount);
    if (!count_disk(self, next->mount))
        self->error = ENOMEM;
    return 1;
}

static int
read_list(void *follower)
{
    mounts         *self = follower;
    uint64_t        began = netsnmp_mirror_thread_cpu();
    int             rc = netsnmp_mirror_mountinfo_read(&self->info);
    struct stat     dates;

    self->dumped_coming = stat("/etc/dumpdates", &dates) == 0 && dates.st_size > 0;
    self->cost = netsnmp_mirror_thread_cpu() - began;
    self->lines_taken = self->forgotten = self->next_to_update = 0;
    self->error = 0;
    return rc;
}

static int
merge(void *follower, int rc)
{
    mounts         *self = follower;
    uint64_t        began = netsnmp_mirror_now(), now = began;
    int             more = rc == 0, steps;

    self->dumped = self->dumped_coming;
    while (more && now - began < NETSNMP_MIRROR_SLICE) {
        for (steps = 0; more && steps < STEPS_BETWEEN_CLOCKS; steps++)
            more = merge_step(self);
        now = netsnmp_mirror_now();
    }
    self->cost += SNMP_MIN(now - began, NETSNMP_MIRROR_SLICE);
    if (more)
        return -EINPROGRESS;
    netsnmp_mirror_mountinfo_clear(&self->info);
    netsnmp_mirror_discard(self->follower.netns, self->forgotten, NULL, NULL);
    self->fetch.not_before = now + SNMP_MIN(COST_FACTOR * self->cost, NETSNMP_MIRROR_MOUNT_AGE);
    self->changed |= rc < 0 || self->error;
    return rc < 0 ? rc : -self->error;
}

/*
 * The configuration
 */

/* Stock numbers dskTable's rows anew each time.  Where indexes last, a path has one row. */
static int
apply_settings(mounts *self)
{
    const netsnmp_mirror_mount_settings *settings = self->settings;
    int             indexes_last = self->follower.netns->stable != NULL;
    netsnmp_btree_cursor cursor;
    const record   *at;
    uint32_t        line;

    netsnmp_btree_clear(self->trees[NETSNMP_MIRROR_BY_DISK_INDEX]);
    for (at = netsnmp_btree_seek(self->trees[ALL_BY_INDEX], NULL, &cursor); at;
         at = netsnmp_btree_next(&cursor)) {
        at->mount->disk_line = 0;
        if (!indexes_last)
            at->mount->disk_index = 0;
        at->mount->ignored = (uint8_t) settings->ignores(at->mount->path);
        if (at->mount->ignored || netsnmp_mirror_mount_skipped(at->mount))
            netsnmp_mirror_probe_cancel(&at->mount->probe);
    }
    self->last_disk_index = 0;
    for (line = 1; line <= settings->disk_count; line++) {
        const char     *path = settings->disks[line - 1].path;
        netsnmp_mirror_mount *mount = find_named(self, BY_PATH, path);

        if (!mount && (mount = add_path(self, path)) == NULL)
            return 0;
        if (indexes_last ? !enter_disk(self, mount) :
            !counts_disks(self) && !(NETSNMP_MIRROR_STOCK_RENUMBERS_DISKS && mount->disk_line) &&
            !enter(self, NETSNMP_MIRROR_BY_DISK_INDEX, KEY(NULL, ++self->last_disk_index), mount))
            return 0;
        mount->disk_line = line;
        leave_gone(self, mount);
    }
    for (at = netsnmp_btree_seek(self->trees[ALL_BY_INDEX], NULL, &cursor); at;
         at = netsnmp_btree_next(&cursor))
        /* A merge that is under way counts the rest. */
        if (!number_disk(self, at->mount) ||
            ((!self->updating || at->mount->index < self->next_to_update) &&
             !count_disk(self, at->mount)))
            return 0;
    return 1;
}

static void
refresh(void *follower)
{
    mounts         *self = follower;

    if (!self->settings || self->edition == self->settings->edition)
        return;
    self->changed = 1;          /* Other types may be listed now. */
    if (apply_settings(self))
        self->edition = self->settings->edition;
    else
        netsnmp_mirror_out_of_memory(self->follower.netns);
}

/*
 * Requests
 */

static mounts  *
mounts_of(netsnmp_mirror_query *query)
{
    mounts         *self = netsnmp_mirror_follow(query->netns, &netsnmp_mirror_mounts, NULL);

    query->failed |= !self;
    return self;
}

/* NULL if the query waits or has failed. */
static mounts  *
current(netsnmp_mirror_query *query)
{
    mounts         *self = mounts_of(query);
    netsnmp_mirror_fetch *fetch = self ? &self->fetch : NULL;

    if (!self || !self->settings)
        return self;
    if (self->edition != self->settings->edition) {
        query->failed = 1;
        return NULL;
    }
    /* A request that began before the list did needs no newer one. */
    if (!fetch->is_under_way && query->deadlines.began > fetch->job.began) {
        if (query->now - self->checked >= CHECK_PAUSE) {
            self->checked = query->now;
            if (self->fd < 0)
                self->fd = netsnmp_mirror_mountinfo_open();
            self->changed |= netsnmp_mirror_mountinfo_changed(self->fd);
        }
        if ((self->changed ||
             fetch->arrived < netsnmp_mirror_oldest(query, NETSNMP_MIRROR_MOUNT_AGE)) &&
            netsnmp_mirror_fetch_start(fetch, query->now))
            self->changed = 0;
    }
    if (!fetch->arrived) {
        query->failed |= !fetch->is_under_way || !netsnmp_mirror_wait_for_load(query);
        return NULL;
    }
    return fetch->is_under_way && netsnmp_mirror_wait_for_job(query, &fetch->job, 1) ? NULL : self;
}

/* A `disk' line gets its row whatever the type. */
static int
has_row(const netsnmp_mirror_mount *mount, int order)
{
    return mount->traits.listed ||
        (order == NETSNMP_MIRROR_BY_DISK_INDEX && mount->disk_line && mount->device);
}

netsnmp_mirror_mount *
netsnmp_mirror_mount_from(netsnmp_mirror_query *query, enum netsnmp_mirror_mount_order order,
                          uint32_t *number)
{
    const mounts   *self = current(query);
    netsnmp_btree_cursor cursor;
    const record   *at =
        self ? netsnmp_btree_seek(self->trees[order], KEY(NULL, *number), &cursor) : NULL;

    for (; at && !has_row(at->mount, order); at = netsnmp_btree_next(&cursor))
        if (at->mount->disk_line && !at->mount->absence_logged) {
            at->mount->absence_logged = 1;
            netsnmp_mirror_probe_log(&at->mount->probe, "is not there; ",
                                     "its disk line has no row until it is");
        }
    if (!at)
        return NULL;
    *number = netsnmp_mirror_get32(at->key + 4);
    return at->mount;
}

netsnmp_mirror_mount *
netsnmp_mirror_mount_on(netsnmp_mirror_query *query, const char *device)
{
    const mounts   *self = current(query);

    return self ? find_named(self, BY_DEVICE, device) : NULL;
}

int
netsnmp_mirror_mount_skipped(const netsnmp_mirror_mount *mount)
{
    return mount->traits.remote &&
        netsnmp_ds_get_boolean(NETSNMP_DS_APPLICATION_ID,
                               NETSNMP_DS_AGENT_SKIPNFSINHOSTRESOURCES);
}

int
netsnmp_mirror_mounts_dumped(netsnmp_mirror_query *query)
{
    const mounts   *self = mounts_of(query);

    return self && self->dumped;
}

/*
 * The follower
 */

static int
open_mounts(void *follower)
{
    static const netsnmp_mirror_fetch_type type = { read_list, merge, NULL };
    mounts         *self = follower;

    self->settings = netsnmp_mirror_mount_config;
    self->gone = NETSNMP_MIRROR_EMPTY_RING(self->gone);
    self->fd = -1;
    self->changed = 1;
    netsnmp_mirror_fetch_open(&self->fetch, &type, follower, "the mounts");
    return 0;
}

static void
close_mounts(void *follower)
{
    mounts         *self = follower;
    netsnmp_btree_cursor cursor;
    const record   *at = self->trees[ALL_BY_INDEX] ?
        netsnmp_btree_seek(self->trees[ALL_BY_INDEX], NULL, &cursor) : NULL;

    for (; at; at = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_probe_cancel(&at->mount->probe);
        free(at->mount->device);
        free(at->mount);
    }
    netsnmp_mirror_fetch_close(&self->fetch);
    netsnmp_mirror_mountinfo_clear(&self->info);
    if (self->fd >= 0)
        close(self->fd);
}

#define TREE(which) { offsetof(mounts, trees[which]), sizeof(record), NETSNMP_MIRROR_PAIR_SIZE }

const netsnmp_mirror_follower_type netsnmp_mirror_mounts = {
    .size = sizeof(mounts),
    .trees = { TREE(NETSNMP_MIRROR_BY_FS_INDEX), TREE(NETSNMP_MIRROR_BY_DISK_INDEX),
               TREE(ALL_BY_INDEX), TREE(BY_PATH), TREE(BY_DEVICE) },
    .open = open_mounts,
    .close = close_mounts,
    .refresh = refresh
};
