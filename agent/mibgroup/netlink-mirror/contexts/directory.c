/*
 * Nothing announces a namespace.  Mounts and veths that come or go are signs of one,
 * and so is a request for a context that we lack.  Each has the whole list made anew.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <errno.h>
#include <fcntl.h>

#include "netlink-mirror/kernel/proc.h"
#include "directory.h"

/* Pauses after a scan, as multiples of its length. */
#define AWAITED_PAUSE 2
#define UNASKED_PAUSE 100
#define LONGEST_PAUSE NETSNMP_MIRROR_SECONDS(30)

typedef netsnmp_mirror_directory directory;

typedef struct numbered {
    uint8_t         kind;
    uint8_t         number[sizeof(uint64_t)];
    netsnmp_mirror_context_name name;
} numbered;

typedef struct host_watcher {
    netsnmp_mirror_follower follower;
    directory      *directory;
} host_watcher;

netsnmp_mirror_context *
netsnmp_mirror_context_named(const directory *self, const char *name)
{
    netsnmp_mirror_context_name key;

    return netsnmp_mirror_name_as_is(&key, name) ? netsnmp_btree_find(self->contexts, &key) : NULL;
}

static numbered
number_key(int kind, uint64_t number, const netsnmp_mirror_context *context)
{
    numbered        key = { .kind = (uint8_t) kind };

    memcpy(key.number, &number, sizeof(number));
    if (context)
        key.name = context->name;
    return key;
}

netsnmp_mirror_context *
netsnmp_mirror_context_by(const directory *self, enum netsnmp_mirror_context_number kind,
                          uint64_t number, const netsnmp_mirror_context *after)
{
    numbered        key = number_key(kind, number, after);
    netsnmp_btree_cursor cursor;
    const numbered *found = netsnmp_btree_seek(self->numbers, &key, &cursor);

    if (found && after)
        found = netsnmp_btree_next(&cursor);
    return found && memcmp(found, &key, offsetof(numbered, name)) == 0 ?
        netsnmp_btree_find(self->contexts, &found->name) : NULL;
}

/*
 * Making the list
 */

static void
add_number(directory *self, int kind, uint64_t number, const netsnmp_mirror_context *context)
{
    numbered        key = number_key(kind, number, context);

    if (!netsnmp_btree_insert(self->numbers, &key, NULL))
        self->error = ENOMEM;
}

/* With a text to digest, the context has a short form whatever its name. */
static netsnmp_mirror_context *
add(directory *self, int kind, const char *full_name, const char *to_digest, uint64_t identity)
{
    netsnmp_mirror_context_name name;
    netsnmp_mirror_context *context = NULL;
    int             as_is = !to_digest && netsnmp_mirror_is_plain_name(full_name) &&
        !netsnmp_mirror_context_named(self, full_name);
    int             is_new = 0;
    char           *copy = as_is ? NULL : strdup(full_name);

    if (as_is ? netsnmp_mirror_name_as_is(&name, full_name) :
        copy && netsnmp_mirror_name_by_digest(&name, to_digest ? to_digest : full_name))
        context = netsnmp_btree_insert(self->contexts, &name, &is_new);
    if (!context)
        self->error = ENOMEM;
    if (!context || !is_new) {
        free(copy);
        return NULL;
    }
    context->kind = (uint8_t) kind;
    context->identity = identity;
    context->full_name = copy;
    add_number(self, kind == NETSNMP_MIRROR_VRF ?
               NETSNMP_MIRROR_BY_VRF_INDEX : NETSNMP_MIRROR_BY_INODE, identity, context);
    return context;
}

static int
is_vrf(const netsnmp_mirror_link *link)
{
    return link && strcmp(link->kind, "vrf") == 0;
}

static void
add_vrf(void *self, const void *unused, void *any_link)
{
    const netsnmp_mirror_link *link = any_link;

    (void) unused;
    if (is_vrf(link))
        add(self, NETSNMP_MIRROR_VRF, link->name, NULL, link->if_index);
}

/*
 * Its full name is what lsns and /proc call it, which another will have once it has gone.
 * What is digested is never repeated, and has a slash, which no other name can have.
 */
static netsnmp_mirror_context *
add_held(directory *self, const netsnmp_mirror_namespace *found)
{
    char            name[32], unique[128];

    snprintf(name, sizeof(name), "net:[%llu]", (unsigned long long) found->inode);
    snprintf(unique, sizeof(unique), "%s/%llu/%s", name, (unsigned long long) found->birth,
             self->boot_id);
    return add(self, NETSNMP_MIRROR_HELD_NAMESPACE, name, unique, found->inode);
}

static void
add_namespace(directory *self, const netsnmp_mirror_namespace *found)
{
    netsnmp_mirror_context *context;

    if (!found->inode || (found->process && (!self->options.held || !*self->boot_id)))
        return;
    context = found->process ? add_held(self, found) :
        add(self, NETSNMP_MIRROR_NAMED_NAMESPACE, found->name, NULL, found->inode);
    if (!context)
        return;
    context->process = found->process;
    context->birth = found->birth;
    if (found->nsid >= 0)
        add_number(self, NETSNMP_MIRROR_BY_NSID, (uint64_t) found->nsid, context);
}

