/* The list of features, and their directives. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/agent/mib_modules.h>

#include <ctype.h>

#include "module.h"
#include "stock/words.h"

#define FEATURE(folder) &netsnmp_mirror_##folder##_feature,
const netsnmp_mirror_feature *netsnmp_mirror_features[] = { NETSNMP_MIRROR_BUILT_FEATURES NULL };

#define EACH_DIRECTIVE(feature, directive) \
    for ((feature) = netsnmp_mirror_features; *(feature); (feature)++) \
        for ((directive) = (*(feature))->directives; (directive) && (directive)->token; \
             (directive)++)

static const netsnmp_mirror_directive *
directive_named(const char *token)
{
    const netsnmp_mirror_feature **feature;
    const netsnmp_mirror_directive *directive;

    EACH_DIRECTIVE(feature, directive)
        if (strcasecmp(directive->token, token) == 0)
            return directive;
    return NULL;
}

static void
parse_opt_in(const char *token, char *line)
{
    if (netsnmp_mirror_parse_switch(token, line, directive_named(token)->opted_in) > 0)
        netsnmp_mirror_warn_unless_active(token);
}

static int
take_line(const char *token, char *line)
{
    const netsnmp_mirror_directive *directive = directive_named(token);
    char           *end = strchr(line, '\0');

    if (!directive || !directive->is_ours || !directive->is_ours())
        return 0;
    while (end > line && isspace((unsigned char) end[-1]))
        *--end = '\0';
    directive->parse(token, line);
    return 1;
}

static int
before_config(int major, int minor, void *server, void *client)
{
    const netsnmp_mirror_feature **feature;
    const netsnmp_mirror_directive *directive;

    (void) major, (void) minor, (void) server, (void) client;
    EACH_DIRECTIVE(feature, directive)
        if (directive->opted_in)
            *directive->opted_in = 0;
    NETSNMP_MIRROR_TELL_FEATURES(before_config, ());
    return 0;
}

void
netsnmp_mirror_setup_features(void)
{
    const netsnmp_mirror_feature **feature, **kept = netsnmp_mirror_features;
    const netsnmp_mirror_directive *directive;

    for (feature = netsnmp_mirror_features; *feature; feature++)
        if (!(*feature)->name || should_init((*feature)->name))
            *kept++ = *feature;
    *kept = NULL;
    EACH_DIRECTIVE(feature, directive)
        if (directive->opted_in)
            register_app_config_handler(directive->token, parse_opt_in, NULL, "yes|no");
        else if (directive->usage)
            register_app_config_handler(directive->token, directive->parse, NULL, directive->usage);
    netsnmp_config_take_line = take_line;
    /* Last, since some of stock's tables are initialised at this point. */
    netsnmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_PRE_READ_CONFIG,
                              before_config, NULL, NETSNMP_CALLBACK_LOWEST_PRIORITY);
    NETSNMP_MIRROR_TELL_FEATURES(setup, ());
}
