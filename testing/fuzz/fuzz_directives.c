/* Every directive of ours, given the input as the rest of its line in snmpd.conf. */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

/* NOLINTNEXTLINE(bugprone-suspicious-include): its parsers are static. */
#include "netlink-mirror/directives.c"
#include "netlink-mirror/host/disks/hr_disk_tables.h"
#include "netlink-mirror/links/aliases/saved_line.h"
#include "netlink-mirror/links/exclude/patterns.h"
#include "netlink-mirror/links/traps/line.h"

#include "fuzz.h"

/* Stock's tokens are left out, since their lines name files and peers. */
static void
parse_as_every_directive(const char *line)
{
    const netsnmp_mirror_feature **feature;
    const netsnmp_mirror_directive *directive;

    NETSNMP_MIRROR_TELL_FEATURES(before_config, ());
    for (feature = netsnmp_mirror_features; *feature; feature++)
        for (directive = (*feature)->directives; directive && directive->token; directive++)
            if (directive->usage) {
                char           *copy = strdup(line);

                assert(copy);
                directive->parse(directive->token, copy);
                free(copy);
            }
}

static void
check_exclude(const char *line)
{
    const netsnmp_mirror_link link = { .name = "veth0", .kind = "veth" };
    netsnmp_mirror_patterns patterns = { 0 };

    if (line[0] && !netsnmp_mirror_patterns_add(&patterns, 0, line, strlen(line)))
        assert(!netsnmp_mirror_patterns_match(&patterns, &link) || strpbrk(line, "vV*?["));
    netsnmp_mirror_patterns_free(&patterns);
    assert(!netsnmp_mirror_patterns_match(&patterns, &link));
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
    parse_as_every_directive(line);
    assert(!settings->detail || strpbrk(line, "fFsS") || strcasestr(line, "memory"));
    assert(!NETSNMP_MIRROR_SHOWS(settings, ALL_TABLES) ||
           (NETSNMP_MIRROR_SHOWS(settings, ROUTES) && strcasestr(line, "allTables")));
    check_exclude(line);
    check_saved_line(line);
    assert(!settings->excludes_links || strcasestr(line, "name") || strcasestr(line, "kind"));
    assert(!netsnmp_mirror_all_disks || strpbrk(line, "aA"));
    assert(!netsnmp_mirror_trap_rate || strpbrk(line, "yYtT123456789"));
    assert(netsnmp_mirror_trap_rate <= 1000000);
    free(line);
    return 0;
}
