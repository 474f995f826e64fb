/* Stock's modules read the directives about disks; this hands them to the readers. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../mib/disk_io_table.h"
#include "front.h"
#include "host_disks.h"

#ifdef USING_UCD_SNMP_DISKIO_MODULE
extern unsigned int diskio_alarm;
/* The stat file and the name of the device of each `diskio' line, and then NULL. */
const char     *diskio_configured(int place, const char **name);

static int
is_set(int flag)
{
    return netsnmp_ds_get_boolean(NETSNMP_DS_APPLICATION_ID, flag);
}

static void
start_disk_io(netsnmp_mirror_netns *netns, void *rows)
{
    netsnmp_mirror_disk_io_choice *choice;
    const char     *name;
    int             count = 0, i;

    if (diskio_alarm)
        snmp_alarm_unregister(diskio_alarm);
    diskio_alarm = 0;
    while (diskio_configured(count, &name))
        count++;
    choice = calloc(1, NETSNMP_MIRROR_DISK_IO_CHOICE_SIZE(count));
    if (!choice) {
        netsnmp_mirror_out_of_memory(netns);
        return;
    }
    choice->without_floppies = is_set(NETSNMP_DS_AGENT_DISKIO_NO_FD);
    choice->without_loops = is_set(NETSNMP_DS_AGENT_DISKIO_NO_LOOP);
    choice->without_ram = is_set(NETSNMP_DS_AGENT_DISKIO_NO_RAM);
    choice->count = count;
    for (i = 0; i < count; i++) {
        strlcpy(choice->listed[i].stat_path, diskio_configured(i, &name),
                sizeof(choice->listed[i].stat_path));
        strlcpy(choice->listed[i].name, name, sizeof(choice->listed[i].name));
    }
    netsnmp_mirror_disk_io_start(rows, choice);
}

static const netsnmp_mirror_stock_module stock_disk_io = { .start = start_disk_io };
#endif                          /* USING_UCD_SNMP_DISKIO_MODULE */

#ifdef USING_HOST_HR_DISK_MODULE
/* Stock's numbers come in 16 groups.  The fourth is for floppies, which it never lists. */
enum { IDE_GROUP, SCSI_GROUP, RAID_GROUP, FIRST_LVM_GROUP = 4, GROUPS = 16 };

#define GROUP_SIZE 16

/* Whether an `ignoredisk' line matches. */
int             match_disk_config(const char *path);
#if defined(HAVE_REGEX_H) && defined(HAVE_REGCOMP)
/* The volumes that stock found at start-up. */
extern char    *lvm_device_names[];
#endif

/* An ignored disk must not even be opened. */
static void
add_candidate(netsnmp_mirror_disk_search *search, enum netsnmp_mirror_disk_kind kind,
              unsigned number, const char *path)
{
    struct netsnmp_mirror_disk_candidate *candidate = &search->candidates[search->count];

    candidate->kind = kind;
    candidate->number = number;
    if (!match_disk_config(path) &&
        strlcpy(candidate->path, path, sizeof(candidate->path)) < sizeof(candidate->path))
        search->count++;
}

static void
add_group(netsnmp_mirror_disk_search *search, enum netsnmp_mirror_disk_kind kind,
          unsigned group, const char *prefix, char first, char last)
{
    char            path[16];
    int             i;

    for (i = 0; i <= last - first; i++) {
        snprintf(path, sizeof(path), "%s%c", prefix, first + i);
        add_candidate(search, kind, group * GROUP_SIZE + i, path);
    }
}

static void
add_volumes(netsnmp_mirror_disk_search *search)
{
#if defined(HAVE_REGEX_H) && defined(HAVE_REGCOMP)
    unsigned        i;

    for (i = 0; FIRST_LVM_GROUP + i < GROUPS && lvm_device_names[i]; i++)
        add_candidate(search, NETSNMP_MIRROR_LVM_DISK, (FIRST_LVM_GROUP + i) * GROUP_SIZE,
                      lvm_device_names[i]);
#else
    (void) search;
#endif
}

static void
start_host_disks(netsnmp_mirror_netns *netns, void *rows)
{
    netsnmp_mirror_disk_search *search = calloc(1, sizeof(*search));

    if (!search) {
        netsnmp_mirror_out_of_memory(netns);
        return;
    }
    search->all = netns->settings->all_disks;
    add_group(search, NETSNMP_MIRROR_IDE_DISK, IDE_GROUP, "/dev/hd", 'a', 'l');
    add_group(search, NETSNMP_MIRROR_SCSI_DISK, SCSI_GROUP, "/dev/sd", 'a', 'p');
    add_group(search, NETSNMP_MIRROR_RAID_DISK, RAID_GROUP, "/dev/md", '0', '3');
    add_volumes(search);
    netsnmp_mirror_host_disks_start(rows, search, match_disk_config);
}

static const netsnmp_mirror_stock_module stock_host_disks = { .start = start_host_disks };
#endif                          /* USING_HOST_HR_DISK_MODULE */

const netsnmp_mirror_family_member netsnmp_mirror_disk_tables[] = {
#ifdef USING_UCD_SNMP_DISKIO_MODULE
    { &netsnmp_mirror_disk_io_table, &stock_disk_io },
#endif
#ifdef USING_HOST_HR_DISK_MODULE
    { &netsnmp_mirror_hr_disk_table, &stock_host_disks },
#ifdef USING_HOST_HR_PARTITION_MODULE
    { &netsnmp_mirror_hr_partition_table, NULL },
#endif
#endif
    { NULL, NULL }
};
