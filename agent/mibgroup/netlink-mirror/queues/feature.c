#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "table.h"
#include "feature.h"
#include "netlink-mirror/module.h"

static int      serve_queues;

static void
parse_queues(const char *token, char *line)
{
    netsnmp_mirror_parse_opt_in(token, line, &serve_queues);
}

static void
reset_queues(void)
{
    serve_queues = 0;
}

static int
wants_queues(void)
{
    return serve_queues;
}

void
init_mirror_queues(void)
{
    register_app_config_handler("netlinkQueues", parse_queues, reset_queues, "yes|no");
    netsnmp_mirror_offer(&netsnmp_mirror_queue_table, wants_queues);
}
