/* IF-MIB's ifTable and ifXTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "if-mib/ifTable/ifTable_constants.h"
#include "if-mib/ifXTable/ifXTable_constants.h"

#include "../index/if_detail.h"
#include "../index/if_rows.h"
#include "tables.h"

#define COUNTERS netsnmp_mirror_if_counters(query, row)

static int
set_speed(netsnmp_mirror_query *query, const netsnmp_mirror_if_row *row, uint64_t unit,
          netsnmp_variable_list *var)
{
    uint64_t        speed;

    if (!netsnmp_mirror_if_speed(query, row, &speed))
        return SNMP_ERR_GENERR;
    return netsnmp_mirror_set_gauge(var, SNMP_MIN(speed / unit, UINT32_MAX));
}

static uint64_t
in_unicasts(const netsnmp_mirror_counters *counters)
{
    return counters->in_packets - counters->in_multicasts;
}

static int
get_if_column(netsnmp_mirror_query *query, const void *data, oid column,
              netsnmp_variable_list *var)
{
    const netsnmp_mirror_if_row *row = data;
    const netsnmp_mirror_link *link = row->link;

    switch (column) {
    case COLUMN_IFINDEX:
        return netsnmp_mirror_set_integer(var, (long) netsnmp_mirror_get32(row->key));
    case COLUMN_IFDESCR:
        return netsnmp_mirror_set_text(var, netsnmp_mirror_if_description(row));
    case COLUMN_IFTYPE:
        return netsnmp_mirror_set_integer(var,
                                          netsnmp_mirror_if_type(query->netns->settings, link));
    case COLUMN_IFMTU:
        return netsnmp_mirror_set_integer(var, (long) link->mtu);
    case COLUMN_IFSPEED:
        return set_speed(query, row, 1, var);
    case COLUMN_IFPHYSADDRESS:
#ifdef NETSNMP_MIRROR_STOCK_DUMPS_LINKS
        return netsnmp_mirror_set_string(var, link->whole_address, link->whole_address_length);
#else
        return netsnmp_mirror_set_mac(var, link->hardware_address);
#endif
    case COLUMN_IFADMINSTATUS:
        return netsnmp_mirror_set_integer(var, row->admin_status);
    case COLUMN_IFOPERSTATUS:
        return netsnmp_mirror_set_integer(var, row->oper_status);
    case COLUMN_IFLASTCHANGE:
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, row->last_change);
    case COLUMN_IFINOCTETS:
        return netsnmp_mirror_set_counter(var, COUNTERS->in_octets);
    case COLUMN_IFINUCASTPKTS:
        return netsnmp_mirror_set_counter(var, in_unicasts(COUNTERS));
    case COLUMN_IFINNUCASTPKTS:
        return netsnmp_mirror_set_counter(var, COUNTERS->in_multicasts);
    case COLUMN_IFINDISCARDS:
        return netsnmp_mirror_set_counter(var, COUNTERS->in_discards);
    case COLUMN_IFINERRORS:
        return netsnmp_mirror_set_counter(var, COUNTERS->in_errors);
    case COLUMN_IFOUTOCTETS:
        return netsnmp_mirror_set_counter(var, COUNTERS->out_octets);
    case COLUMN_IFOUTUCASTPKTS:
        return netsnmp_mirror_set_counter(var, COUNTERS->out_packets);
    case COLUMN_IFOUTDISCARDS:
        return netsnmp_mirror_set_counter(var, COUNTERS->out_discards);
    case COLUMN_IFOUTERRORS:
        return netsnmp_mirror_set_counter(var, COUNTERS->out_errors);
    case COLUMN_IFINUNKNOWNPROTOS:     /* Linux does not count these */
    case COLUMN_IFOUTNUCASTPKTS:
        return netsnmp_mirror_set_counter(var, 0);
    case COLUMN_IFOUTQLEN:
        return netsnmp_mirror_set_gauge(var, 0);
    case COLUMN_IFSPECIFIC:
        return netsnmp_mirror_set_null_oid(var);
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

