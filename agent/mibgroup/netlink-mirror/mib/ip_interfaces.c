/*
 * IP-MIB ipv4InterfaceTable and ipv6InterfaceTable: the rows of ifTable that
 * have an address of the family.  Their sysctls change with no event, so each
 * is read when it is asked for.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if_arp.h>

#include "../index/addressed_links.h"
#include "../index/if_rows.h"
#include "../kernel/proc.h"
#include "tables.h"

enum { V4_REASMMAXSIZE = 2, V4_ENABLESTATUS, V4_RETRANSMITTIME };
enum {
    V6_REASMMAXSIZE = 2,
    V6_IDENTIFIER,
    V6_UNUSED,
    V6_ENABLESTATUS,
    V6_REACHABLETIME,
    V6_RETRANSMITTIME,
    V6_FORWARDING
};
enum { FORWARDING = 1, NOT_FORWARDING };

#define LARGEST_DATAGRAM 65535

static const oid ipv4_entry[] = { SNMP_OID_MIB2, 4, 28, 1 };
static const oid ipv6_entry[] = { SNMP_OID_MIB2, 4, 30, 1 };

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    const netsnmp_mirror_link *link = netsnmp_mirror_seek_addressed(query, from, found);
    const netsnmp_mirror_if_row *row;
    netsnmp_mirror_index next;

    while (link) {
        row = netsnmp_mirror_if_row_from(netsnmp_mirror_interfaces_of(query->netns),
                                         link->if_index, NULL);
        if (!row || row->link == link)
            return row;
        /* Skip all the links that ifTable hides. */
        next.length = 0;
        netsnmp_mirror_index_add(&next, SNMP_MAX(netsnmp_mirror_get32(row->key),
                                                 link->if_index + 1));
        link = netsnmp_mirror_seek_addressed(query, &next, found);
    }
    return NULL;
}

/* Returns 0 if the link has no such sysctl. */
static int
read_sysctl(const char *group, const netsnmp_mirror_if_row *row,
            const char *name, long *value)
{
    char            path[128];

    snprintf(path, sizeof(path), "/proc/sys/net/%s/%s/%s", group, row->link->name, name);
    return netsnmp_mirror_read_sysctl(path, value);
}

static int
get_time(const char *group, const netsnmp_mirror_if_row *row, const char *name,
         netsnmp_variable_list *var)
{
    long            milliseconds;

    if (!read_sysctl(group, row, name, &milliseconds))
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, milliseconds);
}

/* A modified EUI-64, for the types of link that stock makes one for. */
static int
get_identifier(const netsnmp_mirror_link *link, netsnmp_variable_list *var)
{
    const uint8_t  *mac = link->hardware_address;
    const uint8_t   identifier[] = {
        mac[0] ^ 2, mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]
    };

    switch (link->hardware_type) {
    case ARPHRD_ETHER:
    case ARPHRD_FDDI:
    case ARPHRD_IEEE802_TR:
        return netsnmp_mirror_set_string(var, identifier, sizeof(identifier));
    case ARPHRD_LOOPBACK:
        return netsnmp_mirror_set_string(var, identifier, 0);
    }
    return SNMP_NOSUCHINSTANCE;
}

static int
get_ipv4_column(netsnmp_mirror_query *query, const void *any_row, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_if_row *row = any_row;

    (void) query;
    switch (column) {
    case V4_REASMMAXSIZE:
        return netsnmp_mirror_set_integer(var, LARGEST_DATAGRAM);
    case V4_ENABLESTATUS:
        return netsnmp_mirror_set_integer(var, row->admin_status);
    case V4_RETRANSMITTIME:
        return get_time("ipv4/neigh", row, "retrans_time_ms", var);
    }
    return SNMP_NOSUCHINSTANCE;
}

static int
get_ipv6_column(netsnmp_mirror_query *query, const void *any_row, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_if_row *row = any_row;
    long            forwards;

    (void) query;
    switch (column) {
    case V6_REASMMAXSIZE:
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, LARGEST_DATAGRAM);
    case V6_IDENTIFIER:
        return get_identifier(row->link, var);
    case V6_ENABLESTATUS:
        return netsnmp_mirror_set_integer(var, row->admin_status);
    case V6_REACHABLETIME:
        return get_time("ipv6/neigh", row, "base_reachable_time_ms", var);
    case V6_RETRANSMITTIME:
        return get_time("ipv6/neigh", row, "retrans_time_ms", var);
    case V6_FORWARDING:
        if (read_sysctl("ipv6/conf", row, "forwarding", &forwards))
            return netsnmp_mirror_set_integer(var, forwards ? FORWARDING :
                                              NOT_FORWARDING);
    }
    return SNMP_NOSUCHINSTANCE;
}

static uint64_t
empty_ipv6_columns(netsnmp_mirror_query *query)
{
    (void) query;
    return NETSNMP_MIRROR_COLUMN(V6_UNUSED);
}

const netsnmp_mirror_table netsnmp_mirror_ipv4_interface_table = {
    .name = "ipv4InterfaceTable",
    .entry = ipv4_entry,
    .entry_length = OID_LENGTH(ipv4_entry),
    .columns = NETSNMP_MIRROR_COLUMNS(V4_REASMMAXSIZE, V4_RETRANSMITTIME),
    .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
    .rows = &netsnmp_mirror_ipv4_links,
    .seek = seek,
    .get_column = get_ipv4_column
};

const netsnmp_mirror_table netsnmp_mirror_ipv6_interface_table = {
    .name = "ipv6InterfaceTable",
    .entry = ipv6_entry,
    .entry_length = OID_LENGTH(ipv6_entry),
    .columns = NETSNMP_MIRROR_COLUMNS(V6_REASMMAXSIZE, V6_FORWARDING),
    .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
    .rows = &netsnmp_mirror_ipv6_links,
    .seek = seek,
    .get_column = get_ipv6_column,
    .empty_columns = empty_ipv6_columns
};
