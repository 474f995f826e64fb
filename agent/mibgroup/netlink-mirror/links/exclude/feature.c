#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "netlink-mirror/stock/links.h"
#include "netlink-mirror/stock/words.h"
#include "patterns.h"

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
    size_t          length = netsnmp_mirror_next_word(&word, 0), before = excluded.count;
    int             by_kind = netsnmp_mirror_is_word(word, length, "kind");

    if ((!by_kind && !netsnmp_mirror_is_word(word, length, "name")) ||
        !(length = netsnmp_mirror_next_word(&word, length))) {
        netsnmp_config_error("%s takes name PATTERN... or kind KIND..., not \"%s\"", token, line);
        return;
    }
    while (length && !(fault = netsnmp_mirror_patterns_add(&excluded, by_kind, word, length))) {
        if (by_kind && !netsnmp_mirror_is_known_kind(word, length))
            netsnmp_config_warn("%s: \"%.*s\" is no kind that the agent knows, and may hide "
                                "nothing; \"ip -details link\" shows each link's kind", token,
                                (int) length, word);
        length = netsnmp_mirror_next_word(&word, length);
    }
    if (fault) {
        netsnmp_config_error("%s cannot take \"%.*s\": %s", token, (int) length, word, fault);
        excluded.count = before;
        return;
    }
    netsnmp_mirror_config.excludes_links = 1;
    netsnmp_mirror_warn_unless_active(token);
}

static void
reset_exclude(void)
{
    netsnmp_mirror_patterns_free(&excluded);
    netsnmp_mirror_config.excludes_links = 0;
}

static void
setup(void)
{
    netsnmp_mirror_config.hides = hides;
}

const netsnmp_mirror_feature netsnmp_mirror_exclude_feature = {
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkExclude", .usage = "name PATTERN...|kind KIND...",
          .parse = parse_exclude },
        { 0 }
    },
    .setup = setup,
    .before_config = reset_exclude
};
