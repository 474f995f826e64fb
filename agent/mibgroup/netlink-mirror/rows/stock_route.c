#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/route.h>

#include "../handler/codec.h"
#include "route_rows.h"
#include "stock_route.h"

netsnmp_route_entry *
netsnmp_mirror_stock_route(const netsnmp_mirror_route_row *row)
{
    netsnmp_route_entry *route = netsnmp_access_route_entry_create();
    int             family = row->place.family;
    u_char          size = NETSNMP_MIRROR_ADDRESS_SIZE(family);

    if (!route)
        return NULL;
    route->if_index = row->if_index;
    route->rt_dest_type = route->rt_nexthop_type = (u_char) family;
    route->rt_dest_len = route->rt_nexthop_len = size;
    memcpy(route->rt_dest, row->place.destination, size);
    if (row->next_hop_family == family)
        memcpy(route->rt_nexthop, row->next_hop, size);
    route->rt_pfx_len = row->place.prefix_length;
    route->rt_type = (u_char) row->type;
    route->rt_proto = (u_char) row->protocol;
    route->rt_metric1 = (int32_t) row->path->metric;
#ifdef USING_IP_FORWARD_MIB_IPCIDRROUTETABLE_IPCIDRROUTETABLE_MODULE
    if (family == NETSNMP_MIRROR_IPV4)
        netsnmp_mirror_mask((uint8_t *) &route->rt_mask, NULL, size,
                            row->place.prefix_length);
#endif
    return route;
}
