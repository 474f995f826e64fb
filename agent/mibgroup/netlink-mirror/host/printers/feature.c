/* Printers: stock's answers, from the output of an lpstat that runs as an errand. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "netlink-mirror/request/errand.h"
#include "hooks.h"

#ifdef NETSNMP_MIRROR_RUNS_LPSTAT
typedef struct listing {
    char            command[sizeof(LPSTAT_PATH " -v")];
    size_t          length;
    char            output[NETSNMP_MAXCACHESIZE];
} listing;

static const oid entry[] = { SNMP_OID_MIB2, 25, 3, 5, 1 };

static void
name_command(void *record, unsigned number)
{
    (void) number;
    strlcpy(((listing *) record)->command, LPSTAT_PATH " -v", sizeof(LPSTAT_PATH " -v"));
}

static void
run_command(void *record)
{
    listing        *self = record;
    FILE           *output = popen(self->command, "re");

    self->length = output ? fread(self->output, 1, sizeof(self->output), output) : 0;
    if (output)
        pclose(output);
}

static const netsnmp_mirror_errand_type errand =
    { sizeof(listing), name_command, run_command, NETSNMP_MIRROR_SECONDS(3) };

void
netsnmp_mirror_await_printers(netsnmp_mirror_query *query, const netsnmp_variable_list *var,
                              int exact)
{
    (void) var, (void) exact;
    netsnmp_mirror_await_errand(query, &errand, 0, NETSNMP_MIRROR_SECONDS(NETSNMP_EXCACHETIME));
}

int
netsnmp_mirror_lpstat(FILE **output)
{
    listing        *answer;

    if (!netsnmp_mirror_active())
        return 0;
    answer = netsnmp_mirror_errand_answer(netsnmp_mirror_instance(), &errand, 0);
    *output = answer && answer->length ? fmemopen(answer->output, answer->length, "r") : NULL;
    return 1;
}

static const netsnmp_mirror_table table = {
    .name = "host/hr_print", .entry = entry, .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMNS(1, 2)
};
static const netsnmp_mirror_stock_module module = { .prepare = netsnmp_mirror_await_printers };
static const netsnmp_mirror_fronted fronted[] = { { &table, &module }, { NULL, NULL } };

const netsnmp_mirror_feature netsnmp_mirror_printers_feature = { .fronted = fronted };
#else
/* configure chooses the modules before it looks for lpstat. */
const netsnmp_mirror_feature netsnmp_mirror_printers_feature = { 0 };
#endif
