/* HOST-RESOURCES-MIB hrSWInstalledTable, for which stock waits on dpkg-query or librpm. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-features.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "read/rpm.h"
#include "netlink-mirror/netns/snapshot.h"
#include "netlink-mirror/descriptors.h"

netsnmp_feature_require(date_n_time);

#ifdef HAVE_DPKG_QUERY
#define READER netsnmp_mirror_dpkg_packages
#else
#define READER netsnmp_mirror_rpm_packages
#endif

enum { COLUMN_INDEX = 1, COLUMN_NAME, COLUMN_ID, COLUMN_TYPE, COLUMN_DATE };
enum { TYPE_OPERATING_SYSTEM = 2, TYPE_APPLICATION = 4 };

static const oid entry[] = { SNMP_OID_MIB2, 25, 6, 3, 1 };

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    const netsnmp_btree *packages = netsnmp_mirror_snapshot(query, &READER, query->max_age);
    const netsnmp_mirror_package *package;
    uint32_t        least;
    uint8_t         key[4];

    if (!packages || !netsnmp_mirror_index_least(from, &least))
        return NULL;
    netsnmp_mirror_put32(key, least);
    package = netsnmp_btree_seek(packages, key, NULL);
    found->length = 0;
    if (package)
        netsnmp_mirror_index_add(found, netsnmp_mirror_get32(package->number));
    return package;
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
        return netsnmp_mirror_set_integer(var, netsnmp_mirror_get32(package->number));
    case COLUMN_NAME:
        return netsnmp_mirror_set_string(var, package->name, strlen(package->name));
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
    .entry = entry,
    .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_DATE),
    .seek = seek,
    .get_column = get_column
};

static const netsnmp_mirror_fronted fronted[] = {
    {&table, NULL},
    {NULL, NULL}
};

const netsnmp_mirror_feature netsnmp_mirror_packages_feature = { .fronted = fronted };
