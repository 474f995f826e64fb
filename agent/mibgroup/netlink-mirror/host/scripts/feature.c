#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "hooks.h"
#include "requests.h"

static netsnmp_mirror_scripts scripts;  /* its parking has no loop until it is open */

netsnmp_mirror_results *
netsnmp_mirror_attempting(void)
{
    return scripts.results.attempt ? &scripts.results : NULL;
}

void
netsnmp_mirror_forget_last_command(void)
{
    netsnmp_mirror_clear_last_command(&scripts.results);
}

static void
serve(int is_start)
{
    (void) is_start;
    if (!scripts.parking.loop && netsnmp_mirror_host_loop())
        netsnmp_mirror_scripts_open(&scripts, netsnmp_mirror_host_loop());
    if (scripts.parking.loop)
        netsnmp_mirror_scripts_front(&scripts);
}

static void
before_reload(void)
{
    if (!scripts.parking.loop)
        return;
    netsnmp_mirror_parking_clear(&scripts.parking);
    netsnmp_mirror_runner_reset(&scripts.results.runner);
}

static void
stop(void)
{
    before_reload();
    if (scripts.parking.loop)
        netsnmp_mirror_runner_stop(&scripts.results.runner);
}

const netsnmp_mirror_feature netsnmp_mirror_scripts_feature = {
    .serve = serve,
    .before_reload = before_reload,
    .stop = stop
};
