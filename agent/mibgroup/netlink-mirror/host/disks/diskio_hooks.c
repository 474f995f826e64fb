/*
 * Takes the `diskio' directive and the sampling over from stock's module.  It keeps
 * both in statics, and in a file that depends on the version, so no hook reaches them.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "diskio_hooks.h"
#include "disk_io_table.h"
#include "netlink-mirror/module.h"

#ifdef USING_UCD_SNMP_DISKIO_MODULE

/* Stock's, which not every version declares in a header. */
SNMPAlarmCallback devla_getstats;
struct snmp_alarm *sa_find_specific(unsigned int clientreg);

static netsnmp_mirror_disk_io_choice *lines;

/* Returns -1 when out of memory.  Of two names for one device, the first stands. */
static int
list_device(const char *name, dev_t device)
{
    netsnmp_mirror_disk_io_choice *grown;
    size_t          count = lines ? lines->count : 0, i;
    char            stat_path[sizeof(lines->listed[0].stat_path)];

    snprintf(stat_path, sizeof(stat_path), "/sys/dev/block/%u:%u/stat", major(device),
             minor(device));
    for (i = 0; i < count; i++)
        if (strcmp(lines->listed[i].stat_path, stat_path) == 0)
            return 0;
    grown = realloc(lines, NETSNMP_MIRROR_DISK_IO_CHOICE_SIZE(count + 1));
    if (!grown)
        return -1;
    netsnmp_mirror_config.diskio_lines = lines = grown;
    lines->count = count + 1;
    memset(&lines->listed[count], 0, sizeof(lines->listed[count]));
    strlcpy(lines->listed[count].name, name, sizeof(lines->listed[count].name));
    strlcpy(lines->listed[count].stat_path, stat_path, sizeof(stat_path));
    return 0;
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

static void
forget_lines(void)
{
    SNMP_FREE(lines);
    netsnmp_mirror_config.diskio_lines = NULL;
}

/* Stock keeps no number for its alarm.  They count up from 1, and at start-up are few. */
static void
stop_sampling(void)
{
    unsigned int    number = snmp_alarm_register(1, 0, devla_getstats, NULL);
    const struct snmp_alarm *found;

    for (; number > 0; number--)
        if ((found = sa_find_specific(number)) != NULL && found->thecallback == devla_getstats)
            snmp_alarm_unregister(number);
}

static int
take_over(int major, int minor, void *server, void *client)
{
    static int      done;

    (void) major, (void) minor, (void) server, (void) client;
    if (!done && netsnmp_mirror_is_registered(&netsnmp_mirror_disk_io_table) &&
        netsnmp_mirror_active()) {
        snmpd_register_config_handler("diskio", parse_diskio, forget_lines, NULL);
        stop_sampling();
        done = 1;
    }
    return 0;
}

void
netsnmp_mirror_setup_disk_io(void)
{
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_PRE_READ_CONFIG, take_over, NULL);
}

#endif                          /* USING_UCD_SNMP_DISKIO_MODULE */
