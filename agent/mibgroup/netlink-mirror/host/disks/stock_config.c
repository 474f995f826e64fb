/* Stock's modules read the directives about disks; this hands them to the readers. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "disk_io_table.h"
#include "hr_disk_tables.h"
#include "stock_config.h"

#ifdef USING_UCD_SNMP_DISKIO_MODULE
static int
is_set(int flag)
{
    return netsnmp_ds_get_boolean(NETSNMP_DS_APPLICATION_ID, flag);
}

static void
start_disk_io(netsnmp_mirror_netns *netns, void *rows)
{
    const netsnmp_mirror_disk_io_choice *lines = netsnmp_mirror_disk_config.lines;
    size_t          count = lines ? lines->count : 0;
    netsnmp_mirror_disk_io_choice *choice = calloc(1, NETSNMP_MIRROR_DISK_IO_CHOICE_SIZE(count));

    if (!choice) {
        netsnmp_mirror_out_of_memory(netns);
        return;
    }
    choice->without_floppies = is_set(NETSNMP_DS_AGENT_DISKIO_NO_FD);
    choice->without_loops = is_set(NETSNMP_DS_AGENT_DISKIO_NO_LOOP);
    choice->without_ram = is_set(NETSNMP_DS_AGENT_DISKIO_NO_RAM);
#ifdef NETSNMP_DS_AGENT_DISKIO_NO_MD
    choice->without_raids = is_set(NETSNMP_DS_AGENT_DISKIO_NO_MD);
#endif
#ifdef NETSNMP_DS_AGENT_DISKIO_NO_NBD
    choice->without_network_disks = is_set(NETSNMP_DS_AGENT_DISKIO_NO_NBD);
#endif
    choice->count = count;
    if (count)
        memcpy(choice->listed, lines->listed, count * sizeof(lines->listed[0]));
    netsnmp_mirror_disk_io_start(rows, choice);
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_disk_io = { .start = start_disk_io };
#endif                          /* USING_UCD_SNMP_DISKIO_MODULE */

#ifdef USING_HOST_HR_DISK_MODULE
#include "host/hr_disk.h"
/* Stock's numbers come in 16 groups.  The fourth is for floppies, which it never lists. */
enum { IDE_GROUP, SCSI_GROUP, RAID_GROUP, FIRST_LVM_GROUP = 4 };

#define GROUP_SIZE 16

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
    const char     *path;
    int             group;

    for (group = FIRST_LVM_GROUP; (path = hr_disk_group_path(group)) != NULL; group++)
        add_candidate(search, NETSNMP_MIRROR_LVM_DISK, group * GROUP_SIZE, path);
}

static void
start_host_disks(netsnmp_mirror_netns *netns, void *rows)
{
    netsnmp_mirror_disk_search *search = calloc(1, sizeof(*search));

    if (!search) {
        netsnmp_mirror_out_of_memory(netns);
        return;
    }
    search->all = netsnmp_mirror_disk_config.all;
    add_group(search, NETSNMP_MIRROR_IDE_DISK, IDE_GROUP, "/dev/hd", 'a', 'l');
    add_group(search, NETSNMP_MIRROR_SCSI_DISK, SCSI_GROUP, "/dev/sd", 'a', 'p');
    add_group(search, NETSNMP_MIRROR_RAID_DISK, RAID_GROUP, "/dev/md", '0', '3');
    add_volumes(search);
    netsnmp_mirror_host_disks_start(rows, search, match_disk_config);
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_disks = { .start = start_host_disks };
#endif                          /* USING_HOST_HR_DISK_MODULE */
