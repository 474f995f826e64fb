#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "netlink-mirror/stock/words.h"
#include "line.h"

/* Common receivers lose traps above about 1,400 a second. */
#define DEFAULT_TRAP_RATE 1000
#define MAX_TRAP_RATE 1000000

unsigned long   netsnmp_mirror_trap_rate;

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
        netsnmp_mirror_trap_rate = number;
    } else if (boolean >= 0) {
        netsnmp_mirror_trap_rate = boolean ? DEFAULT_TRAP_RATE : 0;
    } else {
        netsnmp_config_error("%s takes no, yes or a number of traps a second "
                             "up to %d, not \"%s\"", token, MAX_TRAP_RATE, line);
        return;
    }
    if (netsnmp_mirror_trap_rate)
        netsnmp_mirror_warn_unless_active(token);
}

static void
reset_traps(void)
{
    netsnmp_mirror_trap_rate = 0;
}

static void
configure(int is_start)
{
    (void) is_start;
    netsnmp_mirror_config.queue_link_trap =
        netsnmp_mirror_trap_rate ? netsnmp_mirror_queue_link_trap : NULL;
}

const netsnmp_mirror_feature netsnmp_mirror_traps_feature = {
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkLinkTraps", .usage = "no|yes|RATE", .parse = parse_traps },
        { 0 }
    },
    .before_config = reset_traps,
    .configure = configure
};
