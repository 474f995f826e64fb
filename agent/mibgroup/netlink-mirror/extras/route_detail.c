#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/rtnetlink.h>

#include "ip-forward-mib/inetCidrRouteTable/inetCidrRouteTable_constants.h"

#include "../handler/codec.h"
#include "../rows/route_counts.h"
#include "../tables/ip_cidr_route_table.h"
#include "route_detail.h"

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

int
netsnmp_mirror_describe_route(netsnmp_mirror_route_row *row)
{
    int             remote;

    row->type = type(row);
    row->protocol = protocol(row->path);
    remote = row->type == INETCIDRROUTETYPE_REMOTE;
    /* The kernel puts some routes that lead nowhere on the loopback link. */
    row->if_index =
        remote || row->type == INETCIDRROUTETYPE_LOCAL ? row->hop->if_index : 0;
    row->next_hop_family = remote ? (int) row->hop->gateway_family : 0;
    memcpy(row->next_hop, row->hop->gateway, sizeof(row->next_hop));
    return 1;
}

#ifdef USING_NETLINK_MIRROR_TABLES_IP_CIDR_ROUTE_TABLE_MODULE
#define COLUMN_IPCIDRROUTENUMBER 3

static const oid ip_forward[] = { 1, 3, 6, 1, 2, 1, 4, 24 };

static int
get_number(const void *row, oid column, netsnmp_variable_list *var)
{
    static netsnmp_mirror_route_count count = {
        .view = &netsnmp_mirror_ip_cidr_view
    };

    (void) row, (void) column;
    return netsnmp_mirror_get_route_count(&count, var);
}

const netsnmp_mirror_table netsnmp_mirror_ip_cidr_route_number = {
    .name = "ipCidrRouteNumber",
    .entry = ip_forward,
    .entry_length = OID_LENGTH(ip_forward),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_IPCIDRROUTENUMBER),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_number
};
#endif
