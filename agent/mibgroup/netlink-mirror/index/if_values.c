/* The values of an ifTable row that change with no event. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if_arp.h>

#include "../netns/sampler.h"
#include "if_rows.h"

/* A query that takes longer is waiting for the kernel's RTNL lock. */
#define NETLINK_WAIT NETSNMP_MIRROR_MS(8)
#define CONTENTION_MEMORY NETSNMP_MIRROR_SECONDS(10)
/* As often as stock reloads, for as long as polls may be apart. */
#define WRAP_CHECK_PERIOD NETSNMP_MIRROR_SECONDS(3)
#define WRAP_CHECK_TIME NETSNMP_MIRROR_SECONDS(3600)
#define LEAST_AGE_MS 1000

/* Returns whether the counter went backwards. */
static int
advance(uint64_t *counter, uint64_t value, int narrow)
{
    uint64_t        old = *counter;

    if (narrow && value < old && value <= UINT32_MAX)
        value = old + (uint32_t) (value - old);
    *counter = value;
    return value < old;
}

static void
set_counters(const netsnmp_mirror_netns *netns, netsnmp_mirror_if_row *row,
             const netsnmp_mirror_counters *read)
{
    netsnmp_mirror_counters *held = &row->counters;
    int             narrow = netns->settings->narrow_counters;
    int             reset = advance(&held->in_octets, read->in_octets, narrow);

    reset |= advance(&held->in_packets, read->in_packets, narrow);
    reset |= advance(&held->out_octets, read->out_octets, narrow);
    reset |= advance(&held->out_packets, read->out_packets, narrow);
    advance(&held->in_multicasts, read->in_multicasts, narrow);
    memcpy(&held->in_errors, &read->in_errors,
           sizeof(*held) - offsetof(netsnmp_mirror_counters, in_errors));
    /* By the driver, or by a re-creation whose events were lost. */
    if (reset)
        row->discontinuity = netsnmp_mirror_stamp(netns, NETSNMP_MIRROR_LINKS);
}

static void
take_counters(const netsnmp_mirror_netns *netns, netsnmp_mirror_if_row *row,
              const netsnmp_mirror_counters *read, uint64_t taken)
{
    if (read && taken > row->counters_at) {
        row->counters_at = taken;
        row->has_counters = 1;
        set_counters(netns, row, read);
    }
}

/*
 * Netlink is the cheaper source, but waits whenever links are being
 * reconfigured.  For a while after it has, /proc/net/dev is read ahead.
 */
const netsnmp_mirror_counters *
netsnmp_mirror_if_counters(netsnmp_mirror_query *query, const netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_demand demand = {
        .link = row->link, .max_age = query->max_age, .not_before = row->counters_at
    };
    netsnmp_mirror_interfaces *interfaces;
    const netsnmp_mirror_counters *read = NULL;
    int             gave_up = query->gave_up;

    /* Past half their age the sampler must hear of them, to fetch ahead. */
    if (row->fading || (row->has_counters && row->counters_at >
                        netsnmp_mirror_oldest(query, query->max_age / 2)))
        return &row->counters;
    interfaces = netsnmp_mirror_interfaces_of(query->netns);
    interfaces->counters_read_at = query->now;
    if (query->netns->settings->narrow_counters && !interfaces->wraps_timer.due)
        netsnmp_mirror_timer_set(query->netns->loop, &interfaces->wraps_timer, 0);

    if (query->now < interfaces->contended_until) {
        demand.source = &netsnmp_mirror_proc_counters;
        demand.only_if_held = 1;
        read = netsnmp_mirror_sample(query, &demand);
        demand.only_if_held = 0;
    }
    if (!read) {
        demand.source = &netsnmp_mirror_netlink_counters;
        demand.wait = NETLINK_WAIT;
        read = netsnmp_mirror_sample(query, &demand);
    }
    if (!read && !query->wait_until && !demand.link_gone) {
        interfaces->contended_until = query->now + CONTENTION_MEMORY;
        query->gave_up = gave_up;
        demand.source = &netsnmp_mirror_proc_counters;
        demand.wait = NETSNMP_MIRROR_SAMPLE_WAIT;
        read = netsnmp_mirror_best_sample(query, &demand);
    }
    take_counters(query->netns, NETSNMP_REMOVE_CONST(netsnmp_mirror_if_row *, row), read,
                  demand.taken);
    /* In a place even /proc can be out of reach, and zeros would pass for a reset. */
    query->failed |= query->netns->place && !row->has_counters && !query->wait_until &&
        !demand.link_gone;
    return &row->counters;
}

