#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include "mibII/mibII_common.h"
#include "if-mib/data_access/interface_ioctl.h"
#include "if-mib/ifTable/ifTable.h"

#include "../mirror.h"
#include "../stock_hooks.h"
#include "detail.h"
#include "if_entry.h"
#include "if_values.h"

static void
follow_name(netsnmp_interface_entry *entry, const netsnmp_mirror_link *link)
{
    char           *name = strdup(link->name), *description = strdup(link->name);

    if (!name || !description) {
        free(name);
        free(description);
        netsnmp_mirror_out_of_memory();
        return;
    }
    free(entry->name);
    free(entry->descr);
    entry->name = name;
    entry->descr = description;
}

static void
describe_hardware(netsnmp_interface_entry *entry, const netsnmp_mirror_link *link)
{
    if (link->has_device || !link->kind[0])
        netsnmp_linux_interface_describe(entry);
}

ifTable_rowreq_ctx *
netsnmp_mirror_if_entry_new(const netsnmp_mirror_link *link)
{
    netsnmp_interface_entry *entry =
        netsnmp_access_interface_entry_create(link->name, link->if_index);
    ifTable_rowreq_ctx *stock = NULL;

    if (!entry)
        return NULL;
    entry->paddr_len = sizeof(link->hardware_address);
    entry->paddr = malloc(entry->paddr_len);
    if (entry->name && entry->descr && entry->paddr)
        stock = ifTable_allocate_rowreq_ctx(entry);
    if (!stock) {
        netsnmp_access_interface_entry_free(entry);
        return NULL;
    }
    entry->ns_flags = NETSNMP_INTERFACE_FLAGS_ACTIVE |
        NETSNMP_INTERFACE_FLAGS_HAS_BYTES | NETSNMP_INTERFACE_FLAGS_HAS_DROPS |
        NETSNMP_INTERFACE_FLAGS_HAS_MCAST_PKTS |
        NETSNMP_INTERFACE_FLAGS_HAS_HIGH_SPEED |
        NETSNMP_INTERFACE_FLAGS_HAS_HIGH_BYTES |
        NETSNMP_INTERFACE_FLAGS_HAS_HIGH_PACKETS |
        NETSNMP_INTERFACE_FLAGS_CALCULATE_UCAST;
    entry->oper_status = IFOPERSTATUS_DOWN;
    describe_hardware(entry, link);
    /* What ifTable_indexes_set() does, without its trip through a varbind. */
    stock->tbl_idx.ifIndex = (long) link->if_index;
    stock->oid_tmp[0] = link->if_index;
    stock->oid_idx.len = 1;
    return stock;
}

void
netsnmp_mirror_if_entry_fill(netsnmp_mirror_if_row *row)
{
    const netsnmp_mirror_link *link = row->link;
    netsnmp_interface_entry *entry = row->stock->data.ifentry;

    if (strcmp(entry->name, link->name) != 0) {
        follow_name(entry, link);
        describe_hardware(entry, link);
        netsnmp_mirror_if_outdate_counters(row);
    }
    memcpy(entry->paddr, link->hardware_address, sizeof(link->hardware_address));
    entry->type = netsnmp_convert_arphrd_type(link->hardware_type);
    netsnmp_process_link_flags(entry, link->flags & 0xffff);
    entry->mtu = link->mtu;
    entry->promiscuous = (link->flags & IFF_PROMISC) != 0;

    row->asks_speed = entry->type == IANAIFTYPE_ETHERNETCSMACD;
    if (!row->asks_speed)
        netsnmp_access_interface_entry_guess_speed(entry);
    if (netsnmp_mirror_full_detail) {
        row->asks_speed = 1;
        netsnmp_mirror_full_detail->refine_interface(entry, link);
    }
    netsnmp_access_interface_entry_overrides(entry);
    if (netsnmp_access_interface_entry_overrides_get(entry->name))
        row->asks_speed = 0;
}