/* The kernel's alias shows on request, for a link that was SET none. */
static int
set_alias(netsnmp_mirror_query *query, const netsnmp_mirror_if_row *row,
          netsnmp_variable_list *var)
{
#ifdef NETSNMP_MIRROR_STOCK_READS_ALIAS
    /* Here a SET writes the kernel's alias, and the one that we keep stands in after a reboot. */
    if (row->link->alias[0] && !(row->extra && row->extra->alias_is_unannounced))
        return netsnmp_mirror_set_text(var, row->link->alias);
#endif
    if (row->extra && row->extra->alias_length)
        return netsnmp_mirror_set_string(var, row->extra->alias, row->extra->alias_length);
    return netsnmp_mirror_set_text(var, NETSNMP_MIRROR_SHOWS(query->netns->settings, ALIAS) ?
                                   row->link->alias : "");
}

static int
get_if_x_column(netsnmp_mirror_query *query, const void *data, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_settings *settings = query->netns->settings;
    const netsnmp_mirror_if_row *row = data;

    switch (column) {
    case COLUMN_IFNAME:
        return netsnmp_mirror_set_text(var, row->link->name);
    case COLUMN_IFINMULTICASTPKTS:
        return netsnmp_mirror_set_counter(var, COUNTERS->in_multicasts);
    case COLUMN_IFHCINOCTETS:
        return netsnmp_mirror_set_counter64(var, COUNTERS->in_octets);
    case COLUMN_IFHCINUCASTPKTS:
        return netsnmp_mirror_set_counter64(var, in_unicasts(COUNTERS));
    case COLUMN_IFHCINMULTICASTPKTS:
        return netsnmp_mirror_set_counter64(var, COUNTERS->in_multicasts);
    case COLUMN_IFHCOUTOCTETS:
        return netsnmp_mirror_set_counter64(var, COUNTERS->out_octets);
    case COLUMN_IFHCOUTUCASTPKTS:
        return netsnmp_mirror_set_counter64(var, COUNTERS->out_packets);
    case COLUMN_IFINBROADCASTPKTS:     /* Linux does not count these */
    case COLUMN_IFOUTMULTICASTPKTS:
    case COLUMN_IFOUTBROADCASTPKTS:
        return netsnmp_mirror_set_counter(var, 0);
    case COLUMN_IFHCINBROADCASTPKTS:
    case COLUMN_IFHCOUTMULTICASTPKTS:
    case COLUMN_IFHCOUTBROADCASTPKTS:
        return netsnmp_mirror_set_counter64(var, 0);
    case COLUMN_IFLINKUPDOWNTRAPENABLE:
        if (!netsnmp_mirror_if_trap_enable(row))
            return SNMP_NOSUCHINSTANCE;
        return netsnmp_mirror_set_integer(var, row->extra->trap_enable);
    case COLUMN_IFHIGHSPEED:
        return set_speed(query, row, 1000000, var);
    case COLUMN_IFPROMISCUOUSMODE:
        return netsnmp_mirror_set_truth(var, netsnmp_mirror_promiscuous(settings, row->link));
    case COLUMN_IFCONNECTORPRESENT:
        return netsnmp_mirror_set_truth(var, netsnmp_mirror_has_connector(settings, row->link));
    case COLUMN_IFALIAS:
        return set_alias(query, row, var);
    case COLUMN_IFCOUNTERDISCONTINUITYTIME:
        COUNTERS;               /* which is how a reset comes to light */
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, row->discontinuity);
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

/* A row has this column only once it has been SET. */
static uint64_t
empty_if_x_columns(netsnmp_mirror_query *query)
{
    return ((const netsnmp_mirror_interfaces *) query->rows)->any_trap_enable ? 0 :
        NETSNMP_MIRROR_COLUMN(COLUMN_IFLINKUPDOWNTRAPENABLE);
}

const netsnmp_mirror_table netsnmp_mirror_if_table = {
    .name = "ifTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 2, 2, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IFINDEX, COLUMN_IFSPECIFIC),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .rows = &netsnmp_mirror_if_rows,
    .seek_number = netsnmp_mirror_seek_if_row,
    .get_column = get_if_column
};

const netsnmp_mirror_table netsnmp_mirror_if_x_table = {
    .name = "ifXTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 31, 1, 1, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_IFNAME, COLUMN_IFCOUNTERDISCONTINUITYTIME),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .rows = &netsnmp_mirror_if_rows,
    .seek_number = netsnmp_mirror_seek_if_row,
    .get_column = get_if_x_column,
    .empty_columns = empty_if_x_columns
};
