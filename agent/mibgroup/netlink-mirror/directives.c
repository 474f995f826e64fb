/* The directives of the mirror itself.  A feature has its own. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/host_root.h"
#include "module.h"
#include "stock/words.h"

netsnmp_mirror_settings netsnmp_mirror_config = { .enabled = 1 };


static int      enabled_as_read = 1;
static char     host_root_as_read[NETSNMP_MIRROR_HOST_ROOT_SIZE];

void
netsnmp_mirror_log_fallback(const char *reason)
{
    snmp_log(netsnmp_mirror_config.enabled ? LOG_WARNING : LOG_INFO,
             "netlink mirror: not in use (%s); tables are loaded by polling\n",
             reason);
}

void
netsnmp_mirror_warn_unless_active(const char *token)
{
    if (!netsnmp_mirror_active())
        netsnmp_config_warn("%s has no effect without the mirror", token);
}

static void
parse_mirror(const char *token, char *line)
{
    netsnmp_mirror_parse_switch(token, line, &enabled_as_read);
}

static void
reset_mirror(void)
{
    enabled_as_read = 1;
}

static void
parse_routes(const char *token, char *line)
{
    int             value = netsnmp_mirror_parse_choice(token, line, "demand", "always");

    if (value >= 0)
        netsnmp_mirror_config.routes_always = value;
}

static void
reset_routes(void)
{
    netsnmp_mirror_config.routes_always = 0;
}

/* A directory that is wrong still counts, or the container's figures would pass for the host's. */
static void
parse_host_root(const char *token, char *line)
{
    char            word[PATH_MAX], real[PATH_MAX], mounts[NETSNMP_MIRROR_HOST_PATH_SIZE];
    const char     *root = word;

    netsnmp_mirror_only_word(line, word, sizeof(word));
    if (word[0] == '/' && realpath(word, real))
        root = real;
    if (root[0] != '/' || strlen(root) >= sizeof(host_root_as_read)) {
        netsnmp_config_error("%s takes one absolute path of at most %zu bytes, not \"%s\"", token,
                             sizeof(host_root_as_read) - 1, line);
        return;
    }
    strlcpy(host_root_as_read, root[1] ? root : "", sizeof(host_root_as_read));
    snprintf(mounts, sizeof(mounts), "%s/proc/1/mountinfo", host_root_as_read);
    if (access(mounts, R_OK) < 0)
        netsnmp_config_error("%s needs the host's /proc there: %s: %s", token, mounts,
                             strerror(errno));
    netsnmp_mirror_warn_unless_active(token);
}

static void
reset_host_root(void)
{
    host_root_as_read[0] = '\0';
}

static int
fix_mode(int major, int minor, void *server, void *client)
{
    static int      is_fixed;   /* From 5.9.5 on, a SIGHUP repeats the early pass. */

    (void) major, (void) minor, (void) server, (void) client;
    if (!is_fixed)
        netsnmp_mirror_config.enabled = enabled_as_read;
    is_fixed = 1;
    return 0;
}

static int
notice_change(int major, int minor, void *server, void *client)
{
    static int      is_reload;

    (void) major, (void) minor, (void) server, (void) client;
    if (!is_reload)
        memcpy(netsnmp_mirror_host_root, host_root_as_read, sizeof(host_root_as_read));
    else if (strcmp(netsnmp_mirror_host_root, host_root_as_read) != 0)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkHostRoot takes effect at the next restart\n");
    is_reload = 1;
    if (enabled_as_read != netsnmp_mirror_config.enabled)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkMirror %s takes effect "
                 "at the next restart\n", enabled_as_read ? "yes" : "no");
    /* SIGHUP may not repeat the early pass, so listen in the late one. */
    unregister_app_config_handler("netlinkMirror");
    register_app_config_handler("netlinkMirror", parse_mirror, reset_mirror,
                                "yes|no");
    return 0;
}

void
netsnmp_mirror_register_directives(void)
{
    /* In the early pass, since ifTable loads before the late one. */
    register_app_prenetsnmp_mib_handler("netlinkMirror", parse_mirror,
                                        reset_mirror, "yes|no");
    register_app_config_handler("netlinkRoutes", parse_routes, reset_routes,
                                "demand|always");
    register_app_config_handler("netlinkHostRoot", parse_host_root, reset_host_root, "DIRECTORY");
    snmp_register_callback(SNMP_CALLBACK_LIBRARY,
                           SNMP_CALLBACK_POST_PREMIB_READ_CONFIG, fix_mode, NULL);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_POST_READ_CONFIG,
                           notice_change, NULL);
}
