/* A dlmod module that leans on the agent's structures and on the interface loader. */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

void            init_probe(void);

static void
add_mtu(void *row, void *sum)
{
    const netsnmp_interface_entry *entry = row;

    *(long *) sum += entry->mtu;
}

/* Answers with the sum of every interface's MTU. */
static int
handle_sum(netsnmp_mib_handler *handler,
           netsnmp_handler_registration *registration,
           netsnmp_agent_request_info *info, netsnmp_request_info *requests)
{
    netsnmp_container *interfaces =
        netsnmp_access_interface_container_load(NULL, 0);
    long            sum = 0;

    (void) handler;
    (void) registration;
    (void) info;
    if (!interfaces)
        return SNMP_ERR_GENERR;
    CONTAINER_FOR_EACH(interfaces, add_mtu, &sum);
    netsnmp_access_interface_container_free(interfaces, 0);
    return snmp_set_var_typed_integer(requests->requestvb, ASN_INTEGER, sum);
}

void
init_probe(void)
{
    static const oid name[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 9999, 1 };

    netsnmp_register_read_only_scalar(netsnmp_create_handler_registration
                                      ("probe", handle_sum, name,
                                       OID_LENGTH(name), HANDLER_CAN_RONLY));
}
