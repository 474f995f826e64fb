/*
 * Asking 50,000 drivers would take seconds.  Virtual links of one kind share a
 * driver, which has the same statistics for all of them, so one link answers
 * for its kind.  Only hardware is asked link by link.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net-snmp/data_access/interface.h>

#include "../mirror.h"
#include "../store/link_set.h"
#include "../store/links.h"
#include "ethtool_links.h"

#define MAX_KINDS 64
#define SURVEY_AGE NETSNMP_MIRROR_MS(1000)

enum verdict { HAS_ROW, IN_DOUBT, NOT_NOW, NEVER };

static struct kind {
    char            name[NETSNMP_MIRROR_NAME_SIZE];
    enum verdict    verdict;
} kinds[MAX_KINDS];
static size_t   kind_count;

/* Both are filled by the first request. */
static netsnmp_mirror_link_set candidates;      /* not known to have no row */
static netsnmp_mirror_link_set hardware;
static int      in_use;

static netsnmp_mirror_link_samples drivers;

/* Switch ports and InfiniBand have a kind, but many drivers. */
static int
is_hardware(const netsnmp_mirror_link *link)
{
    return !link->kind[0] || strcmp(link->kind, "dsa") == 0 ||
        strcmp(link->kind, "ipoib") == 0;
}

static void
on_link(const void *before, void *after)
{
    const netsnmp_mirror_link *link = after ? after : before;

    if (!in_use)
        return;
    netsnmp_mirror_link_set_put(&candidates, link->if_index, after != NULL);
    netsnmp_mirror_link_set_put(&hardware, link->if_index,
                                after && is_hardware(link));
}

static void
refresh(void)
{
    if (in_use)
        netsnmp_mirror_replay(NETSNMP_MIRROR_LINKS, on_link);
}

static void
start_using(void)
{
    if (!in_use) {
        in_use = 1;
        refresh();
    }
}

static enum verdict
judge(const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_driver_errors *errors;
    size_t          i;

    if (!netsnmp_access_interface_include(link->name))
        return NEVER;
    for (i = 0; i < kind_count; i++)
        if (strcmp(kinds[i].name, link->kind) == 0)
            return kinds[i].verdict;

    errors = netsnmp_mirror_link_sample(&drivers, link);
    if (!errors)
        return netsnmp_mirror_sampler_stalled(drivers.sampler) ?
            IN_DOUBT : NOT_NOW;
    if (is_hardware(link) || kind_count == MAX_KINDS)
        return errors->answers ? HAS_ROW : NOT_NOW;
    memcpy(kinds[kind_count].name, link->kind, sizeof(link->kind));
    kinds[kind_count].verdict = errors->answers ? HAS_ROW : NEVER;
    return kinds[kind_count++].verdict;
}

const netsnmp_mirror_link *
netsnmp_mirror_ethtool_link_from(uint32_t if_index, int *in_doubt)
{
    start_using();
    for (; (if_index = netsnmp_mirror_link_set_from(&candidates, if_index));
         if_index++) {
        const netsnmp_mirror_link *link = netsnmp_mirror_link_at(if_index);
        enum verdict    verdict = judge(link);

        *in_doubt = verdict == IN_DOUBT;
        if (verdict == HAS_ROW || verdict == IN_DOUBT)
            return link;
        if (verdict == NEVER)
            netsnmp_mirror_link_set_put(&candidates, if_index, 0);
    }
    return NULL;
}

const uint32_t *
netsnmp_mirror_driver_count(const netsnmp_mirror_link *link, unsigned counter)
{
    const netsnmp_mirror_driver_errors *errors;

    if (counter >= NETSNMP_MIRROR_DRIVER_ERRORS || !is_hardware(link))
        return NULL;
    errors = netsnmp_mirror_link_sample(&drivers, link);
    return errors && (errors->known & 1U << counter) ?
        &errors->of[counter] : NULL;
}

uint32_t
netsnmp_mirror_driver_counters(void)
{
    static uint64_t surveyed_at;
    static uint32_t known;
    const netsnmp_mirror_driver_errors *errors;
    const netsnmp_mirror_link *link;
    uint32_t        if_index = 0;

    if (netsnmp_mirror_now() - surveyed_at < SURVEY_AGE)
        return known;
    start_using();
    known = 0;
    while ((if_index = netsnmp_mirror_link_set_from(&hardware, if_index + 1))) {
        link = netsnmp_mirror_link_at(if_index);
        errors = netsnmp_mirror_last_sample(drivers.sampler, link, NULL);
        if (!errors)
            errors = netsnmp_mirror_link_sample(&drivers, link);
        known |= errors ? errors->known : 0;
    }
    surveyed_at = netsnmp_mirror_now();
    return known;
}

void
netsnmp_mirror_ethtool_links_setup(netsnmp_mirror_link_samples ethtool_errors)
{
    drivers = ethtool_errors;
    netsnmp_mirror_watch(NETSNMP_MIRROR_LINKS, on_link);
    netsnmp_mirror_on_refresh(refresh);
}
