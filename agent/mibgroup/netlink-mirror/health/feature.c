#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "mib.h"
#include "hooks.h"
#include "netlink-mirror/module.h"

static netsnmp_mirror_health health = { .get_state = netsnmp_mirror_get_state };

static void
note_wait(u_long ms, u_long queued_ms)
{
    uint64_t        now = netsnmp_mirror_now();

    netsnmp_mirror_note_peak(&health.waits, now, NETSNMP_MIRROR_MS(ms));
    netsnmp_mirror_note_peak(&health.stalls, now, NETSNMP_MIRROR_MS(queued_ms));
}

static void
setup(void)
{
    netsnmp_observe_waits(note_wait);
    netsnmp_mirror_health_register(&health);
}

void
netsnmp_mirror_main_loop(int busy)
{
    static uint64_t busy_since;
    uint64_t        now = netsnmp_mirror_now();

    if (!busy && busy_since)
        netsnmp_mirror_note_peak(&health.stalls, now, now - busy_since);
    busy_since = busy ? now : 0;
}

const netsnmp_mirror_feature netsnmp_mirror_health_feature = {
    .name = "mirror_health",
    .setup = setup
};
