#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include NETSNMP_MIRROR_FSYS_H

#include <unistd.h>

#include "struct.h"

#include "tables.h"
#include "netlink-mirror/module.h"
#include "hooks.h"
#include "ignored.h"
#include "statfs_helper.h"

#define DEFAULT_LEAST_PERCENT 5

static netsnmp_mirror_mount_settings settings = { .helper = -1 };
const netsnmp_mirror_mount_settings *netsnmp_mirror_mount_config;
static struct netsnmp_mirror_ignored *ignored_mounts;
static int      (*stock_type_of)(char *name);

static void
parse_ignoremount(const char *token, char *line)
{
    netsnmp_mirror_ignored_add(&ignored_mounts, token, line);
    settings.edition++;
}

int
netsnmp_mirror_ignores_mount(const char *path)
{
    return netsnmp_mirror_is_ignored(ignored_mounts, path);
}

/*
 * Stock's directives
 */

/* Units come with a repair of stock, which a tree may leave out. */
#if __has_include("ucd-snmp/size_limit.h")
#include "ucd-snmp/size_limit.h"
#else
#define netsnmp_read_size_limit(text) strtoll(text, NULL, 10)
#endif

/* "disk PATH [KB | PERCENT%]".  Stock would search all earlier lines, and keep 8 KB for each. */
static void
parse_disk(const char *token, char *text)
{
    netsnmp_mirror_disk_line line = { NULL, { NETSNMP_DEFDISKMINIMUMSPACE, -1 } };
    netsnmp_mirror_disk_line *lines = settings.disks;
    const char     *least = skip_white(skip_not_white(text));
    size_t          count = settings.disk_count;
    char            path[STRMAX];

    copy_nword(text, path, sizeof(path));
    if (least && least[strcspn(least, "%#")] == '%')
        line.limits = (netsnmp_mirror_disk_limits) { -1, (int) strtol(least, NULL, 10) };
    else if (least)
        line.limits.kb = netsnmp_read_size_limit(least);
    /* It is full at each power of two. */
    if ((count & (count - 1)) == 0)
        lines = realloc(lines, (count ? 2 * count : 1) * sizeof(*lines));
    if (lines) {
        settings.disks = lines;
        line.path = strdup(path);
    }
    if (line.path)
        settings.disks[settings.disk_count++] = line;
    else
        netsnmp_config_error("%s cannot use \"%s\": out of memory", token, path);
    settings.edition++;
}

/* "includeAllDisks PERCENT%", with stock's complaints. */
static void
parse_all_disks(const char *token, char *text)
{
    (void) token;
    if (settings.all_disks) {
        config_perror("includeAllDisks already specified.");
        netsnmp_config_error("\tignoring: includeAllDisks %s", text);
        return;
    }
    settings.all_disks = 1;
    settings.all_disks_percent = DEFAULT_LEAST_PERCENT;
    /* The stock that renumbers also does without the percent sign. */
    if (strchr(text, '%') || (NETSNMP_MIRROR_STOCK_RENUMBERS_DISKS && *text))
        settings.all_disks_percent = (int) strtol(text, NULL, 10);
    settings.edition++;
}

void
netsnmp_mirror_take_storage_use_nfs(int use)
{
    settings.remote_is_fixed = !use;
}

/* As in stock, storageUseNFS outlasts its line. */
static void
reset_directives(void)
{
    netsnmp_mirror_ignored_clear(&ignored_mounts);
    while (settings.disk_count)
        free(settings.disks[--settings.disk_count].path);
    SNMP_FREE(settings.disks);
    settings.all_disks = 0;
    settings.edition++;
}

/*
 * Stock's functions
 */

static int
is_among(const char *type, const char *words)
{
    char            word[64];

    snprintf(word, sizeof(word), " %s ", type);
    return strstr(words, word) != NULL;
}

/* The kernel has no flag for this: ceph and virtiofs lack a device, as proc does. */
static int
stores_files(const netsnmp_mirror_mount_line *line)
{
    if (is_among(line->type, " overlay aufs fuse.fuse-overlayfs "))
        return strcmp(line->path, "/") == 0;
    return !is_among(line->type, " autofs bdev binder binfmt_misc bpf cgroup cgroup2 configfs "
                     "cpuset debugfs devpts devtmpfs efivarfs functionfs fusectl hugetlbfs mqueue "
                     "nfsd nsfs pidfs proc pstore ramfs resctrl rootfs rpc_pipefs securityfs "
                     "selinuxfs smackfs sysfs tracefs xenfs fuse.gvfsd-fuse fuse.lxcfs "
                     "fuse.portal ");
}

