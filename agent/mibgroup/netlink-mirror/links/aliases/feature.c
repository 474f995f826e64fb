#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "hooks.h"
#include "saved_rows.h"

static int
mirror_saves(void)
{
    const netsnmp_mirror_netns *netns = netsnmp_mirror_instance();
    const netsnmp_mirror_stock_rows *rows = netns ? netsnmp_mirror_stock_rows_of(netns) : NULL;

    return rows && rows->saved;
}

static int
reads_lines(void)
{
    return mirror_saves() || netsnmp_mirror_keeps_saved_links();
}

static void
parse_line(const char *token, char *line)
{
    (void) token;
    if (mirror_saves())
        netsnmp_mirror_read_saved_row(netsnmp_mirror_instance(), line);
    else
        netsnmp_mirror_read_saved_link(line);
}

static void
before_config(void)
{
    if (netsnmp_mirror_instance())
        netsnmp_mirror_take_saved_rows(netsnmp_mirror_instance());
}

static void
configure(int is_start)
{
    (void) is_start;
    if (netsnmp_mirror_keeps_saved_links())
        netsnmp_mirror_restore_saved_links();
}

const netsnmp_mirror_feature netsnmp_mirror_aliases_feature = {
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "ifXTable", .parse = parse_line, .is_ours = reads_lines },
        { 0 }
    },
    .before_config = before_config,
    .configure = configure,
    .stop = netsnmp_mirror_free_saved_links
};
