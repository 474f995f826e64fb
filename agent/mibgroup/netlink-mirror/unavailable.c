/* Stands in for module.c in a build without libmnl. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "base/host_root.h"
#include "module.h"

char            netsnmp_mirror_host_root[NETSNMP_MIRROR_HOST_ROOT_SIZE];

const char     *
netsnmp_mirror_fallback_reason(void)
{
    return "snmpd was built without libmnl";
}

void
netsnmp_mirror_get_state(netsnmp_mirror_state *state)
{
    state->fallback_reason = netsnmp_mirror_fallback_reason();
}

static int
explain(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    netsnmp_mirror_log_fallback(netsnmp_mirror_fallback_reason());
    return 0;
}

void
netsnmp_mirror_setup(void)
{
    netsnmp_mirror_register_directives();
    netsnmp_mirror_setup_features();
    snmp_register_callback(SNMP_CALLBACK_LIBRARY,
                           SNMP_CALLBACK_POST_PREMIB_READ_CONFIG, explain, NULL);
}
