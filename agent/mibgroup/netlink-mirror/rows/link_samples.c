#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-features.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../store/objects.h"
#include "link_samples.h"

netsnmp_feature_require(cache_find_by_oid);

#define MIN_AGE_MS 1000
#define PATIENCE   NETSNMP_MIRROR_MS(100)
/* With nothing to fall back on: just short of most managers' time-out. */
#define FIRST_PATIENCE NETSNMP_MIRROR_MS(800)

const netsnmp_mirror_if_row *
netsnmp_mirror_if_row_of(const netsnmp_mirror_link *link)
{
#ifdef USING_NETLINK_MIRROR_ROWS_IF_ROWS_MODULE
    return netsnmp_mirror_if_row_at(link->if_index);
#else
    (void) link;
    return NULL;
#endif
}

netsnmp_mirror_link_samples
netsnmp_mirror_link_samples_for(const netsnmp_mirror_source *source,
                                const oid *entry, size_t entry_length)
{
    netsnmp_mirror_link_samples samples;

    samples.sampler = netsnmp_mirror_sampler_new(source);
    samples.cache = netsnmp_cache_find_by_oid(entry, (int) entry_length - 1);
    return samples;
}

/* A millisecond a link keeps refreshing to a few percent of a long walk. */
static uint64_t
max_age(const netsnmp_cache *cache)
{
    uint64_t        ms =
        SNMP_MAX(netsnmp_mirror_count(NETSNMP_MIRROR_LINKS), MIN_AGE_MS);
    uint64_t        seconds = cache && cache->timeout > 0 ? cache->timeout : 0;

    return NETSNMP_MIRROR_MS(SNMP_MIN(ms, 1000 * seconds));
}

const void     *
netsnmp_mirror_link_sample(const netsnmp_mirror_link_samples *samples,
                           const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_of(link);
    netsnmp_mirror_sampler *sampler = samples->sampler;
    netsnmp_mirror_demand demand = { .patience = PATIENCE };
    const void     *value;

    demand.max_age = max_age(samples->cache);
    demand.not_before = row ? row->changed_at : 0;
    value = netsnmp_mirror_sample(sampler, link, &demand, NULL);
    if (!value)
        value = netsnmp_mirror_last_sample(sampler, link, NULL);
    if (value || !netsnmp_mirror_sampler_stalled(sampler))
        return value;
    demand.patience = FIRST_PATIENCE;
    return netsnmp_mirror_sample(sampler, link, &demand, NULL);
}

int
netsnmp_mirror_no_sample(const netsnmp_mirror_link_samples *samples)
{
    return netsnmp_mirror_sampler_stalled(samples->sampler) ?
        SNMP_ERR_GENERR : SNMP_NOSUCHINSTANCE;
}
