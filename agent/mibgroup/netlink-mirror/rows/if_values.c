#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include <unistd.h>
#include <net/if_arp.h>

#include "if-mib/ifTable/ifTable.h"

#include "../stock_hooks.h"
#include "../store/objects.h"
#include "../store/sampler.h"
#include "../timer.h"
#include "if_values.h"

/* A query that takes longer is waiting for the kernel's RTNL lock. */
#define NETLINK_PATIENCE NETSNMP_MIRROR_MS(8)
#define PROC_PATIENCE NETSNMP_MIRROR_MS(1000)
#define CONTENTION_MEMORY NETSNMP_MIRROR_MS(10 * 1000)
#define SPEED_PATIENCE NETSNMP_MIRROR_MS(100)
/* With no earlier speed to give: just short of most managers' time-out. */
#define FIRST_SPEED_PATIENCE NETSNMP_MIRROR_MS(800)

static const netsnmp_cache *if_cache;
static netsnmp_mirror_sampler *netlink_counters, *proc_counters, *link_modes;
static uint64_t contended_until;

/* So that every link has a speed to fall back on while the kernel is busy. */
static void
prefetch_speeds(void)
{
    netsnmp_mirror_sample_all(link_modes, 0);
}

/* Contention lasts for as long as links keep changing. */
static void
link_changed(const void *before, void *after)
{
    uint64_t        now = netsnmp_mirror_now();

    (void) before, (void) after;
    if (now < contended_until)
        contended_until = now + CONTENTION_MEMORY;
}

void
netsnmp_mirror_if_values_setup(const netsnmp_cache *cache)
{
    static netsnmp_mirror_timer prefetch = { prefetch_speeds, 0, NULL };

    if_cache = cache;
    netlink_counters = netsnmp_mirror_sampler_new(&netsnmp_mirror_netlink_counters);
    proc_counters = netsnmp_mirror_sampler_new(&netsnmp_mirror_proc_counters);
    link_modes = netsnmp_mirror_sampler_new(&netsnmp_mirror_link_modes);
    netsnmp_mirror_watch(NETSNMP_MIRROR_LINKS, link_changed);
    netsnmp_mirror_timer_set(&prefetch, 0);
}

uint64_t
netsnmp_mirror_if_max_age(void)
{
    int             seconds = if_cache ? if_cache->timeout : IFTABLE_CACHE_TIMEOUT;

    return seconds > 0 ? NETSNMP_MIRROR_MS(1000) * seconds : 0;
}

void
netsnmp_mirror_if_outdate_counters(netsnmp_mirror_if_row *row)
{
    row->counters_at = netsnmp_mirror_now();
    row->has_counters = 0;
}

/* Returns whether the counter went backwards. */
static int
set_wide(struct counter64 *counter, uint64_t value)
{
    uint64_t        old = (uint64_t) counter->high << 32 | counter->low;

    counter->high = (uint32_t) (value >> 32);
    counter->low = (uint32_t) value;
    return value < old;
}

void
netsnmp_mirror_if_set_counters(netsnmp_mirror_if_row *row,
                               const netsnmp_mirror_counters *counters)
{
    netsnmp_interface_stats *stats = &row->stock->data.ifentry->stats;
    int             reset = set_wide(&stats->ibytes, counters->in_octets);

    reset |= set_wide(&stats->iall, counters->in_packets);
    reset |= set_wide(&stats->obytes, counters->out_octets);
    reset |= set_wide(&stats->oucast, counters->out_packets);
    set_wide(&stats->imcast, counters->in_multicasts);
    set_wide(&stats->iucast, counters->in_packets - counters->in_multicasts);
    stats->inucast = (unsigned) counters->in_multicasts;
    stats->ierrors = counters->in_errors;
    stats->idiscards = counters->in_discards;
    stats->oerrors = counters->out_errors;
    stats->odiscards = counters->out_discards;
    stats->collisions = counters->collisions;
    /* By the driver, or by a re-creation whose events were lost. */
#ifdef USING_IF_MIB_IFXTABLE_IFXTABLE_MODULE
    if (reset)
        row->stock->data.ifCounterDiscontinuityTime =
            netsnmp_mirror_stamp(NETSNMP_MIRROR_LINKS);
#else
    (void) reset;
#endif
}

