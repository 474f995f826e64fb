#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "module.h"
#include "opt_in.h"
#include "stock/words.h"

void
netsnmp_mirror_parse_opt_in(const char *token, const char *line, int *wanted)
{
    if (netsnmp_mirror_parse_switch(token, line, wanted) > 0 && !netsnmp_mirror_active())
        netsnmp_config_warn("%s has no effect without the mirror", token);
}
