/*
 * EtherLike-MIB dot3StatsTable, indexed by ifIndex.  Which kernel counter
 * fills which column is the choice of stock, however odd it looks.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/ethtool.h>

#include "../handler/codec.h"
#include "../rows/ethtool_links.h"
#include "../store/objects.h"
#include "dot3_stats.h"

enum {
    COLUMN_INDEX = 1,
    COLUMN_FCSERRORS = 3,
    COLUMN_SINGLECOLLISIONFRAMES = 4,
    COLUMN_DEFERREDTRANSMISSIONS = 7,
    COLUMN_INTERNALMACTRANSMITERRORS = 10,
    COLUMN_CARRIERSENSEERRORS = 11,
    COLUMN_FRAMETOOLONGS = 13,
    COLUMN_INTERNALMACRECEIVEERRORS = 16,
    COLUMN_DUPLEXSTATUS = 19,
    COLUMN_LAST = 21
};
enum { STATUS_UNKNOWN = 1, STATUS_HALF_DUPLEX, STATUS_FULL_DUPLEX };

#define COLUMN(name) NETSNMP_MIRROR_COLUMN(COLUMN_##name)
#define COMMON_COLUMNS \
    (COLUMN(INDEX) | COLUMN(FCSERRORS) | COLUMN(DEFERREDTRANSMISSIONS) | \
     COLUMN(INTERNALMACTRANSMITERRORS) | COLUMN(CARRIERSENSEERRORS) | \
     COLUMN(FRAMETOOLONGS) | COLUMN(INTERNALMACRECEIVEERRORS))

static const oid entry[] = { SNMP_OID_MIB2, 10, 7, 2, 1 };

static netsnmp_mirror_link_samples link_errors, link_modes;
static int      row_in_doubt;

static const void *
found_link(const netsnmp_mirror_link *link, netsnmp_mirror_index *found)
{
    found->length = 0;
    if (link)
        netsnmp_mirror_index_add(found, link->if_index);
    return link;
}

static int
set_counter(netsnmp_variable_list *var, uint32_t count)
{
    return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, count);
}

/*
 * Until 5.9.4
 */

static const void *
seek_ethtool_link(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    uint32_t        least;

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    return found_link(netsnmp_mirror_ethtool_link_from(least, &row_in_doubt),
                      found);
}

static uint64_t
empty_ethtool_columns(void)
{
    return ~(COMMON_COLUMNS | COLUMN(DUPLEXSTATUS) |
             netsnmp_mirror_driver_counters());
}

static int
get_duplex(const netsnmp_mirror_link *link, netsnmp_variable_list *var)
{
    const netsnmp_mirror_link_mode *mode =
        netsnmp_mirror_link_sample(&link_modes, link);
    long            status = STATUS_UNKNOWN;

    if (mode && mode->supported && mode->duplex == DUPLEX_HALF)
        status = STATUS_HALF_DUPLEX;
    if (mode && mode->supported && mode->duplex == DUPLEX_FULL)
        status = STATUS_FULL_DUPLEX;
    return netsnmp_mirror_set_integer(var, status);
}

static int
get_ethtool_column(const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;
    const netsnmp_mirror_link_errors *errors;
    const uint32_t *from_driver;

    if (row_in_doubt)
        return SNMP_ERR_GENERR;
    if (column == COLUMN_INDEX)
        return netsnmp_mirror_set_integer(var, link->if_index);
    if (column == COLUMN_DUPLEXSTATUS)
        return get_duplex(link, var);
    from_driver = netsnmp_mirror_driver_count(link, column);
    if (from_driver)
        return set_counter(var, *from_driver);
    if (!(NETSNMP_MIRROR_COLUMN(column) & COMMON_COLUMNS))
        return SNMP_NOSUCHINSTANCE;

    errors = netsnmp_mirror_link_sample(&link_errors, link);
    if (!errors)
        return netsnmp_mirror_no_sample(&link_errors);
    switch (column) {
    case COLUMN_FCSERRORS:
        return set_counter(var, errors->rx_crc_errors);
    case COLUMN_DEFERREDTRANSMISSIONS:
        return set_counter(var, errors->tx_dropped);
    case COLUMN_INTERNALMACTRANSMITERRORS:
        return set_counter(var, errors->tx_fifo_errors);
    case COLUMN_CARRIERSENSEERRORS:
        return set_counter(var, errors->tx_carrier_errors);
    case COLUMN_FRAMETOOLONGS:
        return set_counter(var, errors->rx_frame_errors);
    case COLUMN_INTERNALMACRECEIVEERRORS:
        return set_counter(var, errors->rx_fifo_errors);
    }
    return SNMP_NOSUCHINSTANCE;
}

/*
 * From 5.9.5
 */

static const void *
seek_any_link(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    netsnmp_btree_cursor cursor;
    uint32_t        least;
    uint8_t         key[4];

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    netsnmp_mirror_put32(key, least);
    return found_link(netsnmp_mirror_first(NETSNMP_MIRROR_LINKS, key, &cursor),
                      found);
}

static uint64_t
empty_netlink_columns(void)
{
    return ~(COMMON_COLUMNS | COLUMN(SINGLECOLLISIONFRAMES));
}

static int
get_netlink_column(const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;
    const netsnmp_mirror_link_errors *errors;

    if (column == COLUMN_INDEX)
        return netsnmp_mirror_set_integer(var, link->if_index);
    errors = netsnmp_mirror_link_sample(&link_errors, link);
    if (!errors)
        return netsnmp_mirror_no_sample(&link_errors);
    switch (column) {
    case COLUMN_FCSERRORS:
        return set_counter(var, errors->rx_errors);
    case COLUMN_SINGLECOLLISIONFRAMES:
        return set_counter(var, errors->tx_aborted_errors);
    case COLUMN_DEFERREDTRANSMISSIONS:
        return set_counter(var, errors->tx_errors);
    case COLUMN_INTERNALMACTRANSMITERRORS:
        return set_counter(var, errors->tx_dropped);
    case COLUMN_CARRIERSENSEERRORS:
        return set_counter(var, errors->tx_carrier_errors);
    case COLUMN_FRAMETOOLONGS:
        return set_counter(var, errors->multicast);
    case COLUMN_INTERNALMACRECEIVEERRORS:
        return set_counter(var, errors->rx_dropped + errors->rx_missed_errors);
    }
    return SNMP_NOSUCHINSTANCE;
}

static netsnmp_mirror_link_samples
samples_of(const netsnmp_mirror_source *source)
{
    return netsnmp_mirror_link_samples_for(source, entry, OID_LENGTH(entry));
}

static void
serve(netsnmp_mirror_table *table)
{
    table->name = "dot3StatsTable";
    table->entry = entry;
    table->entry_length = OID_LENGTH(entry);
    table->columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_LAST);
    table->needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS);
    link_errors = samples_of(&netsnmp_mirror_netlink_errors);
    netsnmp_mirror_serve(table);
}

void
netsnmp_mirror_serve_dot3_from_ethtool(void)
{
    static netsnmp_mirror_table table = {
        .seek = seek_ethtool_link,
        .get_column = get_ethtool_column,
        .empty_columns = empty_ethtool_columns
    };

    link_modes = samples_of(&netsnmp_mirror_link_modes);
    netsnmp_mirror_ethtool_links_setup(samples_of(&netsnmp_mirror_ethtool_errors));
    serve(&table);
}

void
netsnmp_mirror_serve_dot3_from_netlink(void)
{
    static netsnmp_mirror_table table = {
        .seek = seek_any_link,
        .get_column = get_netlink_column,
        .empty_columns = empty_netlink_columns
    };

    serve(&table);
}
