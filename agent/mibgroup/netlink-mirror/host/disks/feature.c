#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "netlink-mirror/module.h"
#include "netlink-mirror/stock/words.h"
#include "disk_io_table.h"
#include "hr_disk_tables.h"

int             netsnmp_mirror_all_disks;
netsnmp_mirror_array netsnmp_mirror_diskio_lines;

#ifdef USING_UCD_SNMP_DISKIO_MODULE
#include "ucd-snmp/diskio.h"

/* Returns -1 when out of memory.  Of two names for one device, the first stands. */
static int
list_device(const char *name, dev_t device)
{
    netsnmp_mirror_listed_disk disk = { .name = "" }, *listed = netsnmp_mirror_diskio_lines.records;
    size_t          i;

    strlcpy(disk.name, name, sizeof(disk.name));
    snprintf(disk.stat_path, sizeof(disk.stat_path), "/sys/dev/block/%u:%u/stat", major(device),
             minor(device));
    for (i = 0; i < netsnmp_mirror_diskio_lines.count; i++)
        if (strcmp(listed[i].stat_path, disk.stat_path) == 0)
            return 0;
    listed = netsnmp_mirror_array_add(&netsnmp_mirror_diskio_lines, sizeof(disk));
    if (listed)
        *listed = disk;
    return listed ? 0 : -1;
}

/* "diskio PATH|DEVICE", with stock's complaints. */
static void
parse_diskio(const char *token, char *text)
{
    char            word[1024], path[sizeof("/dev/") + sizeof(word)];
    struct stat     node;

    (void) token;
    copy_nword(text, word, sizeof(word));
    if (strcmp(word, "none") == 0)
        return;
    snprintf(path, sizeof(path), "%s%s", word[0] == '/' ? "" : "/dev/", word);
    if (stat(path, &node) != 0)
        config_perror("diskio path does not exist.");
    else if (!S_ISBLK(node.st_mode))
        config_perror("diskio path is not a device.");
    else if (list_device(strrchr(path, '/') + 1, node.st_rdev) != 0)
        config_perror("out of memory");
    else
        return;
    netsnmp_config_error("\tignoring:  %s", word);
}

static int
serves_disk_io(void)
{
    return netsnmp_mirror_is_registered(&netsnmp_mirror_disk_io_table) && netsnmp_mirror_active();
}

/* Stock would read every disk's figures every five seconds. */
static void
stop_stock_sampling(int is_start)
{
    if (is_start && serves_disk_io())
        snmp_alarm_unregister_callback(devla_getstats);
}
#endif

static void
parse_disks(const char *token, char *line)
{
    int             value = netsnmp_mirror_parse_choice(token, line, "stock", "all");

    if (value >= 0)
        netsnmp_mirror_all_disks = value;
    if (value > 0)
        netsnmp_mirror_warn_unless_active(token);
}

static void
reset_directives(void)
{
    netsnmp_mirror_all_disks = 0;
    netsnmp_mirror_diskio_lines.count = 0;
}

static const netsnmp_mirror_fronted fronted[] = {
#ifdef USING_UCD_SNMP_DISKIO_MODULE
    { &netsnmp_mirror_disk_io_table, &netsnmp_mirror_stock_disk_io },
#endif
#ifdef USING_HOST_HR_DISK_MODULE
    { &netsnmp_mirror_hr_disk_table, &netsnmp_mirror_stock_disks },
#ifdef USING_HOST_HR_PARTITION_MODULE
    { &netsnmp_mirror_hr_partition_table, NULL },
#endif
#endif
    { NULL, NULL }
};

const netsnmp_mirror_feature netsnmp_mirror_disks_feature = {
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkDisks", .usage = "stock|all", .parse = parse_disks },
#ifdef USING_UCD_SNMP_DISKIO_MODULE
        { .token = "diskio", .parse = parse_diskio, .is_ours = serves_disk_io },
#endif
        { 0 }
    },
    .fronted = fronted,
    .before_config = reset_directives,
#ifdef USING_UCD_SNMP_DISKIO_MODULE
    .configure = stop_stock_sampling
#endif
};
