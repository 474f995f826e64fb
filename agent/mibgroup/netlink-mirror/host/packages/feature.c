/* HOST-RESOURCES-MIB hrSWInstalledTable, for which stock waits on dpkg-query or librpm. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-features.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/descriptors.h"
#include "netlink-mirror/netns/snapshot.h"
#include "read/packages.h"

netsnmp_feature_require(date_n_time);

enum { COLUMN_INDEX = 1, COLUMN_NAME, COLUMN_ID, COLUMN_TYPE, COLUMN_DATE };
enum { TYPE_OPERATING_SYSTEM = 2, TYPE_APPLICATION = 4 };

static const void *
seek(netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_mirror_array *packages =
        netsnmp_mirror_snapshot(query, &netsnmp_mirror_packages, query->max_age);

    *number = SNMP_MAX(*number, 1);
    if (!packages || *number > packages->count)
        return NULL;
    return (const netsnmp_mirror_package *) packages->records + *number - 1;
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_package *package = row;
    const u_char   *date;
    size_t          size;

    (void) query;
    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, package->number);
    case COLUMN_NAME:
        return netsnmp_mirror_set_text(var, package->name);
    case COLUMN_ID:
        return netsnmp_mirror_set_null_oid(var);
    case COLUMN_TYPE:
        return netsnmp_mirror_set_integer(var, package->essential ?
                                          TYPE_OPERATING_SYSTEM : TYPE_APPLICATION);
    default:
        date = date_n_time(&package->changed, &size);
        return netsnmp_mirror_set_string(var, date, size);
    }
}

static const netsnmp_mirror_table table = {
    .name = "hrSWInstalledTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 6, 3, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_DATE),
    .seek_number = seek,
    .get_column = get_column
};

static const netsnmp_mirror_fronted fronted[] = { { &table, NULL }, { NULL, NULL } };

const netsnmp_mirror_feature netsnmp_mirror_packages_feature = { .fronted = fronted };
