/* The mirror's directives in snmpd.conf. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "index/if_rows.h"
#include "module.h"
#include "stock/words.h"
#ifdef USING_NETLINK_MIRROR_LINKS_EXCLUDE_PATTERNS_MODULE
#include "links/exclude/patterns.h"
#include "stock/links.h"
#endif
#ifdef USING_NETLINK_MIRROR_LINKS_ALIASES_SAVED_ROWS_MODULE
#include "links/aliases/saved_rows.h"
#endif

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

static void
warn_unless_active(const char *token)
{
    if (!netsnmp_mirror_active())
        netsnmp_config_warn("%s has no effect without the mirror", token);
}

void
netsnmp_mirror_parse_opt_in(const char *token, const char *line, int *wanted)
{
    if (netsnmp_mirror_parse_switch(token, line, wanted) > 0)
        warn_unless_active(token);
}

/* 0 or 1 for the first or second word; else reports the line and gives -1. */
static int
choice(const char *token, const char *line, const char *first, const char *second)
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
    int             value = choice(token, line, "demand", "always");

    if (value >= 0)
        netsnmp_mirror_config.routes_always = value;
}

static void
reset_routes(void)
{
    netsnmp_mirror_config.routes_always = 0;
}

#ifdef USING_NETLINK_MIRROR_LINKS_DETAIL_IF_STACK_MODULE
/* Finds the next word of a list, and returns its length: 0 at the end or at a comment. */
static size_t
next_word(const char **word, size_t last_length)
{
    static const char separators[] = " \t\r\n\v\f,\"'";

    *word += last_length;
    *word += strspn(*word, separators);
    return **word == '#' ? 0 : strcspn(*word, separators);
}

static int
is_word(const char *word, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(word, name, length) == 0;
}

#define FEATURE(name, bit) { name, NETSNMP_MIRROR_DETAIL_##bit }
static const struct feature {
    const char     *name;
    unsigned        detail;
} features[] = {
    {"stock", 0},
    FEATURE("full", FULL),
    FEATURE("ifAlias", ALIAS),
    FEATURE("ifOperStatus", OPER_STATUS),
    FEATURE("ifType", TYPE),
    FEATURE("ifConnectorPresent", CONNECTOR),
    FEATURE("ifPromiscuousMode", PROMISCUITY),
    FEATURE("ifSpeed", SPEED),
    FEATURE("ifStackTable", STACK),
    FEATURE("deletions", DELETIONS),
    FEATURE("addresses", ADDRESSES),
    FEATURE("neighbours", NEIGHBOURS),
    FEATURE("routers", ROUTERS),
    FEATURE("routes", ROUTES),
    {"allTables", NETSNMP_MIRROR_DETAIL_ROUTES | NETSNMP_MIRROR_DETAIL_ALL_TABLES},
    {NULL, 0}
};

static const struct feature *
feature_named(const char *word, size_t length)
{
    const struct feature *feature = features;

    while (feature->name && !is_word(word, length, feature->name))
        feature++;
    return feature->name ? feature : NULL;
}

static void
refuse_feature(const char *token, const char *word, size_t length)
{
    const struct feature *feature;
    char            names[256] = "";

    for (feature = features; feature->name; feature++) {
        strlcat(names, feature->name, sizeof(names));
        strlcat(names, feature[1].name ? ", " : "", sizeof(names));
    }
    netsnmp_config_error("%s takes one or more of %s; not \"%.*s\"", token, names,
                         (int) length, word);
}

static void
parse_detail(const char *token, char *line)
{
    const char     *word = line;
    size_t          length = next_word(&word, 0);
    unsigned        detail = 0;

    do {
        const struct feature *feature = feature_named(word, length);

        if (!feature) {
            refuse_feature(token, word, length);
            return;
        }
        detail |= feature->detail;
    } while ((length = next_word(&word, length)) > 0);
    netsnmp_mirror_config.detail = detail;
    if (detail)
        warn_unless_active(token);
}

static void
reset_detail(void)
{
    netsnmp_mirror_config.detail = 0;
}

static int
wants_stack(void)
{
    return NETSNMP_MIRROR_SHOWS(&netsnmp_mirror_config, STACK) &&
        netsnmp_mirror_interfaces_of(netsnmp_mirror_instance());
}

#ifdef USING_NETLINK_MIRROR_MIB_IP_CIDR_ROUTE_TABLE_MODULE
static int
wants_route_number(void)
{
    return NETSNMP_MIRROR_SHOWS(&netsnmp_mirror_config, ROUTES) &&
        netsnmp_mirror_interfaces_of(netsnmp_mirror_instance());
}
#endif
#endif

#ifdef USING_NETLINK_MIRROR_LINKS_EXCLUDE_PATTERNS_MODULE
/* Every instance's settings lead here, so no copy of them points to a freed list. */
static netsnmp_mirror_patterns excluded;

static int
hides(const netsnmp_mirror_link *link)
{
    return netsnmp_mirror_stock_hides(link) |
        (netsnmp_mirror_patterns_match(&excluded, link) ? NETSNMP_MIRROR_EXCLUDED : 0);
}

