#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../store/objects.h"
#include "link_samples.h"

#define MIN_AGE_MS 1000
#define MAX_AGE_MS 60000
#define PATIENCE   NETSNMP_MIRROR_MS(100)
/* With nothing to fall back on: just short of most managers' time-out. */
#define FIRST_PATIENCE NETSNMP_MIRROR_MS(800)

const netsnmp_mirror_if_row *
netsnmp_mirror_if_row_of(const netsnmp_mirror_link *link)
{
#ifdef USING_NETLINK_MIRROR_TABLES_IF_ROWS_MODULE
    return netsnmp_mirror_if_row_at(link->if_index);
#else
    (void) link;
    return NULL;
#endif
}

const void     *
netsnmp_mirror_link_sample(netsnmp_mirror_sampler *sampler,
                           const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_if_row *row = netsnmp_mirror_if_row_of(link);
    size_t          links = netsnmp_mirror_count(NETSNMP_MIRROR_LINKS);
    netsnmp_mirror_demand demand = { .patience = PATIENCE };
    const void     *value;

    /* A millisecond a link keeps refreshing to a few percent of a long walk. */
    demand.max_age =
        NETSNMP_MIRROR_MS(SNMP_MIN(SNMP_MAX(links, MIN_AGE_MS), MAX_AGE_MS));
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
netsnmp_mirror_no_sample(const netsnmp_mirror_sampler *sampler)
{
    return netsnmp_mirror_sampler_stalled(sampler) ?
        SNMP_ERR_GENERR : SNMP_NOSUCHINSTANCE;
}
