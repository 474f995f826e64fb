/* Printers: stock's answers, from the output of an lpstat that runs as an errand. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <unistd.h>
#include <sys/wait.h>

#include "netlink-mirror/base/launch.h"
#include "netlink-mirror/kernel/proc.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/request/errand.h"
#include "hooks.h"

#ifdef NETSNMP_MIRROR_RUNS_LPSTAT
typedef struct listing {
    char            program[sizeof(LPSTAT_PATH)];
    char            output[NETSNMP_MAXCACHESIZE];
} listing;

static void
name_command(void *record, unsigned number)
{
    (void) number;
    strcpy(((listing *) record)->program, LPSTAT_PATH);
}

static int
add_line(char *line, void *output)
{
    return strlcat(output, line, NETSNMP_MAXCACHESIZE) < NETSNMP_MAXCACHESIZE ? 0 : -EFBIG;
}

/* popen() would leave it this thread's blocked signals, and the agent's sockets. */
static void
run_command(void *record)
{
    listing        *self = record;
    char            option[] = "-v", *arguments[] = { self->program, option, NULL };
    netsnmp_mirror_launch lpstat = { .arguments.list = arguments, .environment.list = environ };

    self->output[0] = '\0';
    netsnmp_mirror_spawn(&lpstat);
    if (lpstat.error)
        return;
    netsnmp_mirror_take_lines(lpstat.output, add_line, self->output);
    waitpid(lpstat.pid, NULL, 0);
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
    *output = answer && *answer->output ? fmemopen(answer->output, strlen(answer->output), "r") :
        NULL;
    return 1;
}

static const netsnmp_mirror_table table = {
    .name = "host/hr_print", NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 3, 5, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(1, 2)
};
static const netsnmp_mirror_stock_module module = { .prepare = netsnmp_mirror_await_printers };
static const netsnmp_mirror_fronted fronted[] = { { &table, &module }, { NULL, NULL } };

const netsnmp_mirror_feature netsnmp_mirror_printers_feature = { .fronted = fronted };
#else
/* configure chooses the modules before it looks for lpstat. */
const netsnmp_mirror_feature netsnmp_mirror_printers_feature = { 0 };
#endif
