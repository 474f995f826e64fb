/*
 * Reading cmdline waits for the process's mmap lock, and reading stat for an exec
 * to end.  Either can take for ever, as on a hung file system, so both are asked in a survey.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "netlink-mirror/base/clock.h"
#include "netlink-mirror/base/host_root.h"
#include "netlink-mirror/kernel/proc.h"
#include "process_list.h"

/* As proc_pid_stat(5) numbers them. */
enum { FIELD_STATE = 3, FIELD_UTIME = 14, FIELD_STIME, FIELD_VSIZE = 23, FIELD_RSS };

#define STAT_SIZE 1024

_Static_assert(sizeof(netsnmp_mirror_command) <= NETSNMP_MIRROR_QUESTION_SIZE &&
               sizeof(netsnmp_mirror_process) <= NETSNMP_MIRROR_QUESTION_SIZE, "too large");

/* Its start, with two NULs after it.  Returns the length, which is 0 on failure. */
static size_t
read_file(netsnmp_mirror_question *question, const char *name, char *text, size_t size)
{
    const char     *path = NETSNMP_MIRROR_HOST_PATH("/proc/%u/%s", question->key, name);
    int             length;

    length = netsnmp_mirror_read_start(netsnmp_mirror_open_file(path), text, size - 1);
    if (length < 0) {
        question->error = netsnmp_mirror_shortage(-length);
        length = 0;
    }
    text[length + 1] = '\0';
    return (size_t) length;
}

/* As stock has it from /proc/PID/status: escaped, and without leading blanks. */
static void
take_name(netsnmp_mirror_process *process, const char *comm)
{
    char           *to = process->name, *end = to + sizeof(process->name) - 1;

    for (comm += strspn(comm, " \t\v\f\r"); *comm && to < end; comm++) {
        if (*comm == '\n' || *comm == '\\')
            *to++ = '\\';
        if (to < end)
            *to++ = *comm == '\n' ? 'n' : *comm;
    }
}

/* Leaves the state 0 if the process has gone. */
static void
read_stat(void *record)
{
    netsnmp_mirror_process *process = record;
    char            text[STAT_SIZE], *name, *at;
    int             field;

    read_file(&process->question, "stat", text, sizeof(text));
    name = strchr(text, '(');
    at = name ? strrchr(name, ')') : NULL;
    if (!at || at[1] != ' ')
        return;
    *at++ = '\0';
    take_name(process, name + 1);
    process->state = at[1];
    for (field = FIELD_STATE; at && field <= FIELD_RSS; field++, at = strchr(at + 1, ' ')) {
        if (field == FIELD_UTIME || field == FIELD_STIME)
            process->cpu_ticks += strtoull(at, NULL, 10);
        else if (field == FIELD_VSIZE)
            process->has_memory = strtoull(at, NULL, 10) != 0;
        else if (field == FIELD_RSS)
            process->resident_pages = strtoull(at, NULL, 10);
    }
}

/* For a process that does not answer: this file takes no lock that can sleep. */
static void
read_name(netsnmp_mirror_process *process)
{
    char            text[STAT_SIZE];
    size_t          length = read_file(&process->question, "comm", text, sizeof(text));

    if (!length)
        return;
    text[length - 1] = '\0';
    take_name(process, text);
    process->state = 'D';
    process->has_memory = 1;
}

/* As in stock, it ends after a newline, and before an empty argument. */
static void
read_command(void *record)
{
    netsnmp_mirror_command *command = record;
    char            text[BUFSIZ];
    size_t          length = read_file(&command->question, "cmdline", text, sizeof(text)), i;
    char           *newline = memchr(text, '\n', length);
    const char     *from;

    if (newline)
        newline[1] = newline[2] = '\0';
    memcpy(command->path, text, strnlen(text, sizeof(command->path) - 1));
    from = text + strlen(text) + 1;
    if (!*from)
        return;
    for (i = 0; i < sizeof(command->parameters) - 1 && (from[i] || from[i + 1]); i++)
        command->parameters[i] = from[i] ? from[i] : ' ';
}

static int
add_process(uint32_t pid, void *processes)
{
    netsnmp_mirror_process *process = netsnmp_mirror_array_add(processes, sizeof(*process));

    if (process)
        process->question.key = pid;
    return process ? 0 : -ENOMEM;
}

