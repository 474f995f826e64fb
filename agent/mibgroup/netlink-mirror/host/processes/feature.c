/*
 * hrSystemProcesses, and the columns of UCD-SNMP-MIB prTable that depend on a
 * count.  Stock keeps the `proc' lines, and answers for the other columns.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/swrun.h>

/* Stock compiles the patterns of `proc' lines with one of these, if it has either. */
#if defined(HAVE_PCRE2_H)
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#elif defined(HAVE_PCRE_H)
#include <pcre.h>
#endif

#include "struct.h"
#include "host/data_access/swrun.h"

#include "tables.h"
#include "netlink-mirror/descriptors.h"

#define COLUMN_SYSTEM_PROCESSES 6

enum { COLUMN_COUNT = 5, COLUMN_ERROR_FLAG = 100, COLUMN_ERROR_MESSAGE };

#if defined(USING_HOST_HR_SYSTEM_MODULE) || defined(USING_UCD_SNMP_PROC_MODULE)
/* In stock, hrSWRunTable's cache serves the counts too. */
static const netsnmp_mirror_process_list *
processes_to_count(netsnmp_mirror_query *query, enum netsnmp_mirror_process_detail detail)
{
    const netsnmp_cache *cache = netsnmp_swrun_cache();

    if (cache)
        query->max_age = NETSNMP_MIRROR_SECONDS(SNMP_MAX(cache->timeout, 0));
    return netsnmp_mirror_processes(query, detail);
}
#endif

#ifdef USING_HOST_HR_SYSTEM_MODULE
#include "host/hr_system.h"

static int
get_system_processes(netsnmp_mirror_query *query, const void *row, oid column,
                     netsnmp_variable_list *var)
{
    int             all = hrsys_counts_kthreads();
    const netsnmp_mirror_process_list *list =
        processes_to_count(query, all ? NETSNMP_MIRROR_PIDS : NETSNMP_MIRROR_NAMES);

    (void) row, (void) column;
    if (!list)
        return SNMP_ERR_GENERR;
    return netsnmp_mirror_set_gauge(var, all ? list->processes.count : list->with_memory);
}

static const netsnmp_mirror_table system_processes = {
    .name = "host/hr_system",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 1),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_SYSTEM_PROCESSES),
    .rows = &netsnmp_mirror_process_readers,
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_system_processes
};
#endif                          /* USING_HOST_HR_SYSTEM_MODULE */

#ifdef USING_UCD_SNMP_PROC_MODULE
#include "ucd-snmp/proc.h"

static const void *
seek_watch(netsnmp_mirror_query *query, uint32_t *number)
{
    const struct myproc *watch = procwatch;
    uint32_t        index;

    (void) query;
    for (index = 1; watch && index < *number; index++)
        watch = watch->next;
    *number = index;
    return watch;
}

#if defined(HAVE_PCRE2_H) || defined(HAVE_PCRE_H)
#define PROCESSES_IN_A_TURN 1000

/* How far each `proc' line has come, in the list that was begun at that time. */
static struct progress {
    uint64_t        list;
    size_t          tried;
    long            count;
}              *progress;

static void
forget_progress(void)
{
    SNMP_FREE(progress);
}

static int
matches(const struct myproc *watch, const netsnmp_mirror_command *command)
{
    char            line[sizeof(*command)];
    int             length = snprintf(line, sizeof(line), "%s %s", command->path,
                                      command->parameters);
#ifdef HAVE_PCRE2_H
    pcre2_match_data *parts = pcre2_match_data_create(30, NULL);
    int             rc = !parts ? -1 :
        pcre2_match(watch->regexp.regex_ptr, (PCRE2_SPTR) line, length, 0, 0, parts, NULL);

    pcre2_match_data_free(parts);
    return rc > 0;
#else
    return pcre_exec(watch->regexp.regex_ptr, NULL, line, length, 0, 0, (int[30]) { 0 }, 30) > 0;
#endif
}

/* Each list is matched once, and other requests are served between turns. */
static long
count_matching(netsnmp_mirror_query *query, const struct myproc *watch)
{
    const netsnmp_mirror_process_list *list = processes_to_count(query, NETSNMP_MIRROR_COMMANDS);
    const struct myproc *each;
    struct progress *own;
    size_t          lines = 0;
    int             turn;

    for (each = procwatch; each; each = each->next)
        lines++;
    if (!progress)
        progress = calloc(lines, sizeof(*progress));
    if (!list || !progress)
        return -1;
    for (each = procwatch, own = progress; each != watch; each = each->next)
        own++;
    if (own->list != list->began)
        *own = (struct progress) { .list = list->began };
    for (turn = 1; own->tried < list->processes.count; turn++, own->tried++) {
        if (turn == PROCESSES_IN_A_TURN && netsnmp_mirror_wait_for_sample(query, query->now + 1))
            return -1;
        own->count += matches(watch, &list->commands[own->tried]);
    }
    return own->count;
}
#endif

