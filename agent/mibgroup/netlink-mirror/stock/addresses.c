/* SETs of ipAddressTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/ipaddress.h>

#include <net/if.h>

#include "ip-mib/data_access/ipaddress_ioctl.h"
#include "ip-mib/ipAddressTable/ipAddressTable.h"

#include "../index/address_rows.h"
#include "modules.h"

static void
lend(const netsnmp_mirror_loan *loan)
{
    const netsnmp_mirror_address_row *row = loan->row;
    const netsnmp_mirror_address *address = row->address;
    u_char          size = NETSNMP_MIRROR_ADDRESS_SIZE(address->family);
    netsnmp_ipaddress_entry *entry;
    ipAddressTable_rowreq_ctx *stock;

    /* Stock's code knows no zones, and refuses them as new rows. */
    if (row->key[1] != size || !(entry = netsnmp_access_ipaddress_entry_create()))
        return;
    memcpy(entry->ia_address, row->key + 2, size);
    entry->ia_address_len = size;
    entry->if_index = netsnmp_mirror_kernel_index(loan->query->netns, address->if_index);
    entry->ia_prefix_len = address->prefix_length;
    entry->ia_type = netsnmp_mirror_loan_value(loan, COLUMN_IPADDRESSTYPE);
    entry->ia_status = netsnmp_mirror_loan_value(loan, COLUMN_IPADDRESSSTATUS);
    entry->ia_origin = netsnmp_mirror_loan_value(loan, COLUMN_IPADDRESSORIGIN);
    entry->ia_storagetype = netsnmp_mirror_loan_value(loan, COLUMN_IPADDRESSSTORAGETYPE);
    if (!row->is_broadcast)
        memcpy(netsnmp_ioctl_ipaddress_extras_get(entry)->name, address->label,
               sizeof(address->label));

    stock = ipAddressTable_allocate_rowreq_ctx(entry, NULL);
    if (!stock) {
        netsnmp_access_ipaddress_entry_free(entry);
        return;
    }
    stock->ipAddressRowStatus = ROWSTATUS_ACTIVE;
    if (ipAddressTable_indexes_set(stock, size, entry->ia_address, size) !=
        MFD_SUCCESS || CONTAINER_INSERT(loan->container, stock) != 0)
        ipAddressTable_release_rowreq_ctx(stock);
}

const netsnmp_mirror_stock_module netsnmp_mirror_stock_addresses = {
    .lend = lend,
    .if_index_column = COLUMN_IPADDRESSIFINDEX
};
