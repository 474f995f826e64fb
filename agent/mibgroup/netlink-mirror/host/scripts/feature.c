#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "hooks.h"
#include "requests.h"

static netsnmp_mirror_scripts scripts;  /* its parking is NULL until it is open */

netsnmp_mirror_scripts *
netsnmp_mirror_attempting(void)
{
    return scripts.attempt ? &scripts : NULL;
}

void
netsnmp_mirror_forget_last_command(void)
{
    netsnmp_mirror_scripts_clear_cache(&scripts);
}

static void
serve(int is_start)
{
    (void) is_start;
    if (!scripts.parking && netsnmp_mirror_host_parking())
        netsnmp_mirror_scripts_open(&scripts, netsnmp_mirror_host_parking());
    if (scripts.parking)
        netsnmp_mirror_scripts_front(&scripts);
}

static void
before_reload(void)
{
    if (scripts.parking)
        netsnmp_mirror_scripts_close(&scripts, 1);
}

static void
stop(void)
{
    if (scripts.parking)
        netsnmp_mirror_scripts_close(&scripts, 0);
}

static int
admits(const netsnmp_agent_session *asp)
{
    return scripts.parking && netsnmp_mirror_scripts_admit(&scripts, asp);
}

const netsnmp_mirror_feature netsnmp_mirror_scripts_feature = {
    .serve = serve,
    .before_reload = before_reload,
    .stop = stop,
    .admits = admits
};
