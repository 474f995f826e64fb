#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "mib.h"
#include "hooks.h"
#include "netlink-mirror/module.h"

static netsnmp_mirror_health health = { .get_state = netsnmp_mirror_get_state };

static void
setup(void)
{
    netsnmp_mirror_health_register(&health);
}

void
netsnmp_mirror_main_loop(int busy)
{
    netsnmp_mirror_health_time_loop(&health, busy);
}

const netsnmp_mirror_feature netsnmp_mirror_health_feature = {
    .name = "mirror_health",
    .setup = setup
};
