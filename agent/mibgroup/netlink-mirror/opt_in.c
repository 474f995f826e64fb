#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "module.h"
#include "opt_in.h"

void
netsnmp_mirror_parse_opt_in(const char *token, const char *line, int *wanted)
{
    static const char *const words[] = { "no", "yes", "false", "true", "0", "1" };
    char            word[32];
    const char     *rest = copy_nword_const(line, word, sizeof(word));
    size_t          i;

    for (i = 0; i < sizeof(words) / sizeof(*words) && (!rest || !*rest || *rest == '#'); i++) {
        if (strcasecmp(word, words[i]) != 0)
            continue;
        *wanted = i % 2 == 1;
        if (*wanted && !netsnmp_mirror_active())
            netsnmp_config_warn("%s has no effect without the mirror", token);
        return;
    }
    netsnmp_config_error("%s takes yes or no, not \"%s\"", token, line);
}
