/*
 * EtherLike-MIB dot3StatsTable, indexed by ifIndex.  Which kernel counter
 * fills which column is the choice of stock, however odd it looks.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <linux/ethtool.h>

#include "../index/ethtool_links.h"
#include "../index/if_kept.h"
#include "tables.h"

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

/*
 * Until 5.9.4
 */

struct ethtool_row {
    const netsnmp_mirror_link *link;
    int             unknown;    /* whether the link has a row at all */
};

static const void *
seek_ethtool_link(netsnmp_mirror_query *query, uint32_t *if_index)
{
    struct ethtool_row row;

    row.link = netsnmp_mirror_ethtool_link_from(query, *if_index, &row.unknown);
    if (!row.link)
        return NULL;
    *if_index = row.link->if_index;
    return NETSNMP_MIRROR_KEEP_ROW(query, row);
}

static uint64_t
empty_ethtool_columns(netsnmp_mirror_query *query)
{
    return ~(COMMON_COLUMNS | COLUMN(DUPLEXSTATUS) |
             netsnmp_mirror_driver_counters(query));
}

static int
get_duplex(netsnmp_mirror_query *query, const netsnmp_mirror_link *link, netsnmp_variable_list *var)
{
    int             failure;
    const netsnmp_mirror_link_mode *mode =
        netsnmp_mirror_link_sample(query, &netsnmp_mirror_link_modes, link, &failure);
    long            status = STATUS_UNKNOWN;

    if (mode && mode->supported && mode->duplex == DUPLEX_HALF)
        status = STATUS_HALF_DUPLEX;
    if (mode && mode->supported && mode->duplex == DUPLEX_FULL)
        status = STATUS_FULL_DUPLEX;
    return netsnmp_mirror_set_integer(var, status);
}

static int
get_ethtool_column(netsnmp_mirror_query *query, const void *row, oid column,
                   netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = ((const struct ethtool_row *) row)->link;
    const netsnmp_mirror_link_errors *errors;
    int             failure;
    const uint32_t *from_driver;

    if (((const struct ethtool_row *) row)->unknown)
        return SNMP_ERR_GENERR;
    if (column == COLUMN_INDEX)
        return netsnmp_mirror_set_integer(var, link->if_index);
    if (column == COLUMN_DUPLEXSTATUS)
        return get_duplex(query, link, var);
    from_driver = netsnmp_mirror_driver_count(query, link, column);
    if (from_driver)
        return netsnmp_mirror_set_counter(var, *from_driver);
    if (!(NETSNMP_MIRROR_COLUMN(column) & COMMON_COLUMNS))
        return SNMP_NOSUCHINSTANCE;

    errors = netsnmp_mirror_link_sample(query, &netsnmp_mirror_netlink_errors, link, &failure);
    if (!errors)
        return failure;
    switch (column) {
    case COLUMN_FCSERRORS:
        return netsnmp_mirror_set_counter(var, errors->rx_crc_errors);
    case COLUMN_DEFERREDTRANSMISSIONS:
        return netsnmp_mirror_set_counter(var, errors->tx_dropped);
    case COLUMN_INTERNALMACTRANSMITERRORS:
        return netsnmp_mirror_set_counter(var, errors->tx_fifo_errors);
    case COLUMN_CARRIERSENSEERRORS:
        return netsnmp_mirror_set_counter(var, errors->tx_carrier_errors);
    case COLUMN_FRAMETOOLONGS:
        return netsnmp_mirror_set_counter(var, errors->rx_frame_errors);
    case COLUMN_INTERNALMACRECEIVEERRORS:
        return netsnmp_mirror_set_counter(var, errors->rx_fifo_errors);
    }
    return SNMP_NOSUCHINSTANCE;
}

/*
 * From 5.9.5
 */

static const void *
seek_any_link(netsnmp_mirror_query *query, uint32_t *if_index)
{
    const netsnmp_mirror_link *link = netsnmp_mirror_kept_link_from(query->netns, *if_index);

    if (link)
        *if_index = link->if_index;
    return link;
}

static int
get_netlink_column(netsnmp_mirror_query *query, const void *row, oid column,
                   netsnmp_variable_list *var)
{
    const netsnmp_mirror_link *link = row;
    const netsnmp_mirror_link_errors *errors;
    int             failure;

    if (column == COLUMN_INDEX)
        return netsnmp_mirror_set_integer(var, link->if_index);
    errors = netsnmp_mirror_link_sample(query, &netsnmp_mirror_netlink_errors, link, &failure);
    if (!errors)
        return failure;
    switch (column) {
    case COLUMN_FCSERRORS:
        return netsnmp_mirror_set_counter(var, errors->rx_errors);
    case COLUMN_SINGLECOLLISIONFRAMES:
        return netsnmp_mirror_set_counter(var, errors->tx_aborted_errors);
    case COLUMN_DEFERREDTRANSMISSIONS:
        return netsnmp_mirror_set_counter(var, errors->tx_errors);
    case COLUMN_INTERNALMACTRANSMITERRORS:
        return netsnmp_mirror_set_counter(var, errors->tx_dropped);
    case COLUMN_CARRIERSENSEERRORS:
        return netsnmp_mirror_set_counter(var, errors->tx_carrier_errors);
    case COLUMN_FRAMETOOLONGS:
        return netsnmp_mirror_set_counter(var, errors->multicast);
    case COLUMN_INTERNALMACRECEIVEERRORS:
        return netsnmp_mirror_set_counter(var, errors->rx_dropped + errors->rx_missed_errors);
    }
    return SNMP_NOSUCHINSTANCE;
}

const netsnmp_mirror_table netsnmp_mirror_dot3_from_ethtool = {
    .name = "dot3StatsTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 10, 7, 2, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_LAST),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek_number = seek_ethtool_link,
    .get_column = get_ethtool_column,
    .empty_columns = empty_ethtool_columns
};

const netsnmp_mirror_table netsnmp_mirror_dot3_from_netlink = {
    .name = "dot3StatsTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 10, 7, 2, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_LAST),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek_number = seek_any_link,
    .get_column = get_netlink_column,
    .holes = ~(COMMON_COLUMNS | COLUMN(SINGLECOLLISIONFRAMES))
};
