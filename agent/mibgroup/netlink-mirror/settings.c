#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "mirror.h"
#include "settings.h"

netsnmp_mirror_settings netsnmp_mirror_config = { 1, 0 };

static int      enabled_as_read = 1;

void
netsnmp_mirror_log_fallback(const char *reason)
{
    snmp_log(netsnmp_mirror_config.enabled ? LOG_WARNING : LOG_INFO,
             "netlink mirror: not in use (%s); tables are loaded by polling\n",
             reason);
}

void
netsnmp_mirror_warn_if_inactive(const char *token)
{
    if (!netsnmp_mirror_active())
        netsnmp_config_warn("%s has no effect without the mirror", token);
}

void
netsnmp_mirror_only_word(const char *line, char *word, size_t size)
{
    const char     *rest = copy_nword_const(line, word, (int) size);

    if (rest && *rest && *rest != '#')
        word[0] = '\0';
}

int
netsnmp_mirror_boolean(const char *word)
{
    if (!strcasecmp(word, "yes") || !strcasecmp(word, "true") ||
        !strcmp(word, "1"))
        return 1;
    if (!strcasecmp(word, "no") || !strcasecmp(word, "false") ||
        !strcmp(word, "0"))
        return 0;
    return -1;
}

int
netsnmp_mirror_choice(const char *token, const char *line, const char *first,
                      const char *second)
{
    char            word[32];

    netsnmp_mirror_only_word(line, word, sizeof(word));
    if (!strcasecmp(word, first))
        return 0;
    if (!strcasecmp(word, second))
        return 1;
    netsnmp_config_error("%s takes %s or %s, not \"%s\"", token, first, second,
                         line);
    return -1;
}

static void
parse_mirror(const char *token, char *line)
{
    char            word[32];
    int             value;

    netsnmp_mirror_only_word(line, word, sizeof(word));
    value = netsnmp_mirror_boolean(word);
    if (value < 0)
        netsnmp_config_error("%s takes yes or no, not \"%s\"", token, line);
    else
        enabled_as_read = value;
}

static void
reset_mirror(void)
{
    enabled_as_read = 1;
}

static void
parse_routes(const char *token, char *line)
{
    int             value = netsnmp_mirror_choice(token, line, "demand", "always");

    if (value >= 0)
        netsnmp_mirror_config.routes_always = value;
}

static void
reset_routes(void)
{
    netsnmp_mirror_config.routes_always = 0;
}

static int
fix_mode(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    netsnmp_mirror_config.enabled = enabled_as_read;
    return 0;
}

static int
notice_change(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    if (enabled_as_read != netsnmp_mirror_config.enabled)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkMirror %s takes effect "
                 "at the next restart\n", enabled_as_read ? "yes" : "no");
    /* SIGHUP does not repeat the early pass, so listen in the late one. */
    unregister_app_config_handler("netlinkMirror");
    register_app_config_handler("netlinkMirror", parse_mirror, reset_mirror,
                                "yes|no");
    return 0;
}

void
netsnmp_mirror_register_settings(void)
{
    /* In the early pass, since ifTable loads before the late one. */
    register_app_prenetsnmp_mib_handler("netlinkMirror", parse_mirror,
                                        reset_mirror, "yes|no");
    register_app_config_handler("netlinkRoutes", parse_routes, reset_routes,
                                "demand|always");
    snmp_register_callback(SNMP_CALLBACK_LIBRARY,
                           SNMP_CALLBACK_POST_PREMIB_READ_CONFIG, fix_mode, NULL);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_POST_READ_CONFIG,
                           notice_change, NULL);
}
