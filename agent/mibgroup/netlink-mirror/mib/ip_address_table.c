/* IP-MIB's ipAddressTable and ipAddressPrefixTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/ipaddress.h>

#include <linux/if_addr.h>

#include "mibII/mibII_common.h"
#include "if-mib/data_access/interface_private.h"
#include "ip-mib/ipAddressPrefixTable/ipAddressPrefixTable_constants.h"
#include "ip-mib/ipAddressTable/ipAddressTable_constants.h"
#include "util_funcs.h"

#include "../index/address_rows.h"
#include "tables.h"

/* The flags that /proc/net/if_inet6 has room for, which stock goes by. */
static unsigned
old_flags(const netsnmp_mirror_address *address)
{
    return address->flags & 0xff;
}

static u_char
origin(const netsnmp_mirror_address *address)
{
    const uint8_t  *bytes = address->local;

    if (address->family == NETSNMP_MIRROR_IPV4)
        return bytes[0] == 169 && bytes[1] == 254 ?
            IPADDRESSORIGINTC_RANDOM : IPADDRESSORIGINTC_MANUAL;
    if (address->flags & IFA_F_TEMPORARY)
        return IPADDRESSORIGINTC_RANDOM;
    if (!old_flags(address) || (bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80))
        return IPADDRESSORIGINTC_LINKLAYER;
    return IPADDRESSORIGINTC_MANUAL;
}

/* RFC 4293 has values that stock's list of them lacks. */
enum { STATUS_DUPLICATE = 7, STATUS_OPTIMISTIC = 8 };

static int
full_status(const netsnmp_mirror_address *address)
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

static u_char
stock_status(const netsnmp_mirror_address *address)
{
    unsigned        flags = old_flags(address);

    if (address->family == NETSNMP_MIRROR_IPV4 || !flags ||
        (flags & (IFA_F_PERMANENT | IFA_F_TEMPORARY)))
        return IPADDRESSSTATUSTC_PREFERRED;
    if (flags & IFA_F_DEPRECATED)
        return IPADDRESSSTATUSTC_DEPRECATED;
    return flags & IFA_F_TENTATIVE ?
        IPADDRESSSTATUSTC_TENTATIVE : IPADDRESSSTATUSTC_UNKNOWN;
}

static u_char
type(const netsnmp_mirror_address_row *row)
{
    return row->is_broadcast ? IPADDRESSTYPE_BROADCAST : IPADDRESSTYPE_UNICAST;
}

static u_char
storage_type(const netsnmp_mirror_address *address)
{
    return origin(address) == IPADDRESSORIGINTC_LINKLAYER ?
        STORAGETYPE_PERMANENT : STORAGETYPE_VOLATILE;
}

static int
set_prefix_pointer(netsnmp_variable_list *var, const netsnmp_mirror_address_row *row)
{
    const netsnmp_mirror_table *prefixes = &netsnmp_mirror_ip_address_prefix_table;
    netsnmp_mirror_index pointer;

    pointer.length = prefixes->entry_length;
    memcpy(pointer.id, prefixes->entry, pointer.length * sizeof(oid));
    netsnmp_mirror_index_add(&pointer, COLUMN_IPADDRESSPREFIXORIGIN);
    netsnmp_mirror_add_prefix_index(&pointer, row);
    return netsnmp_mirror_set_oid(var, pointer.id, pointer.length);
}

static int
get_address_column(netsnmp_mirror_query *query, const void *data, oid column,
                   netsnmp_variable_list *var)
{
    const netsnmp_mirror_address_row *row = data;
    const netsnmp_mirror_address *address = row->address;

    switch (column) {
    case COLUMN_IPADDRESSIFINDEX:
        return netsnmp_mirror_set_integer(var, (long) address->if_index);
    case COLUMN_IPADDRESSTYPE:
        return netsnmp_mirror_set_integer(var, type(row));
    case COLUMN_IPADDRESSPREFIX:
        return set_prefix_pointer(var, row);
    case COLUMN_IPADDRESSORIGIN:
        return netsnmp_mirror_set_integer(var, origin(address));
    case COLUMN_IPADDRESSSTATUS:
        return netsnmp_mirror_set_integer(var,
                                          NETSNMP_MIRROR_SHOWS(query->netns->settings, ADDRESSES) ?
                                          full_status(address) : stock_status(address));
    case COLUMN_IPADDRESSCREATED:
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, row->stamps.created);
    case COLUMN_IPADDRESSLASTCHANGED:
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS,
                                           SNMP_MAX(row->stamps.changed,
                                                    address->stamps.changed));
    case COLUMN_IPADDRESSROWSTATUS:
        return netsnmp_mirror_set_integer(var, ROWSTATUS_ACTIVE);
    case COLUMN_IPADDRESSSTORAGETYPE:
        return netsnmp_mirror_set_integer(var, storage_type(address));
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

