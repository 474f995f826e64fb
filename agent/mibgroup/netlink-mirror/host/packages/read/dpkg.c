#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/wait.h>

#include "netlink-mirror/base/launch.h"
#include "netlink-mirror/kernel/proc.h"
#include "packages.h"

/* Each line is "yes 1700000000 bash_5.2_amd64"; the time may be missing. */
#define QUERY "dpkg-query --show --showformat " \
    "'${Essential} ${db-fsys:Last-Modified} ${Package}_${Version}_${Architecture}\\n'"

static int
take_line(char *line, void *packages)
{
    const char     *time = strchr(line, ' '), *name = time ? strchr(time + 1, ' ') : NULL;
    netsnmp_mirror_package *package = netsnmp_mirror_array_add(packages, sizeof(*package));

    if (!name)
        return -EBADMSG;
    if (!package)
        return -ENOMEM;
    package->number = (uint32_t) ((netsnmp_mirror_array *) packages)->count;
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
    *contents = calloc(1, sizeof(netsnmp_mirror_array));
    if (!*contents)
        return -ENOMEM;
    netsnmp_mirror_spawn(&query);
    if (query.error)
        return -query.error;
    rc = netsnmp_mirror_take_lines(query.output, take_line, *contents);
    waitpid(query.pid, NULL, 0);
    return rc;
}

const netsnmp_mirror_reader netsnmp_mirror_packages =
    { "dpkg's packages", read_packages, netsnmp_mirror_free_array, 0 };