/*
 * Netlink is the cheaper source, but waits whenever links are being
 * reconfigured.  For a while after it has, /proc/net/dev is read ahead.
 */
void
netsnmp_mirror_if_fetch_counters(netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_demand demand = { 0 };
    const netsnmp_mirror_counters *counters = NULL;
    uint64_t        now = netsnmp_mirror_now(), taken = 0;

    demand.max_age = netsnmp_mirror_if_max_age();
    /* Past half their age the sampler must hear of them, to fetch ahead. */
    if (!row->link ||
        (row->has_counters && now - row->counters_at < demand.max_age / 2))
        return;
    demand.not_before = row->counters_at;
    if (now < contended_until) {
        demand.eager = 1;
        counters = netsnmp_mirror_sample(proc_counters, row->link, &demand, &taken);
        demand.eager = 0;
    }
    if (!counters) {
        demand.patience = NETLINK_PATIENCE;
        counters =
            netsnmp_mirror_sample(netlink_counters, row->link, &demand, &taken);
    }
    if (!counters && netsnmp_mirror_sampler_stalled(netlink_counters)) {
        contended_until = now + CONTENTION_MEMORY;
        demand.patience = PROC_PATIENCE;
        counters = netsnmp_mirror_sample(proc_counters, row->link, &demand, &taken);
    }
    if (counters && taken > row->counters_at) {
        row->counters_at = taken;
        row->has_counters = 1;
        netsnmp_mirror_if_set_counters(row, counters);
    }
}

/* Stock's last resort, for NICs older than ethtool. */
static uint64_t
mii_speed(const char *name)
{
    int             fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    uint64_t        speed = 0;

    if (fd >= 0) {
        speed = netsnmp_linux_interface_get_if_speed_mii(fd, name, 0);
        close(fd);
    }
    return speed;
}

static void
set_speed(netsnmp_mirror_if_row *row, const netsnmp_mirror_link_mode *mode)
{
    netsnmp_interface_entry *entry = row->stock->data.ifentry;
    int             ethernet = row->link->hardware_type == ARPHRD_ETHER;
    uint64_t        speed;

    if (!mode || (!ethernet && !mode->megabits))
        return;
    speed = (uint64_t) mode->megabits * 1000000;
    if (!mode->supported && !row->link->kind[0])
        speed = mii_speed(row->link->name);
    entry->speed = (u_int) SNMP_MIN(speed, 0xffffffff);
    entry->speed_high = (u_int) (speed / 1000000);
}

void
netsnmp_mirror_if_recall_speed(netsnmp_mirror_if_row *row)
{
    if (row->link && row->asks_speed)
        set_speed(row, netsnmp_mirror_last_sample(link_modes, row->link, NULL));
}

void
netsnmp_mirror_if_fetch_speed(netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_demand demand = { 0 };
    const netsnmp_mirror_link_mode *mode;

    if (!row->link || !row->asks_speed)
        return;
    demand.max_age = netsnmp_mirror_if_max_age();
    demand.not_before = row->changed_at;
    demand.patience = SPEED_PATIENCE;
    mode = netsnmp_mirror_sample(link_modes, row->link, &demand, NULL);
    if (!mode)
        mode = netsnmp_mirror_last_sample(link_modes, row->link, NULL);
    if (!mode) {
        demand.patience = FIRST_SPEED_PATIENCE;
        mode = netsnmp_mirror_sample(link_modes, row->link, &demand, NULL);
    }
    set_speed(row, mode);
}
