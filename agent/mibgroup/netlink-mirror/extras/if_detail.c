#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>
#include <net/if_arp.h>

#include "../kernel/silent_facts.h"
#include "../rows/if_values.h"
#include "../store/sampler.h"
#include "if_detail.h"

#define PATIENCE NETSNMP_MIRROR_MS(100)

/* IF_OPER_*, from <linux/if.h>, which cannot be included with <net/if.h>. */
enum { NOT_PRESENT = 1, LOWER_LAYER_DOWN = 3, TESTING = 4, DORMANT = 5 };

/* IANAifType */
enum { UNCHANGED = 0, TUNNEL = 131, VLAN = 135, BOND = 161, BRIDGE = 209 };

/* IFLA_LINK is a lower layer only for some kinds: a veth's is its peer. */
static const struct kind {
    const char     *name;
    int             type;
    int             stacked;
} kinds[] = {
    {"vlan", VLAN, 1}, {"macvlan", UNCHANGED, 1}, {"macvtap", UNCHANGED, 1},
    {"ipvlan", UNCHANGED, 1}, {"ipvtap", UNCHANGED, 1}, {"macsec", UNCHANGED, 1},
    {"bridge", BRIDGE, 0}, {"bond", BOND, 0}, {"team", BOND, 0},
    {"vxlan", TUNNEL, 0}, {"geneve", TUNNEL, 0}, {"wireguard", TUNNEL, 0},
    {"gre", TUNNEL, 0}, {"gretap", TUNNEL, 0}, {"erspan", TUNNEL, 0},
    {"ip6gre", TUNNEL, 0}, {"ip6gretap", TUNNEL, 0}, {"ip6erspan", TUNNEL, 0},
    {"ipip", TUNNEL, 0}, {"sit", TUNNEL, 0}, {"ip6tnl", TUNNEL, 0},
    {"vti", TUNNEL, 0}, {"vti6", TUNNEL, 0}, {"xfrm", TUNNEL, 0},
    {"bareudp", TUNNEL, 0}, {"gtp", TUNNEL, 0}, {"ovpn", TUNNEL, 0},
    {NULL, UNCHANGED, 0}
};

static const struct kind *
kind_of(const netsnmp_mirror_link *link)
{
    const struct kind *kind = kinds;

    while (kind->name && strcmp(kind->name, link->kind) != 0)
        kind++;
    return kind;
}

uint32_t
netsnmp_mirror_lower_link(const netsnmp_mirror_link *link)
{
    return link->parent && kind_of(link)->stacked ? link->parent : 0;
}

int
netsnmp_mirror_lower_link_is_away(const netsnmp_mirror_link *link)
{
    return !link->parent && kind_of(link)->stacked;
}

static int
reason_for_down(const netsnmp_mirror_link *link)
{
    switch (link->oper_state) {
    case LOWER_LAYER_DOWN:
        return IFOPERSTATUS_LOWERLAYERDOWN;
    case DORMANT:
        return IFOPERSTATUS_DORMANT;
    case TESTING:
        return IFOPERSTATUS_TESTING;
    case NOT_PRESENT:
        return IFOPERSTATUS_NOTPRESENT;
    default:
        return IFOPERSTATUS_DOWN;
    }
}

void
netsnmp_mirror_refine_interface(netsnmp_interface_entry *entry,
                                const netsnmp_mirror_link *link)
{
    int             type = kind_of(link)->type;

    /* A tap is of the same kind, but is Ethernet. */
    if (!strcmp(link->kind, "tun") && link->hardware_type != ARPHRD_ETHER)
        type = TUNNEL;
    if (type != UNCHANGED)
        entry->type = type;
    if ((link->flags & IFF_UP) && !(link->flags & IFF_RUNNING))
        entry->oper_status = (u_char) reason_for_down(link);
    /* Before Linux 5.16 hardware shows only in having no kind. */
    entry->connector_present = (char)
        (link->has_device || (!link->kind[0] && !(link->flags & IFF_LOOPBACK)));
}

/* NULL if the link's last event is the newest word on them. */
static const netsnmp_mirror_silent_facts *
silent_facts(const netsnmp_mirror_link *link)
{
    static netsnmp_mirror_sampler *sampler;
    netsnmp_mirror_demand demand = { 0 };
    const netsnmp_mirror_silent_facts *facts;
    uint64_t        taken = 0;

    if (!sampler)
        sampler = netsnmp_mirror_sampler_new(&netsnmp_mirror_silent_link_facts);
    demand.max_age = netsnmp_mirror_if_max_age();
    demand.not_before = netsnmp_mirror_if_row_at(link->if_index)->changed_at;
    demand.patience = PATIENCE;
    facts = netsnmp_mirror_sample(sampler, link, &demand, &taken);
    if (!facts)
        facts = netsnmp_mirror_last_sample(sampler, link, &taken);
    return taken >= demand.not_before ? facts : NULL;
}

const char     *
netsnmp_mirror_kernel_alias(const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_silent_facts *facts =
        link->flags & IFF_UP ? NULL : silent_facts(link);

    return facts ? facts->alias : link->alias;
}

int
netsnmp_mirror_promiscuous(const netsnmp_mirror_link *link)
{
    const netsnmp_mirror_silent_facts *facts = silent_facts(link);

    return facts ? facts->promiscuous : link->promiscuous;
}
