#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "if_rows.h"
#include "link_samples.h"

#define MIN_AGE_MS 1000

const void     *
netsnmp_mirror_link_sample(netsnmp_mirror_query *query, const netsnmp_mirror_source *source,
                           const netsnmp_mirror_link *link, int *failure)
{
    const netsnmp_mirror_if_row *row =
        netsnmp_mirror_if_row_at(netsnmp_mirror_interfaces_of(query->netns), link->if_index);
    /* A millisecond a link keeps refreshing to a few percent of a long walk. */
    size_t          ms = SNMP_MAX(netsnmp_mirror_count(&query->netns->links), MIN_AGE_MS);
    netsnmp_mirror_demand demand = { .source = source, .link = link };
    const void     *value;

    demand.max_age = SNMP_MIN(NETSNMP_MIRROR_MS(ms), query->max_age);
    demand.not_before = row ? row->changed_at : 0;
    value = netsnmp_mirror_best_sample(query, &demand);
    *failure = demand.link_gone ? SNMP_NOSUCHINSTANCE : SNMP_ERR_GENERR;
    return value;
}