static int
add_stats(netsnmp_mirror_process_list *list, netsnmp_mirror_survey *survey)
{
    netsnmp_mirror_process *processes = list->processes.records;
    size_t          i, kept = 0;
    int             rc = netsnmp_mirror_run_survey(survey, processes, list->processes.count,
                                                   sizeof(*processes), read_stat);

    for (i = 0; i < list->processes.count; i++) {
        if (!processes[i].question.answered)
            read_name(&processes[i]);
        if (processes[i].question.got_stuck)
            list->newly_stuck = processes[i].question.key;
        list->with_memory += processes[i].has_memory;
        if (processes[i].state)
            processes[kept++] = processes[i];
    }
    list->processes.count = kept;
    return rc;
}

static int
add_commands(netsnmp_mirror_process_list *list, netsnmp_mirror_survey *survey)
{
    const netsnmp_mirror_process *processes = list->processes.records;
    size_t          i, count = list->processes.count;
    int             rc;

    list->commands = calloc(count + 1, sizeof(*list->commands));
    if (!list->commands)
        return -ENOMEM;
    for (i = 0; i < count; i++) {
        list->commands[i].question.key = processes[i].question.key;
        /* Whoever holds its own lock for long is in an uninterruptible sleep. */
        list->commands[i].question.suspect = processes[i].state == 'D';
    }
    rc = netsnmp_mirror_run_survey(survey, list->commands, count, sizeof(*list->commands),
                                   read_command);
    for (i = 0; i < count; i++)
        if (list->commands[i].question.got_stuck)
            list->newly_stuck = list->commands[i].question.key;
    return rc;
}

static int
by_name(const void *one, const void *other)
{
    return strcmp(((const netsnmp_mirror_process *) one)->name,
                  ((const netsnmp_mirror_process *) other)->name);
}

static int
read_processes(const netsnmp_mirror_reader *reader, void **contents)
{
    const netsnmp_mirror_process_reader *self = (const netsnmp_mirror_process_reader *) reader;
    netsnmp_mirror_process_list *list = calloc(1, sizeof(*list));
    int             rc = list ? netsnmp_mirror_list_pids(add_process, &list->processes) : -ENOMEM;

    *contents = list;
    if (rc < 0 || !list || reader->variant == NETSNMP_MIRROR_PIDS)
        return *netsnmp_mirror_host_root ? rc : -netsnmp_mirror_shortage(-rc);
    list->began = netsnmp_mirror_now();
    rc = add_stats(list, self->stat_survey);
    if (rc < 0)
        return rc;
    /* /proc lists them in order of pid. */
    if (reader->variant == NETSNMP_MIRROR_COMMANDS)
        return add_commands(list, self->command_survey);
    netsnmp_mirror_array_sort(&list->processes, sizeof(netsnmp_mirror_process), by_name);
    return 0;
}

static void
free_processes(void *contents)
{
    netsnmp_mirror_process_list *list = contents;

    if (!list)
        return;
    free(list->processes.records);
    free(list->commands);
    free(list);
}

int
netsnmp_mirror_process_reader_open(netsnmp_mirror_process_reader *reader,
                                   enum netsnmp_mirror_process_detail detail)
{
    reader->reader = (netsnmp_mirror_reader) {
        .name = "the processes", .read = read_processes, .free = free_processes,
        .variant = detail
    };
    reader->stat_survey = netsnmp_mirror_survey_new();
    reader->command_survey = netsnmp_mirror_survey_new();
    return reader->stat_survey && reader->command_survey ? 0 : -1;
}

void
netsnmp_mirror_process_reader_close(netsnmp_mirror_process_reader *reader)
{
    netsnmp_mirror_survey_free(reader->stat_survey);
    netsnmp_mirror_survey_free(reader->command_survey);
}

static int
is_before_name(const void *process, const void *name)
{
    return strcmp(((const netsnmp_mirror_process *) process)->name, name) < 0;
}

static int
is_up_to_name(const void *process, const void *name)
{
    return strcmp(((const netsnmp_mirror_process *) process)->name, name) <= 0;
}

size_t
netsnmp_mirror_count_named(const netsnmp_mirror_process_list *list, const char *name)
{
    const size_t    size = sizeof(netsnmp_mirror_process);

    return netsnmp_mirror_array_seek(&list->processes, size, name, is_up_to_name) -
        netsnmp_mirror_array_seek(&list->processes, size, name, is_before_name);
}