/* Frees a list of contexts.  Those that are still the same keep their instances. */
static void
hand_over(directory *self, netsnmp_btree *former)
{
    netsnmp_btree_cursor cursor;
    netsnmp_mirror_context *was;

    for (was = netsnmp_btree_seek(former, NULL, &cursor); was; was = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_context *is = netsnmp_btree_find(self->contexts, &was->name);

        if (is && is->kind == was->kind && is->identity == was->identity &&
            is->process == was->process) {
            is->instance = was->instance;
            is->is_heard = was->is_heard && netsnmp_mirror_sends_traps(self, &is->name);
        } else {
            netsnmp_mirror_instance_retire(self, was);
        }
        free(was->full_name);
    }
    netsnmp_btree_free(former);
}

static int
make_empty_lists(netsnmp_btree **contexts, netsnmp_btree **numbers)
{
    *contexts = netsnmp_btree_create(sizeof(netsnmp_mirror_context),
                                     sizeof(netsnmp_mirror_context_name));
    *numbers = *contexts ? netsnmp_btree_create(sizeof(numbered), sizeof(numbered)) : NULL;
    if (!*numbers)
        netsnmp_btree_free(*contexts);
    return *numbers ? 0 : -1;
}

static void
remake(directory *self)
{
    const netsnmp_mirror_namespace *found = self->found.records;
    netsnmp_btree  *former = self->contexts, *contexts, *numbers;
    size_t          i;

    if (make_empty_lists(&contexts, &numbers) < 0) {
        self->error = ENOMEM;
        return;
    }
    netsnmp_btree_free(self->numbers);
    self->contexts = contexts;
    self->numbers = numbers;
    /* First, so that a VRF keeps a name that a namespace has too. */
    if (self->options.vrfs)
        netsnmp_mirror_replay(&self->host->links, add_vrf, self);
    for (i = 0; self->options.named && i < self->found.count &&
         i < NETSNMP_MIRROR_MAX_NAMESPACES; i++)
        add_namespace(self, &found[i]);
    hand_over(self, former);
}

/*
 * Scans
 */

static void
list_namespaces(void *follower)
{
    directory      *self = follower;

    self->scan_result = !self->lists_namespaces ? 0 :
        netsnmp_mirror_opener_list(self->opener, self->scan_flags, &self->found);
}

static void
log_symbolic_links(directory *self)
{
    const netsnmp_mirror_namespace *found = self->found.records;
    netsnmp_mirror_context_name name;
    const char     *last = NULL;
    size_t          i, count = 0;

    for (i = 0; i < self->found.count; i++) {
        count += !found[i].inode;
        last = found[i].inode ? last : found[i].name;
    }
    if (last && count > self->symbolic_links &&
        (netsnmp_mirror_is_plain_name(last) ? netsnmp_mirror_name_as_is(&name, last) :
         netsnmp_mirror_name_by_digest(&name, last)))
        snmp_log(LOG_WARNING, "netlink mirror: symbolic links in " NETSNMP_MIRROR_NETNS_DIRECTORY
                 " are not served (%s and %lu more); use \"ip netns attach\"\n", name.text,
                 (unsigned long) count - 1);
    self->symbolic_links = count;
}

static void
log_trouble(directory *self, int former_error)
{
    int             is_full = self->found.count > NETSNMP_MIRROR_MAX_NAMESPACES;

    if (is_full && !self->is_full)
        snmp_log(LOG_WARNING, "netlink mirror: there are over %d namespaces; the rest are not "
                 "served\n", NETSNMP_MIRROR_MAX_NAMESPACES);
    self->is_full = is_full;
    if (self->error && self->error != former_error)
        snmp_log(LOG_ERR, "netlink mirror: cannot list the namespaces: %s\n",
                 self->error == EPIPE ? "the opener has ended, until snmpd is restarted" :
                 self->error == EPERM ? "snmpd was started without CAP_SYS_ADMIN" :
                 strerror(self->error));
}

static void
end_scan(void *follower)
{
    directory      *self = follower;
    int             former_error = self->error;

    self->error = -self->scan_result;
    remake(self);
    log_trouble(self, former_error);
    log_symbolic_links(self);
    free(self->found.records);
    memset(&self->found, 0, sizeof(self->found));
    netsnmp_mirror_link_news_follow(self);
    self->scan_began = self->scan.began;
    self->scan_ended = netsnmp_mirror_now();
    if (self->changed_at >= self->scan_began)
        netsnmp_mirror_directory_rescan(self, 0);
    netsnmp_mirror_loop_progress(self->follower.netns->loop);
}

