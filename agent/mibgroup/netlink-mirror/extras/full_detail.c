#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/if_addr.h>

#include "ip-mib/ipAddressTable/ipAddressTable_constants.h"

#include "../mirror.h"
#include "../rows/detail.h"
#include "../settings.h"
#include "full_detail.h"
#include "if_detail.h"
#include "if_stack.h"
#include "route_detail.h"

/* RFC 4293 has values that stock's list of them lacks. */
enum { STATUS_DUPLICATE = 7, STATUS_OPTIMISTIC = 8 };

static int
address_status(const netsnmp_mirror_address *address)
{
    if (address->flags & IFA_F_DADFAILED)
        return STATUS_DUPLICATE;
    if (address->flags & IFA_F_OPTIMISTIC)
        return STATUS_OPTIMISTIC;
    if (address->flags & IFA_F_TENTATIVE)
        return IPADDRESSSTATUSTC_TENTATIVE;
    return address->flags & IFA_F_DEPRECATED ?
        IPADDRESSSTATUSTC_DEPRECATED : IPADDRESSSTATUSTC_PREFERRED;
}

static const netsnmp_mirror_detail full = {
    .refine_interface = netsnmp_mirror_refine_interface,
    .alias = netsnmp_mirror_kernel_alias,
    .promiscuous = netsnmp_mirror_promiscuous,
    .address_status = address_status,
    .describe_route = netsnmp_mirror_describe_route
};

/* The tables that only full detail has. */
static struct {
    const netsnmp_mirror_table *table;
    netsnmp_handler_registration *registration;
} additions[] = {
    {&netsnmp_mirror_if_stack_table, NULL},
    {&netsnmp_mirror_if_stack_last_change, NULL},
#ifdef USING_NETLINK_MIRROR_TABLES_IP_CIDR_ROUTE_TABLE_MODULE
    {&netsnmp_mirror_ip_cidr_route_number, NULL},
#endif
};

static void
refresh(void)
{
    size_t          i;

    netsnmp_mirror_if_stack_refresh();
    for (i = 0; i < sizeof(additions) / sizeof(additions[0]); i++) {
        if (netsnmp_mirror_full_detail && !additions[i].registration) {
            additions[i].registration = netsnmp_mirror_register(additions[i].table);
        } else if (!netsnmp_mirror_full_detail && additions[i].registration) {
            netsnmp_unregister_handler(additions[i].registration);
            additions[i].registration = NULL;
        }
    }
}

static void
parse_detail(const char *token, char *line)
{
    int             value = netsnmp_mirror_choice(token, line, "stock", "full");

    if (value >= 0)
        netsnmp_mirror_full_detail = value ? &full : NULL;
    if (value > 0)
        netsnmp_mirror_warn_if_inactive(token);
}

static void
reset_detail(void)
{
    netsnmp_mirror_full_detail = NULL;
}

void
netsnmp_mirror_offer_full_detail(void)
{
    register_app_config_handler("netlinkDetail", parse_detail, reset_detail,
                                "stock|full");
    netsnmp_mirror_on_refresh(refresh);
}
