/* What netlinkDetail changes in the route tables (RFC 4292). */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/rtnetlink.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"

#include "route_rows.h"

/* Routing daemons' RTPROT_ numbers, and an IANA one, that old headers lack. */
enum { KERNEL_BGP = 186, KERNEL_ISIS, KERNEL_OSPF, KERNEL_RIP,
       KERNEL_EIGRP = 192, IANA_DHCP = 19 };

static int
protocol(const netsnmp_mirror_path *path)
{
    switch (path->protocol) {
    case RTPROT_KERNEL:
    case RTPROT_BOOT:
        return IANAIPROUTEPROTOCOL_LOCAL;
    case RTPROT_STATIC:
        return IANAIPROUTEPROTOCOL_NETMGMT;
    case RTPROT_REDIRECT:
    case RTPROT_RA:
        return IANAIPROUTEPROTOCOL_ICMP;
    case RTPROT_DHCP:
        return IANA_DHCP;
    case KERNEL_BGP:
        return IANAIPROUTEPROTOCOL_BGP;
    case KERNEL_ISIS:
        return IANAIPROUTEPROTOCOL_ISIS;
    case KERNEL_OSPF:
        return IANAIPROUTEPROTOCOL_OSPF;
    case KERNEL_RIP:
        return IANAIPROUTEPROTOCOL_RIP;
    case KERNEL_EIGRP:
        return IANAIPROUTEPROTOCOL_CISCOEIGRP;
    default:
        return IANAIPROUTEPROTOCOL_OTHER;
    }
}

static int
type(const netsnmp_mirror_route_row *row)
{
    switch (row->kernel_type) {
    case RTN_BLACKHOLE:
        return INETCIDRROUTETYPE_BLACKHOLE;
    case RTN_UNREACHABLE:
    case RTN_PROHIBIT:
        return INETCIDRROUTETYPE_REJECT;
    case RTN_THROW:
        return INETCIDRROUTETYPE_OTHER;
    default:
        return row->hop->gateway_family ?
            INETCIDRROUTETYPE_REMOTE : INETCIDRROUTETYPE_LOCAL;
    }
}

void
netsnmp_mirror_describe_route(netsnmp_mirror_route_row *row)
{
    int             remote;

    row->type = type(row);
    row->protocol = protocol(row->path);
    remote = row->type == INETCIDRROUTETYPE_REMOTE;
    /* The kernel puts some routes that lead nowhere on the loopback link. */
    row->if_index =
        remote || row->type == INETCIDRROUTETYPE_LOCAL ? row->hop->if_index : 0;
    /* The RFC's is empty without a gateway, but LibreNMS drops such a row: keep stock's zeros. */
    row->next_hop_family = remote ? (int) row->hop->gateway_family : row->key.family;
    if (remote)
        memcpy(row->next_hop, row->hop->gateway, sizeof(row->next_hop));
    else
        memset(row->next_hop, 0, sizeof(row->next_hop));
}
