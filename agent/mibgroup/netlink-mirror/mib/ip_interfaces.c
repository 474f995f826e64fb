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
#include "../netns/sampler.h"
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
enum { IPV4_RETRANSMIT, IPV6_RETRANSMIT, IPV6_REACHABLE, IPV6_FORWARDS, SYSCTLS };

#define LARGEST_DATAGRAM 65535

static const void *
seek(netsnmp_mirror_query *query, uint32_t *if_index)
{
    const netsnmp_mirror_link *link;

    while ((link = netsnmp_mirror_seek_addressed(query, if_index)) != NULL) {
        const netsnmp_mirror_if_row *row =
            netsnmp_mirror_if_row_from(netsnmp_mirror_interfaces_of(query->netns), *if_index, NULL);

        if (!row || row->link == link)
            return row;
        /* Skip all the links that ifTable hides. */
        *if_index = SNMP_MAX(netsnmp_mirror_get32(row->key), *if_index + 1);
    }
    return NULL;
}

/* -1 if the link has no such sysctl. */
static long
read_sysctl(int which, const netsnmp_mirror_link *link)
{
    static const char *const names[SYSCTLS][2] = {
        [IPV4_RETRANSMIT] = { "ipv4/neigh", "retrans_time_ms" },
        [IPV6_RETRANSMIT] = { "ipv6/neigh", "retrans_time_ms" },
        [IPV6_REACHABLE] = { "ipv6/neigh", "base_reachable_time_ms" },
        [IPV6_FORWARDS] = { "ipv6/conf", "forwarding" }
    };
    char            path[128];
    long            value;

    snprintf(path, sizeof(path), "/proc/sys/net/%s/%s/%s", names[which][0], link->name,
             names[which][1]);
    return netsnmp_mirror_read_sysctl(path, &value) ? value : -1;
}

static int
fetch_sysctls(netsnmp_mirror_socket *unused, const netsnmp_mirror_link *link, void *values)
{
    int             which;

    (void) unused;
    for (which = 0; which < SYSCTLS; which++)
        ((long *) values)[which] = read_sysctl(which, link);
    return 0;
}

/* Only a worker can read those of another namespace. */
static long
sysctl_of(netsnmp_mirror_query *query, const netsnmp_mirror_if_row *row, int which)
{
    static const netsnmp_mirror_source source = {
        SYSCTLS * sizeof(long), 0, NETSNMP_MIRROR_NO_SOCKET, NETSNMP_MIRROR_NO_SOCKET,
        fetch_sysctls, NULL
    };
    netsnmp_mirror_demand demand = { .source = &source, .link = row->link };
    const long     *values;

    if (!netsnmp_mirror_is_foreign(query->netns->place))
        return read_sysctl(which, row->link);
    demand.max_age = query->max_age;
    values = netsnmp_mirror_best_sample(query, &demand);
    return values ? values[which] : -1;
}

static int
set_time(netsnmp_variable_list *var, long milliseconds)
{
    if (milliseconds < 0)
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, (uint64_t) milliseconds);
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

    switch (column) {
    case V4_REASMMAXSIZE:
        return netsnmp_mirror_set_integer(var, LARGEST_DATAGRAM);
    case V4_ENABLESTATUS:
        return netsnmp_mirror_set_integer(var, row->admin_status);
    case V4_RETRANSMITTIME:
        return set_time(var, sysctl_of(query, row, IPV4_RETRANSMIT));
    }
    return SNMP_NOSUCHINSTANCE;
}

static int
get_ipv6_column(netsnmp_mirror_query *query, const void *any_row, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_if_row *row = any_row;
    long            forwards;

    switch (column) {
    case V6_REASMMAXSIZE:
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, LARGEST_DATAGRAM);
    case V6_IDENTIFIER:
        return get_identifier(row->link, var);
    case V6_ENABLESTATUS:
        return netsnmp_mirror_set_integer(var, row->admin_status);
    case V6_REACHABLETIME:
        return set_time(var, sysctl_of(query, row, IPV6_REACHABLE));
    case V6_RETRANSMITTIME:
        return set_time(var, sysctl_of(query, row, IPV6_RETRANSMIT));
    case V6_FORWARDING:
        forwards = sysctl_of(query, row, IPV6_FORWARDS);
        if (forwards >= 0)
            return netsnmp_mirror_set_integer(var, forwards ? FORWARDING :
                                              NOT_FORWARDING);
    }
    return SNMP_NOSUCHINSTANCE;
}

const netsnmp_mirror_table netsnmp_mirror_ipv4_interface_table = {
    .name = "ipv4InterfaceTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 4, 28, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(V4_REASMMAXSIZE, V4_RETRANSMITTIME),
    .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
    .rows = &netsnmp_mirror_ipv4_links,
    .seek_number = seek,
    .get_column = get_ipv4_column
};

const netsnmp_mirror_table netsnmp_mirror_ipv6_interface_table = {
    .name = "ipv6InterfaceTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 4, 30, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(V6_REASMMAXSIZE, V6_FORWARDING),
    .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
    .rows = &netsnmp_mirror_ipv6_links,
    .seek_number = seek,
    .get_column = get_ipv6_column,
    .holes = NETSNMP_MIRROR_COLUMN(V6_UNUSED)
};
