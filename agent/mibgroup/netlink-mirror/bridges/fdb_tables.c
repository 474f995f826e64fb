/* The forwarding tables of BRIDGE-MIB and Q-BRIDGE-MIB, which number their columns alike. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "fdb_rows.h"
#include "tables.h"

enum { COLUMN_ADDRESS = 1, COLUMN_PORT, COLUMN_STATUS };
enum { STATUS_LEARNED = 3, STATUS_SELF, STATUS_MGMT };
#define COLUMN_DYNAMIC_COUNT 2

static int
get_column(netsnmp_mirror_query *query, const void *found, oid column,
           netsnmp_variable_list *var)
{
    static const uint8_t statuses[] = {
        [NETSNMP_MIRROR_LEARNED] = STATUS_LEARNED,
        [NETSNMP_MIRROR_STATIC] = STATUS_MGMT,
        [NETSNMP_MIRROR_LOCAL] = STATUS_SELF
    };
    const netsnmp_mirror_fdb_row *row = found;

    (void) query;
    switch (column) {
    case COLUMN_ADDRESS:
        return netsnmp_mirror_set_string(var, row->address, sizeof(row->address));
    case COLUMN_PORT:
        return netsnmp_mirror_set_integer(var, row->port);
    default:
        return netsnmp_mirror_set_integer(var, statuses[row->origin]);
    }
}

static int
get_dynamic_count(netsnmp_mirror_query *query, const void *row, oid column,
                  netsnmp_variable_list *var)
{
    (void) query, (void) column;
    return netsnmp_mirror_set_counter(var, *(const uint32_t *) row);
}

#define OF_FDB .rows = &netsnmp_mirror_fdb_rows, \
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS) | NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_FDB)

const netsnmp_mirror_table netsnmp_mirror_fdb_tables[] = {
    { .name = "dot1dTpFdbTable", OF_FDB,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_BRIDGE_MIB, 4, 3, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_ADDRESS, COLUMN_STATUS),
      .seek = netsnmp_mirror_seek_fdb_address, .get_column = get_column },
    { .name = "dot1qFdbTable", OF_FDB,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_Q_BRIDGE_OBJECTS, 2, 1, 1),
      .columns = NETSNMP_MIRROR_COLUMN(COLUMN_DYNAMIC_COUNT),
      .seek_number = netsnmp_mirror_seek_database, .get_column = get_dynamic_count },
    { .name = "dot1qTpFdbTable", OF_FDB,
      NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_Q_BRIDGE_OBJECTS, 2, 2, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PORT, COLUMN_STATUS),
      .seek = netsnmp_mirror_seek_fdb_entry, .get_column = get_column },
    { .name = NULL }
};
