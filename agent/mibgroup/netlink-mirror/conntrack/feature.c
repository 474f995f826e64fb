#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "scalars.h"
#include "feature.h"
#include "netlink-mirror/module.h"

static int      serve_conntrack;

static void
parse_conntrack(const char *token, char *line)
{
    netsnmp_mirror_parse_opt_in(token, line, &serve_conntrack);
}

static void
reset_conntrack(void)
{
    serve_conntrack = 0;
}

static int
wants_conntrack(void)
{
    return serve_conntrack;
}

void
init_mirror_conntrack(void)
{
    register_app_config_handler("netlinkConntrack", parse_conntrack, reset_conntrack, "yes|no");
    netsnmp_mirror_offer(&netsnmp_mirror_conntrack_scalars, wants_conntrack);
}
