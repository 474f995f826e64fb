/* Every directive of ours, given the input as the rest of its line in snmpd.conf. */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"

/* Made static, the registration drops out, and with it the need for the whole mirror. */
#define netsnmp_mirror_register_directives unused_registration
static void     unused_registration(void) __attribute__((unused));

/* NOLINTBEGIN(bugprone-suspicious-include): the parsers are static, or hidden. */
#include "netlink-mirror/directives.c"
#include "netlink-mirror/links/exclude/patterns.c"
#include "netlink-mirror/links/aliases/saved_line.c"
/* NOLINTEND(bugprone-suspicious-include) */

#include "fuzz.h"

/* Stands in for module.c. */
const char *
netsnmp_mirror_fallback_reason(void)
{
    return NULL;
}

/* Stands in for stock's filters. */
int
netsnmp_mirror_stock_hides(const netsnmp_mirror_link *link)
{
    (void) link;
    return 0;
}

static void
check_exclude(char *line)
{
    const netsnmp_mirror_link link = { .name = "veth0", .kind = "veth" };

    parse_exclude("netlinkExclude", line);
    assert(netsnmp_mirror_config.excludes_links == (excluded.count > 0));
    assert(!hides(&link) || (netsnmp_mirror_config.excludes_links && strpbrk(line, "vV*?[")));
    reset_exclude();
    assert(!hides(&link));
}

/* What is read as a link's line is written so that it reads the same. */
static void
check_saved_line(const char *line)
{
    netsnmp_mirror_saved_link first = { .absent_since = 0 }, second = first;
    char            written[NETSNMP_MIRROR_SAVED_LINE_SIZE];
    uint32_t        if_index;

    if (netsnmp_mirror_parse_saved_line(line, &if_index, &first) || !first.identity.name[0])
        return;
    netsnmp_mirror_format_saved_line(written, if_index / 2, &first);
    assert(!strchr(written, '\n'));
    assert(!netsnmp_mirror_parse_saved_line(strchr(written, '.'), &if_index, &second));
    assert(!memcmp(&first.identity, &second.identity,
                   offsetof(netsnmp_mirror_identity, own_address)));
    assert(!memcmp(&first.values, &second.values, sizeof(first.values)));
    assert(first.absent_since == second.absent_since);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static netsnmp_log_handler *silence;
    const netsnmp_mirror_settings *settings = &netsnmp_mirror_config;
    char           *line = strndup((const char *) data, size);
    char            word[8];

    if (!silence)
        silence = netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_DEBUG);
    assert(line);
    netsnmp_mirror_only_word(line, word, sizeof(word));
    assert(strlen(word) < sizeof(word));
    if (netsnmp_mirror_boolean_of(word) >= 0)
        assert(word[0] != '\0');

    reset_mirror();
    parse_mirror("netlinkMirror", line);
    assert(enabled_as_read || strpbrk(line, "nNfF0"));
    reset_routes();
    parse_routes("netlinkRoutes", line);
    assert(!settings->routes_always || strpbrk(line, "wW"));
    reset_detail();
    parse_detail("netlinkDetail", line);
    assert(!settings->detail || strpbrk(line, "fFsS"));
    assert(!NETSNMP_MIRROR_SHOWS(settings, ALL_TABLES) ||
           (NETSNMP_MIRROR_SHOWS(settings, ROUTES) && strcasestr(line, "allTables")));
    check_exclude(line);
    check_saved_line(line);
    reset_disks();
    parse_disks("netlinkDisks", line);
    assert(!settings->all_disks || strpbrk(line, "aA"));
    reset_traps();
    parse_traps("netlinkLinkTraps", line);
    assert(!settings->trap_rate || strpbrk(line, "yYtT123456789"));
    assert(settings->trap_rate <= MAX_TRAP_RATE);
    free(line);
    return 0;
}
