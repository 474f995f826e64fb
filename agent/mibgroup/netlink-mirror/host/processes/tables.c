/* HOST-RESOURCES-MIB hrSWRunTable and hrSWRunPerfTable: a row for each process, by pid. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/swrun.h>

#include <errno.h>
#include <unistd.h>

#include "netlink-mirror/netns/snapshot.h"
#include "tables.h"

enum {
    COLUMN_INDEX = 1,
    COLUMN_NAME,
    COLUMN_ID,
    COLUMN_PATH,
    COLUMN_PARAMETERS,
    COLUMN_TYPE,
    COLUMN_STATUS
};
enum { COLUMN_CPU = 1, COLUMN_MEMORY };

typedef struct readers {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_limiter limiter;
    netsnmp_mirror_process_reader of[NETSNMP_MIRROR_PROCESS_DETAILS];
} readers;

typedef struct process_row {
    const netsnmp_mirror_process *process;
    const netsnmp_mirror_command *command;
} process_row;

static int
open_readers(void *follower)
{
    int             detail, rc = 0;

    for (detail = 0; detail < NETSNMP_MIRROR_PROCESS_DETAILS && rc == 0; detail++)
        rc = netsnmp_mirror_process_reader_open(&((readers *) follower)->of[detail], detail);
    return rc;
}

static void
close_readers(void *follower)
{
    int             detail;

    for (detail = 0; detail < NETSNMP_MIRROR_PROCESS_DETAILS; detail++)
        netsnmp_mirror_process_reader_close(&((readers *) follower)->of[detail]);
}

const netsnmp_mirror_follower_type netsnmp_mirror_process_readers = {
    .size = sizeof(readers),
    .open = open_readers,
    .close = close_readers
};

const netsnmp_mirror_process_list *
netsnmp_mirror_processes(netsnmp_mirror_query *query,
                         enum netsnmp_mirror_process_detail detail)
{
    readers        *self = query->rows;
    netsnmp_mirror_process_list *list =
        netsnmp_mirror_snapshot(query, &self->of[detail].reader, query->max_age);
    char            subject[32];

    if (list && list->newly_stuck) {
        snprintf(subject, sizeof(subject), "process %u", list->newly_stuck);
        netsnmp_mirror_complain(query->netns, &self->limiter, "cannot read", subject, EBUSY);
        list->newly_stuck = 0;
    }
    return list;
}

/* Both tables read one list, so that they have the same rows. */
static const void *
seek(netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_mirror_process_list *list =
        netsnmp_mirror_processes(query, NETSNMP_MIRROR_COMMANDS);
    process_row     row;

    row.process =
        list ? netsnmp_mirror_array_from(&list->processes, sizeof(*row.process), *number) : NULL;
    if (!row.process)
        return NULL;
    row.command =
        &list->commands[row.process - (const netsnmp_mirror_process *) list->processes.records];
    *number = row.process->question.key;
    return NETSNMP_MIRROR_KEEP_ROW(query, row);
}

static int
status_of(char state)
{
    switch (state) {
    case 'R':
        return HRSWRUNSTATUS_RUNNING;
    case 'S':
        return HRSWRUNSTATUS_RUNNABLE;
    case 'D':
    case 'T':
        return HRSWRUNSTATUS_NOTRUNNABLE;
    }
    return HRSWRUNSTATUS_INVALID;
}

static int
get_run_column(netsnmp_mirror_query *query, const void *row, oid column,
               netsnmp_variable_list *var)
{
    const process_row *found = row;

    (void) query;
    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, found->process->question.key);
    case COLUMN_NAME:
        return netsnmp_mirror_set_text(var, found->process->name);
    case COLUMN_ID:
        return netsnmp_mirror_set_null_oid(var);
    case COLUMN_PATH:
    case COLUMN_PARAMETERS:
        if (!found->command->question.answered)
            return SNMP_NOSUCHINSTANCE;
        return netsnmp_mirror_set_text(var, column == COLUMN_PATH ? found->command->path :
                                       found->command->parameters);
    case COLUMN_TYPE:
        return netsnmp_mirror_set_integer(var, found->process->has_memory ?
                                          HRSWRUNTYPE_APPLICATION :
                                          HRSWRUNTYPE_OPERATINGSYSTEM);
    case COLUMN_STATUS:
        return netsnmp_mirror_set_integer(var, status_of(found->process->state));
    }
    return SNMP_NOSUCHINSTANCE;
}

/* Centiseconds and kilobytes, up to what an Integer32 holds. */
static int
get_perf_column(netsnmp_mirror_query *query, const void *row, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_process *process = ((const process_row *) row)->process;
    uint64_t        value = column == COLUMN_CPU ?
        process->cpu_ticks * 100 / (uint64_t) sysconf(_SC_CLK_TCK) :
        process->resident_pages * (uint64_t) (sysconf(_SC_PAGESIZE) / 1024);

    (void) query;
    if (!process->question.answered)
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_integer(var, (long) SNMP_MIN(value, INT32_MAX));
}

const netsnmp_mirror_table netsnmp_mirror_sw_run_table = {
    .name = "hrSWRunTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 4, 2, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_STATUS),
    .rows = &netsnmp_mirror_process_readers,
    .seek_number = seek,
    .get_column = get_run_column
};

const netsnmp_mirror_table netsnmp_mirror_sw_run_perf_table = {
    .name = "hrSWRunPerfTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 5, 1, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_CPU, COLUMN_MEMORY),
    .rows = &netsnmp_mirror_process_readers,
    .seek_number = seek,
    .get_column = get_perf_column
};
