#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>
#include <net/if_arp.h>

#include "if_detail.h"
#include "if_rows.h"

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
netsnmp_mirror_if_type(const netsnmp_mirror_settings *settings,
                       const netsnmp_mirror_link *link)
{
    netsnmp_mirror_link_traits traits;
    int             type;

    settings->get_traits(link, &traits);
    if (!NETSNMP_MIRROR_SHOWS(settings, TYPE) || traits.overridden)
        return traits.type;
    /* A tap is of the same kind, but is Ethernet. */
    if (!strcmp(link->kind, "tun") && link->hardware_type != ARPHRD_ETHER)
        return TUNNEL;
    type = kind_of(link)->type;
    return type == UNCHANGED ? traits.type : type;
}

int
netsnmp_mirror_oper_status(const netsnmp_mirror_settings *settings,
                           const netsnmp_mirror_link *link)
{
    if (!(link->flags & IFF_UP))
        return NETSNMP_MIRROR_DOWN;
    if (link->flags & IFF_RUNNING)
        return NETSNMP_MIRROR_UP;
    switch (NETSNMP_MIRROR_SHOWS(settings, OPER_STATUS) ? link->oper_state : 0) {
    case LOWER_LAYER_DOWN:
        return NETSNMP_MIRROR_LOWER_LAYER_DOWN;
    case DORMANT:
        return NETSNMP_MIRROR_DORMANT;
    case TESTING:
        return NETSNMP_MIRROR_TESTING;
    case NOT_PRESENT:
        return NETSNMP_MIRROR_NOT_PRESENT;
    default:
        return NETSNMP_MIRROR_DOWN;
    }
}

int
netsnmp_mirror_has_connector(const netsnmp_mirror_settings *settings,
                             const netsnmp_mirror_link *link)
{
    if (!NETSNMP_MIRROR_SHOWS(settings, CONNECTOR))
        return !(link->flags & IFF_LOOPBACK);
    /* Before Linux 5.16 hardware shows only in having no kind. */
    return link->has_device || (!link->kind[0] && !(link->flags & IFF_LOOPBACK));
}

int
netsnmp_mirror_promiscuous(const netsnmp_mirror_settings *settings,
                           const netsnmp_mirror_link *link)
{
    return NETSNMP_MIRROR_SHOWS(settings, PROMISCUITY) ?
        link->promiscuous : (link->flags & IFF_PROMISC) != 0;
}
