#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/contexts/extension.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/stock/words.h"
#include "control.h"
#include "opener/creation.h"

static unsigned wanted, granted;        /* the maximum as read, and as the opener has it */
static netsnmp_mirror_control control;

static void
parse(const char *token, char *line)
{
    char            word[32];
    unsigned long   most;

    netsnmp_mirror_only_word(line, word, sizeof(word));
    most = netsnmp_mirror_count_in(word, NETSNMP_MIRROR_MAX_NAMESPACES);
    if (most || netsnmp_mirror_boolean_of(word) == 0)
        wanted = (unsigned) most;
    else
        netsnmp_config_error("%s takes no or a number of namespaces up to %d, not \"%s\"", token,
                             NETSNMP_MIRROR_MAX_NAMESPACES, line);
}

static void
claim(netsnmp_mirror_opener_rights *rights)
{
    rights->creations = granted = wanted;
    rights->change = netsnmp_mirror_change_namespace;
}

static void
plant(netsnmp_mirror_trees *trees)
{
    netsnmp_mirror_control_register(&control, trees,
                                    trees->directory->options.named && wanted && granted);
}

static void
setup(void)
{
    static netsnmp_mirror_context_extension extension = { .claim = claim, .plant = plant };

    netsnmp_mirror_extend_contexts(&extension);
}

static void
before_config(void)
{
    netsnmp_mirror_control_unregister(&control);
    wanted = 0;
}

static void
configure(int is_start)
{
    if (wanted && !netsnmp_mirror_wants_namespaces())
        snmp_log(LOG_WARNING, "netlink mirror: netlinkCreateNamespaces has no effect without "
                 "netlinkNamespaces\n");
    else if (wanted && wanted != granted && !is_start)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkCreateNamespaces %u takes effect at the "
                 "next restart\n", wanted);
}

const netsnmp_mirror_feature netsnmp_mirror_creation_feature = {
    .name = "mirror_contexts",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkCreateNamespaces", .usage = "no|MAXIMUM", .parse = parse },
        { 0 }
    },
    .setup = setup,
    .before_config = before_config,
    .configure = configure
};
