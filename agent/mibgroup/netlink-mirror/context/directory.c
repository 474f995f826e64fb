/*
 * Nothing announces a namespace.  Mounts and veths that come or go are signs of one,
 * and so is a request for a context that we lack.  Each has the whole list made anew.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <errno.h>
#include <fcntl.h>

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

static netsnmp_mirror_context *
add(directory *self, int kind, const char *full_name, uint64_t identity)
{
    netsnmp_mirror_context_name name;
    netsnmp_mirror_context *context = NULL;
    int             as_is = kind == NETSNMP_MIRROR_HELD_NAMESPACE ||
        (netsnmp_mirror_is_plain_name(full_name) && !netsnmp_mirror_context_named(self, full_name));
    int             is_new = 0;
    char           *copy = as_is ? NULL : strdup(full_name);

    if (as_is ? netsnmp_mirror_name_as_is(&name, full_name) :
        copy && netsnmp_mirror_name_by_digest(&name, full_name))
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
        add(self, NETSNMP_MIRROR_VRF, link->name, link->if_index);
}

static void
add_namespace(directory *self, const netsnmp_mirror_namespace *found)
{
    netsnmp_mirror_context *context;
    char            name[NETSNMP_MIRROR_LONGEST_CONTEXT + 1];

    /* As lsns and /proc call it. */
    snprintf(name, sizeof(name), "net:[%llu]", (unsigned long long) found->inode);
    if (found->process && !self->options.held)
        return;
    context = found->process ? add(self, NETSNMP_MIRROR_HELD_NAMESPACE, name, found->inode) :
        add(self, NETSNMP_MIRROR_NAMED_NAMESPACE, found->name, found->inode);
    if (!context)
        return;
    context->process = found->process;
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
            is->is_heard = was->is_heard && self->host->settings->trap_rate;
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
    if (self->host->settings->trap_rate)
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

int
netsnmp_mirror_directory_start(directory *self, netsnmp_mirror_netns *host,
                               netsnmp_mirror_opener *opener)
{
    static const netsnmp_mirror_follower_type watcher_type = {
        .size = sizeof(host_watcher),
        .link_changed = host_link_changed
    };
    host_watcher   *watcher = netsnmp_mirror_follow(host, &watcher_type, NULL);

    if (!watcher)
        return -1;
    watcher->directory = self;
    self->host = host;
    self->opener = opener;
    if (!opener)
        return 0;
    /* The file is always readable, but wakes its readers only for a change. */
    self->mounts = (netsnmp_mirror_watch) {
        .readable = mounts_changed, .context = self, .edge_triggered = 1,
        .fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC)
    };
    if (netsnmp_mirror_loop_watch(self->follower.netns->loop, &self->mounts, 1) < 0)
        netsnmp_mirror_complain(self->follower.netns, "cannot watch", "the mounts", errno);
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
