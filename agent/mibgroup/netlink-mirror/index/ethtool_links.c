/*
 * Asking 50,000 drivers would take seconds.  Virtual links of one kind share a
 * driver, which has the same statistics for all of them, so one link answers
 * for its kind.  Only hardware is asked link by link.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../netns/sampler.h"
#include "ethtool_links.h"
#include "if_kept.h"

#define MAX_KINDS 64
#define SURVEY_AGE NETSNMP_MIRROR_SECONDS(1)

enum verdict { HAS_ROW, UNKNOWN, NOT_NOW, NEVER };

/* The first request makes it. */
typedef struct ethtool_links {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *candidates; /* not known to have no row */
    netsnmp_btree  *hardware;
    struct {
        char            name[NETSNMP_MIRROR_NAME_SIZE];
        enum verdict    verdict;
    } kinds[MAX_KINDS];
    size_t          kind_count;
    uint64_t        surveyed_at;
    uint32_t        known_counters;
} ethtool_links;

/* Switch ports and InfiniBand have a kind, but many drivers. */
static int
is_hardware(const netsnmp_mirror_link *link)
{
    return !link->kind[0] || strcmp(link->kind, "dsa") == 0 ||
        strcmp(link->kind, "ipoib") == 0;
}

static void
link_changed(void *follower, const void *before, void *after)
{
    ethtool_links  *self = follower;
    const netsnmp_mirror_link *link = after ? after : before;
    int             kept = after && netsnmp_mirror_is_kept(link);

    netsnmp_mirror_include(self, self->candidates, link->key,
                           kept && self->follower.netns->settings->includes(link->name));
    netsnmp_mirror_include(self, self->hardware, link->key, kept && is_hardware(link));
}

static const netsnmp_mirror_follower_type ethtool_links_type = {
    .size = sizeof(ethtool_links),
    .trees = {
        { offsetof(ethtool_links, candidates), 4, 4 },
        { offsetof(ethtool_links, hardware), 4, 4 }
    },
    .refresh = netsnmp_mirror_replay_links,
    .link_changed = link_changed
};

static enum verdict
judge(netsnmp_mirror_query *query, ethtool_links *self, const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_driver_errors *errors;
    size_t          i;
    int             failure;

    for (i = 0; i < self->kind_count; i++)
        if (strcmp(self->kinds[i].name, link->kind) == 0)
            return self->kinds[i].verdict;

    errors = netsnmp_mirror_link_sample(query, &netsnmp_mirror_ethtool_errors, link,
                                        &failure);
    if (!errors)
        return failure == SNMP_NOSUCHINSTANCE ? NOT_NOW : UNKNOWN;
    if (is_hardware(link) || i == MAX_KINDS)
        return errors->answers ? HAS_ROW : NOT_NOW;
    memcpy(self->kinds[i].name, link->kind, sizeof(link->kind));
    self->kinds[i].verdict = errors->answers ? HAS_ROW : NEVER;
    self->kind_count++;
    return self->kinds[i].verdict;
}

const netsnmp_mirror_link *
netsnmp_mirror_ethtool_link_from(netsnmp_mirror_query *query, uint32_t if_index,
                                 int *unknown)
{
    ethtool_links  *self = netsnmp_mirror_follow(query->netns, &ethtool_links_type, NULL);

    *unknown = 1;
    if (!self)
        return netsnmp_mirror_first_on(&query->netns->links, if_index, NULL);
    for (; (if_index = netsnmp_mirror_number_from(self->candidates, if_index)); if_index++) {
        const netsnmp_mirror_link *link = netsnmp_mirror_link_at(query->netns, if_index);
        enum verdict    verdict = judge(query, self, link);

        *unknown = verdict == UNKNOWN;
        if (verdict == HAS_ROW || verdict == UNKNOWN)
            return link;
        if (verdict == NEVER)
            netsnmp_btree_remove(self->candidates, link->key);
    }
    return NULL;
}

const uint32_t *
netsnmp_mirror_driver_count(netsnmp_mirror_query *query, const netsnmp_mirror_link *link,
                            unsigned counter)
{
    const netsnmp_mirror_driver_errors *errors;
    int             failure;

    if (counter >= NETSNMP_MIRROR_DRIVER_ERRORS || !is_hardware(link))
        return NULL;
    errors = netsnmp_mirror_link_sample(query, &netsnmp_mirror_ethtool_errors, link,
                                        &failure);
    return errors && (errors->known & 1U << counter) ? &errors->of[counter] : NULL;
}

uint32_t
netsnmp_mirror_driver_counters(netsnmp_mirror_query *query)
{
    ethtool_links  *self = netsnmp_mirror_follow(query->netns, &ethtool_links_type, NULL);
    netsnmp_mirror_demand demand = { .source = &netsnmp_mirror_ethtool_errors };
    const netsnmp_mirror_driver_errors *errors;
    uint32_t        if_index = 0;
    int             failure;

    if (!self || (self->surveyed_at && query->now - self->surveyed_at < SURVEY_AGE))
        return self ? self->known_counters : 0;
    self->known_counters = 0;
    while ((if_index = netsnmp_mirror_number_from(self->hardware, if_index + 1))) {
        demand.link = netsnmp_mirror_link_at(query->netns, if_index);
        errors = netsnmp_mirror_last_sample(query->netns, &demand);
        if (!errors)
            errors = netsnmp_mirror_link_sample(query, demand.source, demand.link, &failure);
        if (query->wait_until)
            return 0;
        self->known_counters |= errors ? errors->known : 0;
    }
    self->surveyed_at = query->now;
    return self->known_counters;
}
