/* SETs of ipNetToPhysicalTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "ip-mib/inetNetToMediaTable/inetNetToMediaTable.h"

#include "modules.h"

/* Stock refuses every SET, but how depends on whether the row exists. */
static void
lend(const netsnmp_mirror_loan *loan)
{
    const netsnmp_mirror_neighbour *neighbour = loan->row;
    size_t          size = NETSNMP_MIRROR_ADDRESS_SIZE(neighbour->family);
    netsnmp_arp_entry *entry = netsnmp_access_arp_entry_create();
    inetNetToMediaTable_rowreq_ctx *lent =
        entry ? inetNetToMediaTable_allocate_rowreq_ctx(entry, NULL) : NULL;

    if (!lent) {
        netsnmp_access_arp_entry_free(entry);
        return;
    }
    entry->if_index = neighbour->if_index;
    entry->arp_ipaddress_len = size;
    memcpy(entry->arp_ipaddress, neighbour->address, size);
    entry->arp_type = netsnmp_mirror_loan_value(loan, COLUMN_INETNETTOMEDIATYPE);
    entry->arp_state = netsnmp_mirror_loan_value(loan, COLUMN_INETNETTOMEDIASTATE);
    lent->inetNetToMediaRowStatus = ROWSTATUS_ACTIVE;
    if (inetNetToMediaTable_indexes_set(lent, entry->if_index, neighbour->family,
                                        (char *) entry->arp_ipaddress,
                                        size) != MFD_SUCCESS ||
        CONTAINER_INSERT(loan->container, lent) != 0)
        inetNetToMediaTable_release_rowreq_ctx(lent);
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_neighbours = { .lend = lend };