const netsnmp_mirror_table netsnmp_mirror_ip_address_table = {
    .name = "ipAddressTable",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 4, 34, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IPADDRESSIFINDEX,
                                      COLUMN_IPADDRESSSTORAGETYPE),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ADDRESSES),
    .rows = &netsnmp_mirror_address_rows,
    .seek = netsnmp_mirror_seek_address_row,
    .get_column = get_address_column
};

static int
set_lifetime(netsnmp_variable_list *var, const netsnmp_mirror_address *address,
             uint32_t lifetime)
{
    uint32_t        elapsed = netsnmp_mirror_seconds() - address->read_at;

    if (address->family == NETSNMP_MIRROR_IPV4)
        lifetime = NETSNMP_MIRROR_FOREVER;
    if (lifetime != NETSNMP_MIRROR_FOREVER)
        lifetime -= SNMP_MIN(lifetime, elapsed);
    return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, lifetime);
}

/* Stock's own listener notes the flags that router advertisements bring to its namespace. */
static prefix_cbx
advertised(const netsnmp_mirror_netns *netns, const netsnmp_mirror_address *address)
{
    prefix_cbx      flags;

    memset(&flags, 0, sizeof(flags));
#ifdef NETSNMP_ENABLE_IPV6
    if (address->family == NETSNMP_MIRROR_IPV6 && prefix_head_list &&
        !netsnmp_mirror_is_foreign(netns->place)) {
        char            text[2 * sizeof(address->local) + 1];
        size_t          i;

        for (i = 0; i < sizeof(address->local); i++)
            snprintf(text + 2 * i, 3, "%02x", address->local[i]);
        if (net_snmp_find_prefix_info(&prefix_head_list, text, &flags) >= 0)
            return flags;
    }
#else
    (void) netns, (void) address;
#endif
    flags.ipAddressPrefixOnLinkFlag = TV_TRUE;
    flags.ipAddressPrefixAutonomousFlag = TV_FALSE;
    return flags;
}

static int
get_prefix_column(netsnmp_mirror_query *query, const void *data, oid column,
                  netsnmp_variable_list *var)
{
    const netsnmp_mirror_address *address =
        ((const netsnmp_mirror_address_row *) data)->address;
    u_long          prefix_origin;
    int             flags = (int) old_flags(address);

#ifdef NETSNMP_MIRROR_STOCK_DROPS_ADDRESS_FLAGS
    if (!NETSNMP_MIRROR_SHOWS(query->netns->settings, ADDRESSES))
        flags = 0;
#endif
    switch (column) {
    case COLUMN_IPADDRESSPREFIXORIGIN:
        netsnmp_ipaddress_prefix_origin_copy(&prefix_origin, origin(address), flags,
                                             address->family);
        return netsnmp_mirror_set_integer(var, (long) prefix_origin);
    case COLUMN_IPADDRESSPREFIXONLINKFLAG:
        return netsnmp_mirror_set_integer(var, (long)
            advertised(query->netns, address).ipAddressPrefixOnLinkFlag);
    case COLUMN_IPADDRESSPREFIXAUTONOMOUSFLAG:
        return netsnmp_mirror_set_integer(var, (long)
            advertised(query->netns, address).ipAddressPrefixAutonomousFlag);
    case COLUMN_IPADDRESSPREFIXADVPREFERREDLIFETIME:
        return set_lifetime(var, address, address->preferred_lifetime);
    case COLUMN_IPADDRESSPREFIXADVVALIDLIFETIME:
        return set_lifetime(var, address, address->valid_lifetime);
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

const netsnmp_mirror_table netsnmp_mirror_ip_address_prefix_table = {
    .name = "ipAddressPrefixTable",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 2, 1, 4, 32, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IPADDRESSPREFIXORIGIN,
                                      COLUMN_IPADDRESSPREFIXADVVALIDLIFETIME),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ADDRESSES),
    .rows = &netsnmp_mirror_address_rows,
    .seek = netsnmp_mirror_seek_prefix_row,
    .get_column = get_prefix_column
};
