#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/wait.h>

#include "netlink-mirror/base/launch.h"
#include "netlink-mirror/kernel/proc.h"
#include "dpkg.h"

/* Each line is "yes 1700000000 bash_5.2_amd64"; the time may be missing. */
#define QUERY "dpkg-query --show --showformat " \
    "'${Essential} ${db-fsys:Last-Modified} ${Package}_${Version}_${Architecture}\\n'"

static int
take_line(char *line, void *packages)
{
    const char     *time = strchr(line, ' '), *name = time ? strchr(time + 1, ' ') : NULL;
    netsnmp_mirror_package *package;
    uint8_t         number[4];

    if (!name)
        return -EBADMSG;
    netsnmp_mirror_put32(number, (uint32_t) netsnmp_btree_size(packages) + 1);
    package = netsnmp_btree_insert(packages, number, NULL);
    if (!package)
        return -ENOMEM;
    package->essential = line[0] == 'y';
    if (name > time + 1)
        package->changed = (time_t) strtoull(time, NULL, 10);
    snprintf(package->name, sizeof(package->name), "%.*s", (int) strcspn(name + 1, "\n"),
             name + 1);
    return 0;
}

static int
read_packages(const netsnmp_mirror_reader *reader, void **contents)
{
    char            shell[] = "sh", option[] = "-c", command[] = QUERY;
    char           *arguments[] = { shell, option, command, NULL };
    netsnmp_mirror_launch query = {
        .arguments.list = arguments, .environment.list = environ, .as_popen = 1
    };
    int             rc;

    (void) reader;
    *contents = netsnmp_btree_create(sizeof(netsnmp_mirror_package),
                                     offsetof(netsnmp_mirror_package, name));
    if (!*contents)
        return -ENOMEM;
    netsnmp_mirror_spawn(&query);
    if (query.error)
        return -query.error;
    if (query.exit >= 0)
        close(query.exit);
    fcntl(query.output, F_SETFL, 0);
    rc = netsnmp_mirror_take_lines(query.output, take_line, *contents);
    waitpid(query.pid, NULL, 0);
    return rc;
}

const netsnmp_mirror_reader netsnmp_mirror_dpkg_packages =
    { "dpkg's packages", read_packages, netsnmp_mirror_free_tree, 0 };
