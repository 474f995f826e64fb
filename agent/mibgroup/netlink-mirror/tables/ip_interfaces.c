/*
 * IP-MIB ipv4InterfaceTable and ipv6InterfaceTable: the rows of ifTable that
 * have an address of the family.  Their sysctls change with no event, so each
 * is read when it is asked for.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <fcntl.h>
#include <unistd.h>
#include <net/if_arp.h>

#include "if-mib/ifTable/ifTable.h"

#include "../handler/codec.h"
#include "../rows/addressed_links.h"
#include "../rows/if_rows.h"
#include "ip_interfaces.h"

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

static netsnmp_container *ipv4_container, *ipv6_container;

static const void *
seek(enum netsnmp_mirror_address_kind kind, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    const netsnmp_mirror_link *link =
        netsnmp_mirror_seek_addressed(kind, from, found);
    const netsnmp_mirror_if_row *row;
    netsnmp_mirror_index next;

    while (link) {
        row = netsnmp_mirror_if_row_from(link->if_index, NULL);
        if (!row || row->link == link)
            return row;
        /* Skip all the links that ifTable hides. */
        next.length = 0;
        netsnmp_mirror_index_add(&next, SNMP_MAX(netsnmp_mirror_get32(row->key),
                                                 link->if_index + 1));
        link = netsnmp_mirror_seek_addressed(kind, &next, found);
    }
    return NULL;
}

static const void *
seek_ipv4(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    return seek(NETSNMP_MIRROR_ANY_IPV4, from, found);
}

static const void *
seek_ipv6(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    return seek(NETSNMP_MIRROR_ANY_IPV6, from, found);
}

/* Returns 0 if the link has no such sysctl. */
static int
read_sysctl(const char *group, const netsnmp_mirror_if_row *row,
            const char *name, long *value)
{
    char            text[128];
    ssize_t         size;
    int             fd;

    snprintf(text, sizeof(text), "/proc/sys/net/%s/%s/%s", group,
             row->link->name, name);
    fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    size = read(fd, text, sizeof(text) - 1);
    close(fd);
    if (size <= 0)
        return 0;
    text[size] = '\0';
    *value = strtol(text, NULL, 10);
    return 1;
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
get_ipv4_column(const void *any_row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_if_row *row = any_row;

    switch (column) {
    case V4_REASMMAXSIZE:
        return netsnmp_mirror_set_integer(var, LARGEST_DATAGRAM);
    case V4_ENABLESTATUS:
        return netsnmp_mirror_set_integer(var,
                                          row->stock->data.ifentry->admin_status);
    case V4_RETRANSMITTIME:
        return get_time("ipv4/neigh", row, "retrans_time_ms", var);
    }
    return SNMP_NOSUCHINSTANCE;
}

static int
get_ipv6_column(const void *any_row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_if_row *row = any_row;
    long            forwards;

    switch (column) {
    case V6_REASMMAXSIZE:
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, LARGEST_DATAGRAM);
    case V6_IDENTIFIER:
        return get_identifier(row->link, var);
    case V6_ENABLESTATUS:
        return netsnmp_mirror_set_integer(var,
                                          row->stock->data.ifentry->admin_status);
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
empty_ipv6_columns(void)
{
    return NETSNMP_MIRROR_COLUMN(V6_UNUSED);
}

/* Stock's tables hold ifTable's own rows.  It fails every SET, in the end. */
static void
lend(netsnmp_container *container, const netsnmp_mirror_if_row *row)
{
    netsnmp_mirror_if_row_at(row->link->if_index)->lent++;
    if (!CONTAINER_FIND(container, row->stock))
        CONTAINER_INSERT(container, row->stock);
}

static void
take_back(netsnmp_container *container, const netsnmp_mirror_index *index)
{
    CONTAINER_CLEAR(container, NULL, NULL);
    if (index->length == 1)
        netsnmp_mirror_if_row_reclaim(index->id[0]);
}

static void
lend_ipv4(const void *row, netsnmp_container *no_cache)
{
    (void) no_cache;
    lend(ipv4_container, row);
}

static void
lend_ipv6(const void *row, netsnmp_container *no_cache)
{
    (void) no_cache;
    lend(ipv6_container, row);
}

static void
take_back_ipv4(const netsnmp_mirror_index *index)
{
    take_back(ipv4_container, index);
}

static void
take_back_ipv6(const netsnmp_mirror_index *index)
{
    take_back(ipv6_container, index);
}

void
netsnmp_mirror_serve_ipv4_interfaces(netsnmp_container *container,
                                     void (*changed)(u_long))
{
    static const oid entry[] = { SNMP_OID_MIB2, 4, 28, 1 };
    static const netsnmp_mirror_table table = {
        .name = "ipv4InterfaceTable",
        .entry = entry,
        .entry_length = OID_LENGTH(entry),
        .columns = NETSNMP_MIRROR_COLUMNS(V4_REASMMAXSIZE, V4_RETRANSMITTIME),
        .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
        .seek = seek_ipv4,
        .get_column = get_ipv4_column,
        .lend_row = lend_ipv4,
        .after_set = take_back_ipv4
    };

    ipv4_container = container;
    netsnmp_mirror_track_addressed(NETSNMP_MIRROR_ANY_IPV4, changed);
    netsnmp_mirror_serve(&table);
}

void
netsnmp_mirror_serve_ipv6_interfaces(netsnmp_container *container,
                                     void (*changed)(u_long))
{
    static const oid entry[] = { SNMP_OID_MIB2, 4, 30, 1 };
    static const netsnmp_mirror_table table = {
        .name = "ipv6InterfaceTable",
        .entry = entry,
        .entry_length = OID_LENGTH(entry),
        .columns = NETSNMP_MIRROR_COLUMNS(V6_REASMMAXSIZE, V6_FORWARDING),
        .needs = NETSNMP_MIRROR_ADDRESSED_LINKS_NEED,
        .seek = seek_ipv6,
        .get_column = get_ipv6_column,
        .empty_columns = empty_ipv6_columns,
        .lend_row = lend_ipv6,
        .after_set = take_back_ipv6
    };

    ipv6_container = container;
    netsnmp_mirror_track_addressed(NETSNMP_MIRROR_ANY_IPV6, changed);
    netsnmp_mirror_serve(&table);
}
