#include <net-snmp/net-snmp-config.h>

#include "indexes.h"

typedef netsnmp_mirror_indexes indexes;

static uint32_t
claim(netsnmp_mirror_stable *hook, enum netsnmp_mirror_series series, const char *name,
      uint32_t wanted)
{
    netsnmp_mirror_ledger *ledger = &((indexes *) hook)->ledger;
    uint32_t        number;

    pthread_mutex_lock(&ledger->lock);
    number = netsnmp_mirror_ledger_claim(ledger, series, name, wanted);
    pthread_mutex_unlock(&ledger->lock);
    return number;
}

static void
release(netsnmp_mirror_stable *hook, enum netsnmp_mirror_series series, uint32_t number)
{
    netsnmp_mirror_ledger *ledger = &((indexes *) hook)->ledger;

    pthread_mutex_lock(&ledger->lock);
    netsnmp_mirror_ledger_release(ledger, series, number);
    pthread_mutex_unlock(&ledger->lock);
}

static uint32_t
if_index(netsnmp_mirror_stable *hook, uint32_t kernel_index)
{
    return netsnmp_mirror_present_at(&((indexes *) hook)->bindings, kernel_index);
}

static int
renumber(netsnmp_mirror_stable *hook, netsnmp_mirror_event *event,
         enum netsnmp_mirror_if_unknown if_unknown)
{
    return netsnmp_mirror_renumber_event(&((indexes *) hook)->bindings, event, if_unknown);
}

int
netsnmp_mirror_indexes_open(indexes *self, netsnmp_mirror_netns *netns)
{
    int             rc = netsnmp_mirror_ledger_open(&self->ledger);

    if (netsnmp_mirror_bindings_open(&self->bindings) < 0)
        rc = -ENOMEM;
    if (rc == 0) {
        netsnmp_mirror_ledger_saver_open(&self->saver, netns, &self->ledger);
        if (!netsnmp_mirror_ledger_begin(&self->ledger) ||
            netsnmp_mirror_indexes_hold_loopback(self) < 0)
            rc = -ENOMEM;
    }
    if (rc < 0) {
        netsnmp_mirror_ledger_close(&self->ledger);
        netsnmp_mirror_bindings_close(&self->bindings);
        return rc;
    }
    self->hook = (netsnmp_mirror_stable) {
        claim, release, if_index, renumber,
        netsnmp_mirror_indexes_take_link, netsnmp_mirror_indexes_take_dump
    };
    self->netns = netns;
    netns->stable = &self->hook;
    return 0;
}