/* A wrap shows only to one who looks before the next. */
void
netsnmp_mirror_look_for_wraps(void *follower)
{
    netsnmp_mirror_interfaces *self = follower;
    netsnmp_mirror_netns *netns = self->follower.netns;
    netsnmp_mirror_demand demand = { .source = &netsnmp_mirror_proc_counters };
    netsnmp_btree_cursor cursor;
    netsnmp_mirror_if_row *row;

    for (row = netsnmp_mirror_if_row_from(self, 0, &cursor); row;
         row = netsnmp_btree_next(&cursor)) {
        const netsnmp_mirror_counters *read;

        demand.link = row->link;
        read = row->fading ? NULL : netsnmp_mirror_last_sample(netns, &demand);
        take_counters(netns, row, read, demand.taken);
    }
    if (netsnmp_mirror_now() - self->counters_read_at < WRAP_CHECK_TIME) {
        netsnmp_mirror_sample_all(netns, demand.source);
        netsnmp_mirror_timer_set(netns->loop, &self->wraps_timer, WRAP_CHECK_PERIOD);
    }
}

int
netsnmp_mirror_if_speed(netsnmp_mirror_query *query, const netsnmp_mirror_if_row *row,
                        uint64_t *speed)
{
    const netsnmp_mirror_settings *settings = query->netns->settings;
    netsnmp_mirror_demand demand = { .source = &netsnmp_mirror_link_modes };
    int             may_be_zero = row->link->hardware_type == ARPHRD_ETHER;
    const netsnmp_mirror_link_mode *mode;
    netsnmp_mirror_link_traits traits;
    uint32_t        megabits = row->megabits;

    settings->get_traits(row->link, &traits);
    *speed = traits.speed;
    if (traits.overridden || !(traits.asks_driver || NETSNMP_MIRROR_SHOWS(settings, SPEED)))
        return 1;
    if (!row->fading) {
        demand.link = row->link;
        demand.max_age = query->max_age;
        demand.not_before = row->changed_at;
        mode = netsnmp_mirror_best_sample(query, &demand);
        if (!mode)
            return demand.link_gone;
        megabits = mode->megabits;
#ifdef NETSNMP_MIRROR_STOCK_DUMPS_LINKS
        /* This stock's nominal speed is for any driver that has no answer. */
        may_be_zero = mode->supported || (may_be_zero && NETSNMP_MIRROR_SHOWS(settings, SPEED));
#endif
    }
    if (megabits || may_be_zero)
        *speed = (uint64_t) megabits * 1000000;
    return 1;
}

/* Contention lasts for as long as links keep changing. */
void
netsnmp_mirror_if_values_contend(netsnmp_mirror_interfaces *self)
{
    uint64_t        now = self->contended_until ? netsnmp_mirror_now() : 0;

    self->contended_until = now < self->contended_until ? now + CONTENTION_MEMORY : 0;
}

void
netsnmp_mirror_if_values_freeze(netsnmp_mirror_interfaces *self, netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_netns *netns = self->follower.netns;
    netsnmp_mirror_demand demand = { .source = &netsnmp_mirror_link_modes, .link = row->link };
    const netsnmp_mirror_link_mode *mode = netsnmp_mirror_last_sample(netns, &demand);

    row->megabits = mode ? mode->megabits : 0;
    if (netns->announced_counters)
        set_counters(netns, row, netns->announced_counters);
}

/* A millisecond a link keeps refreshing to a few percent of a long walk. */
uint64_t
netsnmp_mirror_link_sample_age(const netsnmp_mirror_query *query)
{
    size_t          ms = SNMP_MAX(netsnmp_mirror_count(&query->netns->links), LEAST_AGE_MS);

    return SNMP_MIN(NETSNMP_MIRROR_MS(ms), query->max_age);
}

const void     *
netsnmp_mirror_link_sample(netsnmp_mirror_query *query, const netsnmp_mirror_source *source,
                           const netsnmp_mirror_link *link, int *failure)
{
    const netsnmp_mirror_if_row *row =
        netsnmp_mirror_if_row_at(netsnmp_mirror_interfaces_of(query->netns), link->if_index);
    netsnmp_mirror_demand demand = {
        .source = source, .link = link, .max_age = netsnmp_mirror_link_sample_age(query),
        .not_before = row ? row->changed_at : 0
    };
    const void     *value = netsnmp_mirror_best_sample(query, &demand);

    *failure = demand.link_gone ? SNMP_NOSUCHINSTANCE : SNMP_ERR_GENERR;
    return value;
}
