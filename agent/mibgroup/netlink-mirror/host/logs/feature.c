/* UCD-SNMP-MIB logMatchTable: stock's answers and stock's scan, which runs as an errand. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "netlink-mirror/request/errand.h"
#include "hooks.h"

enum { COLUMN_FILENAME = 3, COLUMN_GLOBAL_COUNTER = 5, COLUMN_COUNT = 10 };

static const oid entry[] = { NETSNMP_UCDAVIS_MIB, 16, 2, 1 };

static const char *stock_rows;
static const int *row_count;
static netsnmp_mirror_errand_type errand;

static void
copy_row(void *record, unsigned row)
{
    memcpy(record, stock_rows + row * errand.size, errand.size);
}

void
netsnmp_mirror_watch_logs(const void *rows, size_t size, const int *count, void (*scan)(void *row))
{
    stock_rows = rows;
    row_count = count;
    errand = (netsnmp_mirror_errand_type) { size, copy_row, scan, NETSNMP_MIRROR_SECONDS(3) };
}

int
netsnmp_mirror_scans_logs(void)
{
    return netsnmp_mirror_active();
}

void
netsnmp_mirror_scan_log(int row)
{
    netsnmp_mirror_start_errand(netsnmp_mirror_instance(), &errand, row);
}

void           *
netsnmp_mirror_scanned_log(int row)
{
    return netsnmp_mirror_errand_answer(netsnmp_mirror_instance(), &errand, row);
}

/* A GETNEXT passes over the files that hang. */
static void
await_scan(netsnmp_mirror_query *query, const netsnmp_variable_list *var, int exact)
{
    size_t          at = OID_LENGTH(entry) + 1;
    oid             row = (var->name_length > at ? var->name[at] : 0) - exact;

    while (row < (oid) *row_count && !netsnmp_mirror_await_errand(query, &errand, row, 0) &&
           !exact && !query->wait_until)
        row++;
}

static void
forget_logs(void)
{
    netsnmp_mirror_forget_errands(netsnmp_mirror_instance(), &errand);
}

static const netsnmp_mirror_table table = {
    .name = "ucd-snmp/logmatch", .entry = entry, .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_FILENAME) |
        NETSNMP_MIRROR_COLUMNS(COLUMN_GLOBAL_COUNTER, COLUMN_COUNT)
};
static const netsnmp_mirror_stock_module module = { .prepare = await_scan };
static const netsnmp_mirror_fronted fronted[] = { { &table, &module }, { NULL, NULL } };

const netsnmp_mirror_feature netsnmp_mirror_logs_feature =
    { .fronted = fronted, .before_config = forget_logs };
