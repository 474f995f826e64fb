/* The mirror's directives in snmpd.conf. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "index/if_rows.h"
#include "module.h"

/* Common receivers lose traps above about 1,400 a second. */
#define DEFAULT_TRAP_RATE 1000
#define MAX_TRAP_RATE 1000000

netsnmp_mirror_settings netsnmp_mirror_config = { .enabled = 1 };

static int      enabled_as_read = 1;

void
netsnmp_mirror_log_fallback(const char *reason)
{
    snmp_log(netsnmp_mirror_config.enabled ? LOG_WARNING : LOG_INFO,
             "netlink mirror: not in use (%s); tables are loaded by polling\n",
             reason);
}

/* Copies the line's only word, less quotes and any comment; empty if there are more. */
static void
only_word(const char *line, char *word, size_t size)
{
    const char     *rest = copy_nword_const(line, word, (int) size);

    if (rest && *rest && *rest != '#')
        word[0] = '\0';
}

/* 1, 0, or -1 for a word that is no boolean. */
static int
boolean_of(const char *word)
{
    if (!strcasecmp(word, "yes") || !strcasecmp(word, "true") ||
        !strcmp(word, "1"))
        return 1;
    if (!strcasecmp(word, "no") || !strcasecmp(word, "false") ||
        !strcmp(word, "0"))
        return 0;
    return -1;
}

/* 0 or 1 for the first or second word; else reports the line and gives -1. */
static int
choice(const char *token, const char *line, const char *first, const char *second)
{
    char            word[32];

    only_word(line, word, sizeof(word));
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

    only_word(line, word, sizeof(word));
    value = boolean_of(word);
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
    int             value = choice(token, line, "demand", "always");

    if (value >= 0)
        netsnmp_mirror_config.routes_always = value;
}

static void
reset_routes(void)
{
    netsnmp_mirror_config.routes_always = 0;
}

#ifdef USING_NETLINK_MIRROR_MIB_IF_STACK_MODULE
static void
parse_detail(const char *token, char *line)
{
    int             value = choice(token, line, "stock", "full");

    if (value >= 0)
        netsnmp_mirror_config.full_detail = value;
    if (value > 0 && !netsnmp_mirror_active())
        netsnmp_config_warn("%s has no effect without the mirror", token);
}

static void
reset_detail(void)
{
    netsnmp_mirror_config.full_detail = 0;
}

static int
wants_full_detail(void)
{
    return netsnmp_mirror_config.full_detail &&
        netsnmp_mirror_interfaces_of(netsnmp_mirror_instance());
}
#endif

#ifdef USING_NETLINK_MIRROR_STOCK_HOST_DISKS_MODULE
static void
parse_disks(const char *token, char *line)
{
    int             value = choice(token, line, "stock", "all");

    if (value >= 0)
        netsnmp_mirror_config.all_disks = value;
    if (value > 0 && !netsnmp_mirror_active())
        netsnmp_config_warn("%s has no effect without the mirror", token);
}

static void
reset_disks(void)
{
    netsnmp_mirror_config.all_disks = 0;
}
#endif

#ifdef USING_NETLINK_MIRROR_STOCK_LINK_TRAPS_MODULE
static void
parse_traps(const char *token, char *line)
{
    char            word[32], *end;
    unsigned long   number;
    int             boolean;

    only_word(line, word, sizeof(word));
    number = strtoul(word, &end, 10);
    boolean = boolean_of(word);
    /* So 1 is one a second, not "yes". */
    if (word[0] >= '0' && word[0] <= '9' && !*end && number <= MAX_TRAP_RATE) {
        netsnmp_mirror_config.trap_rate = number;
    } else if (boolean >= 0) {
        netsnmp_mirror_config.trap_rate = boolean ? DEFAULT_TRAP_RATE : 0;
    } else {
        netsnmp_config_error("%s takes no, yes or a number of traps a second "
                             "up to %d, not \"%s\"", token, MAX_TRAP_RATE, line);
        return;
    }
    if (netsnmp_mirror_config.trap_rate && !netsnmp_mirror_active())
        netsnmp_config_warn("%s has no effect without the mirror", token);
}

static void
reset_traps(void)
{
    netsnmp_mirror_config.trap_rate = 0;
}
#endif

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
netsnmp_mirror_register_directives(void)
{
    /* In the early pass, since ifTable loads before the late one. */
    register_app_prenetsnmp_mib_handler("netlinkMirror", parse_mirror,
                                        reset_mirror, "yes|no");
    register_app_config_handler("netlinkRoutes", parse_routes, reset_routes,
                                "demand|always");
#ifdef USING_NETLINK_MIRROR_MIB_IF_STACK_MODULE
    register_app_config_handler("netlinkDetail", parse_detail, reset_detail, "stock|full");
    netsnmp_mirror_offer(&netsnmp_mirror_if_stack_table, wants_full_detail);
    netsnmp_mirror_offer(&netsnmp_mirror_if_stack_last_change, wants_full_detail);
#ifdef USING_NETLINK_MIRROR_MIB_IP_CIDR_ROUTE_TABLE_MODULE
    netsnmp_mirror_offer(&netsnmp_mirror_ip_cidr_route_number, wants_full_detail);
#endif
#endif
#ifdef USING_NETLINK_MIRROR_STOCK_HOST_DISKS_MODULE
    register_app_config_handler("netlinkDisks", parse_disks, reset_disks, "stock|all");
#endif
#ifdef USING_NETLINK_MIRROR_STOCK_LINK_TRAPS_MODULE
    register_app_config_handler("netlinkLinkTraps", parse_traps, reset_traps, "no|yes|RATE");
#endif
    snmp_register_callback(SNMP_CALLBACK_LIBRARY,
                           SNMP_CALLBACK_POST_PREMIB_READ_CONFIG, fix_mode, NULL);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_POST_READ_CONFIG,
                           notice_change, NULL);
}
