/*
 * SETs of ipv4InterfaceTable and ipv6InterfaceTable, which stock fails in the
 * end, and their LastChange.  Its containers hold ifTable's own rows.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "if-mib/ifTable/ifTable.h"

#include "netlink-mirror/index/addressed_links.h"
#include "netlink-mirror/stock/modules.h"
#include "stock_rows.h"

#if defined(USING_IP_MIB_IPV4INTERFACETABLE_IPV4INTERFACETABLE_MODULE) || \
    defined(USING_IP_MIB_IPV6INTERFACETABLE_IPV6INTERFACETABLE_MODULE)
static void
lend(const netsnmp_mirror_loan *loan, netsnmp_container *container)
{
    netsnmp_index   key = { 1, NETSNMP_REMOVE_CONST(oid *, loan->index.id) };
    void           *row;

    netsnmp_mirror_stock_interfaces.lend(loan);
    row = CONTAINER_FIND(ifTable_container_get(), &key);
    if (row && !CONTAINER_FIND(container, row))
        CONTAINER_INSERT(container, row);
}

static void
begin_set(netsnmp_mirror_netns *netns)
{
    netsnmp_mirror_stock_interfaces.begin_set(netns);
}

static void
end_set(netsnmp_mirror_netns *netns, netsnmp_container *container)
{
    CONTAINER_CLEAR(container, NULL, NULL);
    netsnmp_mirror_stock_interfaces.end_set(netns);
}
#endif

#define STOCK_MODULE(family) \
    netsnmp_container *family##InterfaceTable_container_get(void); \
    void family##InterfaceTable_lastChange_set(u_long uptime); \
    \
    static void \
    start_##family(netsnmp_mirror_netns *netns, void *rows) \
    { \
        (void) netns; \
        ((netsnmp_mirror_addressed_links *) rows)->changed = \
            family##InterfaceTable_lastChange_set; \
    } \
    \
    static void \
    lend_##family(const netsnmp_mirror_loan *loan) \
    { \
        lend(loan, family##InterfaceTable_container_get()); \
    } \
    \
    static void \
    end_##family##_set(netsnmp_mirror_netns *netns) \
    { \
        end_set(netns, family##InterfaceTable_container_get()); \
    } \
    \
    const netsnmp_mirror_stock_module netsnmp_mirror_stock_##family##_interfaces = { \
        .start = start_##family, \
        .begin_set = begin_set, \
        .lend = lend_##family, \
        .end_set = end_##family##_set, \
        .keeps_cache = 1 \
    }

#ifdef USING_IP_MIB_IPV4INTERFACETABLE_IPV4INTERFACETABLE_MODULE
STOCK_MODULE(ipv4);
#endif
#ifdef USING_IP_MIB_IPV6INTERFACETABLE_IPV6INTERFACETABLE_MODULE
STOCK_MODULE(ipv6);
#endif
