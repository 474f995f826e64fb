#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "netlink-mirror/stock/words.h"
#include "indexes.h"
#include "tables.h"

#define TOKEN "netlinkStableIndexes"

static netsnmp_mirror_indexes indexes;
static int      as_read, at_start;

static int
is_on(void)
{
    return netsnmp_mirror_instance() && netsnmp_mirror_instance()->stable;
}

static void
parse(const char *token, char *line)
{
    netsnmp_mirror_parse_switch(token, line, &as_read);
}

static void
reset(void)
{
    as_read = 0;
}

/* In the early pass, since the links load before the late one. */
static void
setup(void)
{
    register_app_prenetsnmp_mib_handler(TOKEN, parse, reset, "yes|no");
}

static int
open_indexes(netsnmp_mirror_netns *netns)
{
    return as_read ? netsnmp_mirror_indexes_open(&indexes, netns) : 0;
}

static void
configure(int is_start)
{
    if (!is_start) {
        if (as_read != at_start)
            snmp_log(LOG_WARNING, "netlink mirror: " TOKEN " %s takes effect at the next "
                     "restart\n", as_read ? "yes" : "no");
        return;
    }
    at_start = as_read;
    if (at_start && !netsnmp_mirror_active())
        snmp_log(LOG_WARNING, "netlink mirror: " TOKEN " has no effect without the mirror\n");
    /* SIGHUP may not repeat the early pass, so listen in the late one. */
    unregister_app_config_handler(TOKEN);
    register_app_config_handler(TOKEN, parse, reset, "yes|no");
}

static void
serve(int is_start)
{
    if (is_start && is_on())
        netsnmp_mirror_ledger_saver_start(&indexes.saver);
}

static void
stop(void)
{
    if (is_on())
        netsnmp_mirror_ledger_saver_stop(&indexes.saver);
}

const netsnmp_mirror_feature netsnmp_mirror_stable_indexes_feature = {
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = netsnmp_mirror_index_tables, .is_array = 1, .is_wanted = is_on },
        { 0 }
    },
    .setup = setup,
    .open = open_indexes,
    .configure = configure,
    .serve = serve,
    .stop = stop
};