/* With -1 the query waits or has failed. */
static long
count_watched(netsnmp_mirror_query *query, const struct myproc *watch)
{
    const netsnmp_mirror_process_list *list;

#if defined(HAVE_PCRE2_H) || defined(HAVE_PCRE_H)
    if (watch->regexp.regex_ptr)
        return count_matching(query, watch);
#endif
    list = processes_to_count(query, NETSNMP_MIRROR_NAMES);
    return list ? (long) netsnmp_mirror_count_named(list, watch->name) : -1;
}

/* In stock's words, which managers match on.  Empty if the count is as it should be. */
static void
describe_fault(const struct myproc *watch, long count, char *text, size_t size)
{
    if (count < watch->min && count == 0)
        snprintf(text, size, "No %s process running", watch->name);
    else if (count < watch->min || (watch->max && count > watch->max))
        snprintf(text, size, "Too %s %s running (# = %ld)",
                 count < watch->min ? "few" : "many", watch->name, count);
    else if (count && !watch->min && !watch->max)
        snprintf(text, size, "%s process should not be running.", watch->name);
    else
        text[0] = '\0';
}

static int
get_watch_column(netsnmp_mirror_query *query, const void *row, oid column,
                 netsnmp_variable_list *var)
{
    long            count = count_watched(query, row);
    char            fault[STRMAX + 64];

    if (count < 0)
        return SNMP_ERR_GENERR;
    if (column == COLUMN_COUNT)
        return netsnmp_mirror_set_integer(var, count);
    describe_fault(row, count, fault, sizeof(fault));
    if (column == COLUMN_ERROR_FLAG)
        return netsnmp_mirror_set_integer(var, fault[0] != '\0');
    return netsnmp_mirror_set_text(var, fault);
}

static const netsnmp_mirror_table watch_counts = {
    .name = "ucd-snmp/proc",
    NETSNMP_MIRROR_ENTRY(NETSNMP_UCDAVIS_MIB, NETSNMP_PROCMIBNUM, 1),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_COUNT),
    .rows = &netsnmp_mirror_process_readers,
    .seek_number = seek_watch,
    .get_column = get_watch_column
};

static const netsnmp_mirror_table watch_faults = {
    .name = "ucd-snmp/proc",
    NETSNMP_MIRROR_ENTRY(NETSNMP_UCDAVIS_MIB, NETSNMP_PROCMIBNUM, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(0, COLUMN_ERROR_MESSAGE - COLUMN_ERROR_FLAG),
    .column_base = COLUMN_ERROR_FLAG,
    .rows = &netsnmp_mirror_process_readers,
    .seek_number = seek_watch,
    .get_column = get_watch_column
};
#endif                          /* USING_UCD_SNMP_PROC_MODULE */

static void
free_stock_rows(netsnmp_cache *cache, void *magic)
{
    (void) cache, (void) magic;
    netsnmp_swrun_container_free_items(netsnmp_swrun_container());
}

/* No table fills stock's cache now, but a dlmod module may: swrun.h is installed. */
static void
leave_cache_working(netsnmp_mirror_netns *netns, void *rows)
{
    (void) netns, (void) rows;
    netsnmp_swrun_cache()->free_cache = free_stock_rows;
}

static const netsnmp_mirror_stock_module stock_processes = {
    .start = leave_cache_working,
    .keeps_cache = 1
};

static const netsnmp_mirror_fronted fronted[] = {
    { &netsnmp_mirror_sw_run_table, &stock_processes },
    { &netsnmp_mirror_sw_run_perf_table, &stock_processes },
#ifdef USING_HOST_HR_SYSTEM_MODULE
    { &system_processes, NULL },
#endif
#ifdef USING_UCD_SNMP_PROC_MODULE
    { &watch_counts, NULL },
    { &watch_faults, NULL },
#endif
    { NULL, NULL }
};

const netsnmp_mirror_feature netsnmp_mirror_processes_feature = {
    .fronted = fronted,
#ifdef PROCESSES_IN_A_TURN
    .before_config = forget_progress
#endif
};
