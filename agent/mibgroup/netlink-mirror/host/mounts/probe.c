#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <errno.h>

#include "probe.h"

#define LOG_PAUSE NETSNMP_MIRROR_SECONDS(600)
#define LOGGED_PATH_SIZE 1024
/* In each LOG_PAUSE.  The other mounts are named later. */
#define MOST_FAILURES_LOGGED 10

/* Whoever may mount chooses the path, so it cannot be let end a line. */
void
netsnmp_mirror_probe_log(const netsnmp_mirror_probe *probe, const char *what, const char *detail)
{
    char            path[LOGGED_PATH_SIZE];
    const u_char   *from = (const u_char *) probe->path;
    size_t          length = 0;

    for (path[0] = '\0'; *from && length + sizeof("\\000") <= sizeof(path); from++)
        length += (size_t) snprintf(path + length, sizeof(path) - length,
                                    *from < ' ' || *from > '~' || *from == '\\' ||
                                    *from == '"' ? "\\%03o" : "%c", *from);
    snmp_log(LOG_WARNING, "netlink mirror: the mount \"%s\" %s%s\n", path, what, detail);
}

void
netsnmp_mirror_probe_log_hang(netsnmp_mirror_probe *probe)
{
    if (netsnmp_mirror_may_log(&probe->hangs, 1, LOG_PAUSE))
        netsnmp_mirror_probe_log(probe, "does not answer; ",
                                 "its figures are left out until it does");
}

void
netsnmp_mirror_probe_log_answer(netsnmp_mirror_probe *probe, int error,
                                netsnmp_mirror_limiter *failures)
{
    /* A path that is not there has just been unmounted, unless it stays so. */
    int             may_be_gone = error == ENOENT && !probe->was_missing;

    probe->was_missing = error == ENOENT;
    if (probe->space.block_size) {
        probe->failure_logged = 0;
    } else if (!may_be_gone && !probe->failure_logged &&
               netsnmp_mirror_may_log(failures, MOST_FAILURES_LOGGED, LOG_PAUSE)) {
        probe->failure_logged = 1;
        /* FUSE answers with zeros a user whom it does not let in. */
        netsnmp_mirror_probe_log(probe, "gives no figures: ",
                                 error ? strerror(error) : "it reports no block size to this user");
    }
}
