/* UCD-SNMP-MIB fileTable: stock's answers, but for the stat() of each file. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "ucd-snmp/file.h"

#include "netlink-mirror/module.h"
#include "netlink-mirror/request/errand.h"
#include "hooks.h"

typedef struct file {
    char            name[FILE_NAME_MAX];
    struct stat     status;
    int             error;
} file;

static void
name_file(void *record, unsigned row)
{
    memcpy(((file *) record)->name, fileTable[row].name, FILE_NAME_MAX);
}

static void
stat_file(void *record)
{
    file           *self = record;

    self->error = stat(self->name, &self->status) == 0 ? 0 : errno;
}

static const netsnmp_mirror_errand_type errand =
    { sizeof(file), name_file, stat_file, NETSNMP_MIRROR_SAMPLE_WAIT };

int
netsnmp_mirror_stat_file(int row, const char *name, struct stat *status)
{
    const file     *answer;

    if (!netsnmp_mirror_active())
        return stat(name, status);
    answer = netsnmp_mirror_errand_answer(netsnmp_mirror_instance(), &errand, row);
    if (answer)
        *status = answer->status;
    errno = answer ? answer->error : ETIMEDOUT;
    return errno ? -1 : 0;
}

/* A GETNEXT passes over the files that give no size, so it may reach any. */
static void
await_files(netsnmp_mirror_query *query, const netsnmp_variable_list *var, int exact)
{
    unsigned        row;

    for (row = 0; row < (unsigned) fileCount; row++)
        if (!exact || var->name[var->name_length - 1] == row + 1)
            netsnmp_mirror_await_errand(query, &errand, row, 0);
}

static void
forget_files(void)
{
    netsnmp_mirror_forget_errands(netsnmp_mirror_instance(), &errand);
}

static const netsnmp_mirror_table tables[] = {
    { .name = "ucd-snmp/file", NETSNMP_MIRROR_ENTRY(NETSNMP_UCDAVIS_MIB, 15, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(FILE_INDEX, FILE_MAX) },
    { .name = "ucd-snmp/file", NETSNMP_MIRROR_ENTRY(NETSNMP_UCDAVIS_MIB, 15, 1),
      .columns = NETSNMP_MIRROR_COLUMNS(0, FILE_MSG - FILE_ERROR), .column_base = FILE_ERROR }
};
static const netsnmp_mirror_stock_module module = { .prepare = await_files };
static const netsnmp_mirror_fronted fronted[] =
    { { &tables[0], &module }, { &tables[1], &module }, { NULL, NULL } };

const netsnmp_mirror_feature netsnmp_mirror_files_feature =
    { .fronted = fronted, .before_config = forget_files };
