#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "tables.h"
#include "feature.h"
#include "netlink-mirror/module.h"

static int      enabled;

static void
parse_bridges(const char *token, char *line)
{
    netsnmp_mirror_parse_opt_in(token, line, &enabled);
}

static void
reset_bridges(void)
{
    enabled = 0;
}

#ifdef USING_NETLINK_MIRROR_BRIDGES_BRIDGE_TABLES_MODULE
static int
is_enabled(void)
{
    return enabled;
}

static int
after_config(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    if (!enabled && netsnmp_mirror_instance())
        netsnmp_mirror_forget_fdb(netsnmp_mirror_instance());
    return 0;
}

static void
offer(const netsnmp_mirror_table *table)
{
    for (; table->name; table++)
        netsnmp_mirror_offer(table, is_enabled);
}
#endif

void
init_mirror_bridges(void)
{
    register_app_config_handler("netlinkBridges", parse_bridges, reset_bridges, "yes|no");
#ifdef USING_NETLINK_MIRROR_BRIDGES_BRIDGE_TABLES_MODULE
    offer(netsnmp_mirror_bridge_tables);
    offer(netsnmp_mirror_fdb_tables);
    offer(netsnmp_mirror_vlan_tables);
    offer(netsnmp_mirror_lag_tables);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_POST_READ_CONFIG,
                           after_config, NULL);
#endif
}