static void
parse_exclude(const char *token, char *line)
{
    const char     *word = line, *fault = NULL;
    size_t          length = next_word(&word, 0), before = excluded.count;
    int             by_kind = is_word(word, length, "kind");

    if ((!by_kind && !is_word(word, length, "name")) || !(length = next_word(&word, length))) {
        netsnmp_config_error("%s takes name PATTERN... or kind KIND..., not \"%s\"", token, line);
        return;
    }
    while (length && !(fault = netsnmp_mirror_patterns_add(&excluded, by_kind, word, length))) {
        if (by_kind && !netsnmp_mirror_is_known_kind(word, length))
            netsnmp_config_warn("%s: \"%.*s\" is no kind that the agent knows, and may hide "
                                "nothing; \"ip -details link\" shows each link's kind", token,
                                (int) length, word);
        length = next_word(&word, length);
    }
    if (fault) {
        netsnmp_config_error("%s cannot take \"%.*s\": %s", token, (int) length, word, fault);
        excluded.count = before;
        return;
    }
    netsnmp_mirror_config.excludes_links = 1;
    warn_unless_active(token);
}

static void
reset_exclude(void)
{
    netsnmp_mirror_patterns_free(&excluded);
    netsnmp_mirror_config.excludes_links = 0;
}
#endif

#ifdef USING_NETLINK_MIRROR_LINKS_INTERFACES_STOCK_ROWS_MODULE
/* Stock's parser leaves no sign that the line was there. */
static void
parse_fadeout(const char *token, char *line)
{
    (void) token;
    *netsnmp_mirror_config.fadeout = (int) strtol(line, NULL, 10);
    netsnmp_mirror_config.fadeout_configured = 1;
}

static int
take_fadeout(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    if (netsnmp_mirror_config.fadeout)
        snmpd_register_config_handler("interface_fadeout", parse_fadeout, NULL, NULL);
    return 0;
}
#endif

#ifdef USING_NETLINK_MIRROR_LINKS_ALIASES_SAVED_ROWS_MODULE
static void
parse_saved_row(const char *token, char *line)
{
    (void) token;
    netsnmp_mirror_read_saved_row(netsnmp_mirror_instance(), line);
}

/* By now ifXTable has registered its token, and the persistent file is yet to be read. */
static int
take_saved_rows(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    if (netsnmp_mirror_instance() && netsnmp_mirror_take_saved_rows(netsnmp_mirror_instance()))
        register_config_handler(NULL, "ifXTable", parse_saved_row, NULL, NULL);
    return 0;
}
#endif

#ifdef USING_NETLINK_MIRROR_HOST_DISKS_HR_DISK_TABLES_MODULE
static void
parse_disks(const char *token, char *line)
{
    int             value = choice(token, line, "stock", "all");

    if (value >= 0)
        netsnmp_mirror_config.all_disks = value;
    if (value > 0)
        warn_unless_active(token);
}

static void
reset_disks(void)
{
    netsnmp_mirror_config.all_disks = 0;
}
#endif

#ifdef USING_NETLINK_MIRROR_LINKS_TRAPS_LINE_MODULE
static void
parse_traps(const char *token, char *line)
{
    char            word[32], *end;
    unsigned long   number;
    int             boolean;

    netsnmp_mirror_only_word(line, word, sizeof(word));
    number = strtoul(word, &end, 10);
    boolean = netsnmp_mirror_boolean_of(word);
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
    if (netsnmp_mirror_config.trap_rate)
        warn_unless_active(token);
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
    (void) major, (void) minor, (void) server, (void) client;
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
#ifdef USING_NETLINK_MIRROR_LINKS_DETAIL_IF_STACK_MODULE
    register_app_config_handler("netlinkDetail", parse_detail, reset_detail,
                                "stock|full|FEATURE...");
    netsnmp_mirror_offer(&netsnmp_mirror_if_stack_table, wants_stack);
    netsnmp_mirror_offer(&netsnmp_mirror_if_stack_last_change, wants_stack);
#ifdef USING_NETLINK_MIRROR_MIB_IP_CIDR_ROUTE_TABLE_MODULE
    netsnmp_mirror_offer(&netsnmp_mirror_ip_cidr_route_number, wants_route_number);
#endif
#endif
#ifdef USING_NETLINK_MIRROR_LINKS_EXCLUDE_PATTERNS_MODULE
    register_app_config_handler("netlinkExclude", parse_exclude, reset_exclude,
                                "name PATTERN...|kind KIND...");
    netsnmp_mirror_config.hides = hides;
#endif
#ifdef USING_NETLINK_MIRROR_LINKS_INTERFACES_STOCK_ROWS_MODULE
    /* Last, since ifTable registers the token at this point. */
    netsnmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_PRE_READ_CONFIG,
                              take_fadeout, NULL, NETSNMP_CALLBACK_LOWEST_PRIORITY);
#endif
#ifdef USING_NETLINK_MIRROR_LINKS_ALIASES_SAVED_ROWS_MODULE
    /* Last, since ifXTable is initialised at this point. */
    netsnmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_PRE_READ_CONFIG,
                              take_saved_rows, NULL, NETSNMP_CALLBACK_LOWEST_PRIORITY);
#endif
#ifdef USING_NETLINK_MIRROR_HOST_DISKS_HR_DISK_TABLES_MODULE
    register_app_config_handler("netlinkDisks", parse_disks, reset_disks, "stock|all");
#endif
#ifdef USING_NETLINK_MIRROR_LINKS_TRAPS_LINE_MODULE
    register_app_config_handler("netlinkLinkTraps", parse_traps, reset_traps, "no|yes|RATE");
#endif
    snmp_register_callback(SNMP_CALLBACK_LIBRARY,
                           SNMP_CALLBACK_POST_PREMIB_READ_CONFIG, fix_mode, NULL);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_POST_READ_CONFIG,
                           notice_change, NULL);
}