static void
get_traits(const netsnmp_mirror_mount_line *line, netsnmp_mirror_fs_traits *traits)
{
    int             type = stock_type_of(line->type);

    traits->type = (uint8_t) (type > _NETSNMP_FS_TYPE_LOCAL ? NETSNMP_FS_TYPE_OTHER : type);
    traits->listed = traits->listed_on_top = !(type & _NETSNMP_FS_TYPE_SKIP_BIT);
    traits->remote = type == NETSNMP_FS_TYPE_NFS || type == NETSNMP_FS_TYPE_AFS;
    traits->automounter = type == NETSNMP_FS_TYPE_AUTOFS;
    if (!traits->listed && NETSNMP_MIRROR_SHOWS(&netsnmp_mirror_config, FILE_SYSTEMS) &&
        stores_files(line)) {
        traits->listed = 1;
        traits->remote = is_among(line->type, " 9p beegfs ceph gpfs lustre smb3 virtiofs "
                                  "fuse.ceph-fuse fuse.sshfs ");
    }
}

void
netsnmp_mirror_take_dump_dates(netsnmp_mirror_dump_date_fn *when_dumped)
{
    settings.when_dumped = when_dumped;
}

/* Stock's callers cannot be parked.  They get what is known, as they do from stock. */
int
netsnmp_mirror_look_up_device(const char *device, long *fs_index, long *size_kb)
{
    netsnmp_mirror_query query = { .netns = netsnmp_mirror_instance() };

    if (!query.netns)
        return 0;
    query.now = query.deadlines.began = netsnmp_mirror_now();
    netsnmp_mirror_mount_of_device(&query, device, fs_index, size_kb);
    return 1;
}

/*
 * The agent's life
 */

static int
knows_mounts(void)
{
    return netsnmp_mirror_mount_config != NULL;
}

static int
serves_disks(void)
{
    return knows_mounts() && netsnmp_mirror_is_registered(&netsnmp_mirror_dsk_table) &&
        netsnmp_mirror_active();
}

static int
serves_sizes(void)
{
    return (
#ifdef USING_HOST_HRH_STORAGE_MODULE
        netsnmp_mirror_is_registered(&netsnmp_mirror_hr_storage_table) ||
#endif
        netsnmp_mirror_is_registered(&netsnmp_mirror_dsk_table)) && netsnmp_mirror_active();
}

/* snmpd changes its user once, after it has first read its configuration. */
static void
start_helper(int is_start)
{
    int             uid = netsnmp_ds_get_int(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_USERID);
    int             gid = netsnmp_ds_get_int(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_GROUPID);

    if (is_start && knows_mounts() && uid > 0 && geteuid() == 0 && serves_sizes())
        settings.helper = netsnmp_mirror_start_statfs_helper((uid_t) uid, (gid_t) SNMP_MAX(gid, 0));
}

static void
report(netsnmp_mirror_state *state)
{
    if (netsnmp_mirror_instance())
        state->hung_mounts = netsnmp_mirror_count_hung_mounts(netsnmp_mirror_instance());
}

static void
stop(void)
{
    if (netsnmp_mirror_instance())
        netsnmp_mirror_stop_probing(netsnmp_mirror_instance());
}

void
netsnmp_mirror_setup_mounts(int (*type_of)(char *name))
{
    stock_type_of = type_of;
    settings.get_traits = get_traits;
    settings.ignores = netsnmp_mirror_ignores_mount;
    netsnmp_mirror_mount_config = &settings;
}

static const netsnmp_mirror_fronted fronted[] = {
#ifdef USING_HOST_HRH_STORAGE_MODULE
    { &netsnmp_mirror_hr_storage_table, NULL },
#endif
    { &netsnmp_mirror_hr_fs_table, NULL },
    { &netsnmp_mirror_dsk_table, NULL },
    { &netsnmp_mirror_dsk_errors, NULL },
    { NULL, NULL }
};

const netsnmp_mirror_feature netsnmp_mirror_mounts_feature = {
    .directives = (const netsnmp_mirror_directive[]) {
        /* With or without the mirror, so that both follow one list. */
        { .token = "ignoremount", .usage = "[-r] path", .parse = parse_ignoremount,
          .is_ours = knows_mounts },
        { .token = "disk", .parse = parse_disk, .is_ours = serves_disks },
        { .token = "includeAllDisks", .parse = parse_all_disks, .is_ours = serves_disks },
        { 0 }
    },
    .fronted = fronted,
    .before_config = reset_directives,
    .configure = start_helper,
    .stop = stop,
    .report = report
};
