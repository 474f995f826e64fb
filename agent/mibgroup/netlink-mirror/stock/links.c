#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include <net/if_arp.h>

#include "mibII/mibII_common.h"
#include "if-mib/data_access/interface_ioctl.h"
#include "if-mib/data_access/interface_private.h"
#include "if-mib/ifTable/ifTable_constants.h"

#include "links.h"

int
netsnmp_mirror_stock_hides(const netsnmp_mirror_link *link)
{
    int             highest = netsnmp_access_interface_max_index();

    return !netsnmp_access_interface_include(link->name) ||
        (highest > 0 && link->if_index > (uint32_t) highest) ? NETSNMP_MIRROR_FILTERED : 0;
}

static int
stock_type(const netsnmp_mirror_link *link)
{
#if NETSNMP_MIRROR_ARPHRD_ARGUMENTS == 2
    return netsnmp_convert_arphrd_type(link->hardware_type, link->kind);
#elif NETSNMP_MIRROR_ARPHRD_ARGUMENTS == 1
    return netsnmp_convert_arphrd_type(link->hardware_type);
#else
    /* Here stock tells a type only as part of an ioctl, which the main thread must not wait for. */
    static const struct {
        int             if_type, first, last;
    } ranges[] = {
        { IANAIFTYPE_ETHERNETCSMACD, ARPHRD_ETHER, ARPHRD_ETHER },
        { IANAIFTYPE_SOFTWARELOOPBACK, ARPHRD_LOOPBACK, ARPHRD_LOOPBACK },
        { IANAIFTYPE_TUNNEL, ARPHRD_TUNNEL, ARPHRD_TUNNEL6 },
        { IANAIFTYPE_TUNNEL, ARPHRD_SIT, ARPHRD_SIT },
        { IANAIFTYPE_TUNNEL, ARPHRD_IPGRE, ARPHRD_IPGRE },
        { IANAIFTYPE_PPP, ARPHRD_PPP, ARPHRD_PPP },
        { IANAIFTYPE_INFINIBAND, ARPHRD_INFINIBAND, ARPHRD_INFINIBAND },
        { IANAIFTYPE_SLIP, ARPHRD_SLIP, ARPHRD_CSLIP6 },
        { IANAIFTYPE_ARCNET, ARPHRD_ARCNET, ARPHRD_ARCNET },
        { IANAIFTYPE_ATM, ARPHRD_ATM, ARPHRD_ATM },
        { IANAIFTYPE_FDDI, ARPHRD_FDDI, ARPHRD_FDDI },
        { IANAIFTYPE_HIPPI, ARPHRD_HIPPI, ARPHRD_HIPPI },
        { IANAIFTYPE_LOCALTALK, ARPHRD_LOCALTLK, ARPHRD_LOCALTLK }
    };
    size_t          i;

    for (i = 0; i < sizeof(ranges) / sizeof(ranges[0]); i++)
        if (link->hardware_type >= ranges[i].first && link->hardware_type <= ranges[i].last)
            return ranges[i].if_type;
    return IANAIFTYPE_OTHER;
#endif
}

void
netsnmp_mirror_traits_by_type(const netsnmp_mirror_link *link, netsnmp_mirror_link_traits *traits)
{
    netsnmp_interface_entry entry;

    entry.type = stock_type(link);
    netsnmp_access_interface_entry_guess_speed(&entry);
    traits->asks_driver = entry.type == IANAIFTYPE_ETHERNETCSMACD;
    traits->overridden = 0;
    traits->type = entry.type;
    traits->speed = entry.speed;
#ifdef NETSNMP_MIRROR_STOCK_DUMPS_LINKS
    traits->asks_driver = 1;
    traits->speed = link->flags & IFF_RUNNING ? NOMINAL_LINK_SPEED : 0;
#endif
}

static void
get_traits(const netsnmp_mirror_link *link, netsnmp_mirror_link_traits *traits)
{
    const netsnmp_conf_if_list *line =
        netsnmp_access_interface_entry_overrides_get(link->name);

    netsnmp_mirror_traits_by_type(link, traits);
    if (!line)
        return;
    traits->overridden = 1;
    traits->type = line->type;
    traits->speed = line->speed;
}

static char    *
describe(const netsnmp_mirror_link *link)
{
    netsnmp_interface_entry entry = { .name = NETSNMP_REMOVE_CONST(char *, link->name) };

    if (link->has_device || !link->kind[0])
        netsnmp_linux_interface_describe(&entry);
    return entry.descr;
}

void
netsnmp_mirror_use_stock_rules(netsnmp_mirror_settings *settings)
{
    settings->includes = netsnmp_access_interface_include;
    if (!settings->hides)
        settings->hides = netsnmp_mirror_stock_hides;
    settings->get_traits = get_traits;
    settings->describe = describe;
}

/* Stock's code asks the kernel, so its registry has the kernel's indexes. */
typedef struct names {
    netsnmp_mirror_follower follower;
    int             complete;
} names;

static void
link_changed(void *follower, const void *old, void *new)
{
    const netsnmp_mirror_link *before = old, *after = new;
    names          *self = follower;
    netsnmp_interface_entry *entry;

#ifdef NETSNMP_HAVE_INTERFACE_NAME_FORGET
    if (!after)
        netsnmp_access_interface_name_forget(before->kernel_index);
#endif
    /* Stock's allocator logs each failure, so one is enough until the refresh. */
    if (!after || !self->complete || (before && strcmp(before->name, after->name) == 0))
        return;
    /* Making an entry is what updates the registry. */
    entry = netsnmp_access_interface_entry_create(after->name, after->kernel_index);
    self->complete = entry != NULL;
    if (!entry)
        netsnmp_mirror_out_of_memory(self->follower.netns);
    netsnmp_access_interface_entry_free(entry);
}

static void
refresh(void *follower)
{
    names          *self = follower;

    if (!self->complete) {
        self->complete = 1;
        netsnmp_mirror_replay(&self->follower.netns->links, link_changed, self);
    }
}

const netsnmp_mirror_follower_type netsnmp_mirror_stock_names = {
    .size = sizeof(names),
    .refresh = refresh,
    .link_changed = link_changed
};