static void
begin_scan(void *follower)
{
    directory      *self = follower;

    if (self->scan.pending)
        return;
    self->lists_namespaces = self->options.named;
    self->scan_flags = self->options.held ? NETSNMP_MIRROR_WITH_HELD : 0;
    if (netsnmp_mirror_sends_traps(self, NULL))
        self->scan_flags |= NETSNMP_MIRROR_WITH_NSIDS | NETSNMP_MIRROR_GIVE_NSIDS;
    netsnmp_mirror_submit(self->follower.netns, &self->scan);
}

static void
plan_scan(directory *self, unsigned pause)
{
    uint64_t        now = netsnmp_mirror_now();
    uint64_t        due = self->scan_ended +
        SNMP_MIN(pause * (self->scan_ended - self->scan_began), LONGEST_PAUSE);

    if (!self->scan.pending)
        netsnmp_mirror_timer_set(self->follower.netns->loop, &self->scan_timer,
                                 due > now ? due - now : 0);
}

void
netsnmp_mirror_directory_rescan(directory *self, int is_awaited)
{
    self->changed_at = netsnmp_mirror_now();
    plan_scan(self, is_awaited ? AWAITED_PAUSE : UNASKED_PAUSE);
}

int
netsnmp_mirror_directory_await(directory *self, netsnmp_mirror_query *query, uint64_t since)
{
    if (self->scan_began >= since) {
        query->failed |= self->error != 0;
        return !self->error;
    }
    plan_scan(self, AWAITED_PAUSE);
    query->failed |= !netsnmp_mirror_wait_for_load(query);
    return 0;
}

/*
 * Signs of a change
 */

static void
mounts_changed(void *follower)
{
    if (((directory *) follower)->options.named)
        netsnmp_mirror_directory_rescan(follower, 0);
}

static void
tell_vrfs(directory *self, const netsnmp_mirror_link *link)
{
    if (link && (link->master || is_vrf(link)))
        netsnmp_mirror_link_news_for(self, NETSNMP_MIRROR_BY_VRF_INDEX,
                                     is_vrf(link) ? link->if_index : link->master);
}

static void
host_link_changed(void *follower, const void *old, void *new)
{
    directory      *self = ((host_watcher *) follower)->directory;
    const netsnmp_mirror_link *before = old, *after = new, *link = after ? after : before;

    if (self->options.held && link && !(before && after) && strcmp(link->kind, "veth") == 0)
        netsnmp_mirror_directory_rescan(self, 0);
    if (!self->options.vrfs)
        return;
    if (is_vrf(link) && (!before || !after || strcmp(before->name, after->name) != 0))
        netsnmp_mirror_directory_rescan(self, 1);
    tell_vrfs(self, before);
    tell_vrfs(self, after);
}

static void
read_boot_id(directory *self)
{
    char            text[NETSNMP_MIRROR_PROC_FILE_SIZE];

    if (netsnmp_mirror_read_proc("/proc/sys/kernel/random/boot_id", text))
        strlcpy(self->boot_id, text, sizeof(self->boot_id));
    else
        netsnmp_mirror_complain(self->follower.netns, &self->limiter, "cannot read",
                                "the boot id, which namespaces without a name need", ENOENT);
}

int
netsnmp_mirror_directory_start(directory *self, netsnmp_mirror_netns *host,
                               netsnmp_mirror_opener *opener, const netsnmp_mirror_sinks *sinks)
{
    static const netsnmp_mirror_follower_type watcher_type = {
        .size = sizeof(host_watcher),
        .link_changed = host_link_changed
    };
    host_watcher   *watcher = netsnmp_mirror_follow(host, &watcher_type, NULL);

    if (!watcher)
        return -1;
    watcher->directory = self;
    self->follower.netns->commons = self->follower.netns;
    self->host = host;
    self->opener = opener;
    self->sinks = sinks;
    if (!opener)
        return 0;
    read_boot_id(self);
    /* The file is always readable, but wakes its readers only for a change. */
    self->mounts = (netsnmp_mirror_watch) {
        .readable = mounts_changed, .context = self, .edge_triggered = 1,
        .fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC)
    };
    if (netsnmp_mirror_loop_watch(self->follower.netns->loop, &self->mounts, 1) < 0)
        netsnmp_mirror_complain(self->follower.netns, &self->limiter, "cannot watch", "the mounts",
                                errno);
    netsnmp_mirror_link_news_open(self);
    return 0;
}

void
netsnmp_mirror_directory_configure(directory *self, const netsnmp_mirror_context_options *options)
{
    self->options = *options;
    netsnmp_mirror_instances_configure(self);
    netsnmp_mirror_directory_rescan(self, 1);
}

static int
open_directory(void *follower)
{
    directory      *self = follower;

    self->scan = NETSNMP_MIRROR_JOB(list_namespaces, end_scan, self);
    self->scan_timer = NETSNMP_MIRROR_TIMER(begin_scan, self);
    netsnmp_mirror_instances_open(self);
    return make_empty_lists(&self->contexts, &self->numbers);
}

/* It lasts as long as the process. */
const netsnmp_mirror_follower_type netsnmp_mirror_directory_type = {
    .size = sizeof(directory),
    .open = open_directory
};
