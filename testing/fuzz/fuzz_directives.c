/* Every directive of ours, given the input as the rest of its line in snmpd.conf. */

/* NOLINTNEXTLINE(bugprone-suspicious-include): its parsers are static. */
#include "netlink-mirror/directives.c"

#include "fuzz.h"

/* Stands in for module.c. */
const char *
netsnmp_mirror_fallback_reason(void)
{
    return NULL;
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
    only_word(line, word, sizeof(word));
    assert(strlen(word) < sizeof(word));
    if (boolean_of(word) >= 0)
        assert(word[0] != '\0');

    reset_mirror();
    parse_mirror("netlinkMirror", line);
    assert(enabled_as_read || strpbrk(line, "nNfF0"));
    reset_routes();
    parse_routes("netlinkRoutes", line);
    assert(!settings->routes_always || strpbrk(line, "wW"));
    reset_detail();
    parse_detail("netlinkDetail", line);
    assert(!settings->full_detail || strpbrk(line, "uU"));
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
