#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "hooks.h"
#include "stock_rows.h"

/* NULL unless the mirror has taken ifTable over. */
static netsnmp_mirror_stock_rows *rows;

/* Stock's parser leaves no sign that the line was there. */
static void
parse_fadeout(const char *token, char *line)
{
    (void) token;
    *netsnmp_mirror_config.fadeout = (int) strtol(line, NULL, 10);
    netsnmp_mirror_config.fadeout_configured = 1;
}

static int
has_if_table(void)
{
    return netsnmp_mirror_config.fadeout != NULL;
}

static int
begin_saving(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    rows->saving = 1;
    return 0;
}

static int
end_saving(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    rows->saving = 0;
    netsnmp_mirror_sweep_stock_rows(rows);
    return 0;
}

netsnmp_container *
netsnmp_mirror_serve_interfaces(netsnmp_cache *cache, int *fadeout, const int *replace_old)
{
    netsnmp_container *container;

    netsnmp_mirror_config.fadeout = fadeout;
    netsnmp_mirror_config.replace_old = replace_old;
    container = netsnmp_mirror_active() ?
        netsnmp_mirror_take_interfaces(netsnmp_mirror_instance(), cache) : NULL;
    if (!container)
        return NULL;
    rows = container->container_data;
    netsnmp_mirror_serve(&netsnmp_mirror_if_table, &netsnmp_mirror_stock_interfaces);
    netsnmp_mirror_serve(&netsnmp_mirror_if_x_table, &netsnmp_mirror_stock_interfaces);
    netsnmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_STORE_DATA, begin_saving,
                              NULL, NETSNMP_CALLBACK_HIGHEST_PRIORITY);
    netsnmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_STORE_DATA, end_saving,
                              NULL, NETSNMP_CALLBACK_LOWEST_PRIORITY);
    return container;
}

/* The persistent file is about to be read again. */
static void
before_reload(void)
{
    if (rows)
        rows->restoring = 1;
}

const netsnmp_mirror_feature netsnmp_mirror_interfaces_feature = {
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "interface_fadeout", .parse = parse_fadeout, .is_ours = has_if_table },
        { 0 }
    },
    .before_reload = before_reload
};
