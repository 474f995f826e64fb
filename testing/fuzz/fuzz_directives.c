/* What every directive of ours reads its line of snmpd.conf with. */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include "netlink-mirror/mirror.h"
#include "netlink-mirror/settings.h"

#include "fuzz.h"

/* Stands in for the agent. */
const char *
netsnmp_mirror_fallback_reason(void)
{
    return NULL;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static netsnmp_log_handler *silence;
    char           *line = strndup((const char *) data, size);
    char            word[8];

    if (!silence)
        silence = netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_DEBUG);
    assert(line);
    netsnmp_mirror_only_word(line, word, sizeof(word));
    assert(strlen(word) < sizeof(word));
    if (netsnmp_mirror_boolean(word) >= 0)
        assert(word[0] != '\0');
    if (netsnmp_mirror_choice("fuzz", line, "demand", "always") == 1)
        assert(strpbrk(line, "wW"));
    free(line);
    return 0;
}
