/* Stands in for mirror.c in a build without libmnl. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "mirror.h"
#include "settings.h"
#include "store/pump.h"

const char     *
netsnmp_mirror_fallback_reason(void)
{
    return "snmpd was built without libmnl";
}

void
netsnmp_mirror_get_status(int store, netsnmp_mirror_status *status)
{
    (void) store;
    memset(status, 0, sizeof(*status));
}

int
netsnmp_mirror_need(unsigned stores)
{
    return !stores;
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
    netsnmp_mirror_register_settings();
    snmp_register_callback(SNMP_CALLBACK_LIBRARY,
                           SNMP_CALLBACK_POST_PREMIB_READ_CONFIG, explain, NULL);
}
