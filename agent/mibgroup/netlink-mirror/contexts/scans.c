/*
 * Nothing announces a namespace.  Mounts and veths that come or go are signs of one,
 * and so is a request for a context that we lack.  Each has the whole list made anew.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <fcntl.h>

#include "netlink-mirror/kernel/proc.h"
#include "directory.h"
#include "supervisor.h"

/* Pauses after a scan, as multiples of its length. */
#define AWAITED_PAUSE 2
#define UNASKED_PAUSE 100
#define LONGEST_PAUSE NETSNMP_MIRROR_SECONDS(30)

typedef netsnmp_mirror_directory directory;

typedef struct host_watcher {
    netsnmp_mirror_follower follower;
    directory      *directory;
} host_watcher;

static int
list_namespaces(void *follower)
{
    directory      *self = follower;
    uint64_t        began = netsnmp_mirror_now();
    int             flags = __atomic_load_n(&self->scan_flags, __ATOMIC_RELAXED);
    int             rc = flags < 0 ? 0 :
        netsnmp_mirror_opener_list(self->opener, (unsigned) flags, &self->found);

    self->scan_length = netsnmp_mirror_now() - began;
    return rc;
}

static void
log_symbolic_links(directory *self)
{
    const netsnmp_mirror_namespace *found = self->namespaces.records;
    netsnmp_mirror_context_name name;
    const char     *last = NULL;
    size_t          i, count = 0;

    for (i = 0; i < self->namespaces.count; i++) {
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
    int             is_full = self->namespaces.count > NETSNMP_MIRROR_MAX_NAMESPACES;

    if (is_full && !self->is_full)
        snmp_log(LOG_WARNING, "netlink mirror: there are over %d namespaces; the rest are not "
                 "served\n", NETSNMP_MIRROR_MAX_NAMESPACES);
    self->is_full = is_full;
    if (self->error && self->error != former_error &&
        !netsnmp_mirror_is_opener_trouble(self->error))
        snmp_log(LOG_ERR, "netlink mirror: cannot list the namespaces: %s\n",
                 strerror(self->error));
}

static void
plan_scan(directory *self, unsigned pause)
{
    netsnmp_mirror_fetch_plan(&self->scan, self->scan_ended +
                              SNMP_MIN(pause * self->scan_length, LONGEST_PAUSE));
}

/* After a failure the last list of namespaces stands, and the scan is repeated. */
static int
end_scan(void *follower, int rc)
{
    directory      *self = follower;
    uint64_t        began = netsnmp_mirror_now();
    int             former_error = self->error;

    free(rc < 0 ? self->found.records : self->namespaces.records);
    if (rc == 0)
        self->namespaces = self->found;
    memset(&self->found, 0, sizeof(self->found));
    self->error = -rc;
    netsnmp_mirror_directory_remake(self);
    log_trouble(self, former_error);
    log_symbolic_links(self);
    netsnmp_mirror_link_news_follow(self);
    self->scan_began = self->scan.job.began;
    self->scan_ended = netsnmp_mirror_now();
    self->scan_length += self->scan_ended - began;
    if (self->changed_at >= self->scan_began)
        plan_scan(self, UNASKED_PAUSE);
    return -self->error;
}

void
netsnmp_mirror_directory_rescan(directory *self, int is_awaited)
{
    self->changed_at = netsnmp_mirror_now();
    if (!self->scan.is_under_way)
        plan_scan(self, is_awaited ? AWAITED_PAUSE : UNASKED_PAUSE);
}

int
netsnmp_mirror_directory_await(directory *self, netsnmp_mirror_query *query, uint64_t since)
{
    if (self->scan_began >= since) {
        query->failed |= self->error != 0;
        return !self->error;
    }
    if (!self->scan.is_under_way)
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
    if (link && (link->master || netsnmp_mirror_is_vrf(link)))
        netsnmp_mirror_link_news_for(self, NETSNMP_MIRROR_BY_VRF_INDEX,
                                     netsnmp_mirror_is_vrf(link) ? link->kernel_index :
                                     netsnmp_mirror_kernel_index(self->host, link->master));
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
    if (netsnmp_mirror_is_vrf(link) &&
        (!before || !after || strcmp(before->name, after->name) != 0))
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
    static const netsnmp_mirror_fetch_type scan_type = { list_namespaces, end_scan, NULL };
    host_watcher   *watcher = netsnmp_mirror_follow(host, &watcher_type, NULL);

    if (!watcher)
        return -1;
    watcher->directory = self;
    netsnmp_mirror_fetch_open(&self->scan, &scan_type, &self->follower, NULL);
    self->host = host;
    self->follower.netns->commons = self->follower.netns;
    /* Its jobs read the host's links. */
    self->follower.netns->stable = host->stable;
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
    int             flags = options->held ? NETSNMP_MIRROR_WITH_HELD : 0;

    if (netsnmp_mirror_sends_traps(self, NULL))
        flags |= NETSNMP_MIRROR_WITH_NSIDS | NETSNMP_MIRROR_GIVE_NSIDS;
    __atomic_store_n(&self->scan_flags, options->named ? flags : -1, __ATOMIC_RELAXED);
    self->options = *options;
    netsnmp_mirror_instances_configure(self);
    netsnmp_mirror_directory_rescan(self, 1);
}
