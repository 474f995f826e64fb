/* The host's processes, from /proc. */
#ifndef NETSNMP_MIRROR_PROCESS_LIST_H
#define NETSNMP_MIRROR_PROCESS_LIST_H

#include "netlink-mirror/base/array.h"
#include "netlink-mirror/base/survey.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

/* How much is read.  Each costs several times as much as the one before it. */
enum netsnmp_mirror_process_detail {
    NETSNMP_MIRROR_PIDS,        /* in order of pid */
    NETSNMP_MIRROR_NAMES,       /* with /proc/PID/stat, in order of name */
    NETSNMP_MIRROR_COMMANDS,    /* with the command lines too, in order of pid */
    NETSNMP_MIRROR_PROCESS_DETAILS
};

/* Unless it has answered, it is taken to be in state D, and its figures are unknown. */
typedef struct netsnmp_mirror_process {
    netsnmp_mirror_question question; /* its key is the pid */
    uint64_t        cpu_ticks, resident_pages;
    char            state;      /* the kernel's letter */
    char            has_memory; /* unlike a kernel thread or a zombie */
    char            name[64];   /* as /proc/PID/status spells it */
} netsnmp_mirror_process;

/* Both are unknown unless the question has been answered. */
typedef struct netsnmp_mirror_command {
    netsnmp_mirror_question question;
    char            path[128 + 1], parameters[128 + 1];
} netsnmp_mirror_command;

typedef struct netsnmp_mirror_process_list {
    netsnmp_mirror_array processes;
    netsnmp_mirror_command *commands;   /* one for each, or NULL */
    size_t          with_memory;
    uint64_t        began;
    uint32_t        newly_stuck;        /* a pid for the log, or 0 */
} netsnmp_mirror_process_list;

typedef struct netsnmp_mirror_process_reader {
    netsnmp_mirror_reader reader;
    netsnmp_mirror_survey *stat_survey, *command_survey;
} netsnmp_mirror_process_reader;

/* Returns -1 when out of memory; close it all the same. */
int             netsnmp_mirror_process_reader_open(netsnmp_mirror_process_reader *reader,
                                                   enum netsnmp_mirror_process_detail detail);
void            netsnmp_mirror_process_reader_close(netsnmp_mirror_process_reader *reader);

/* For a list in order of name. */
size_t          netsnmp_mirror_count_named(const netsnmp_mirror_process_list *list,
                                           const char *name);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROCESS_LIST_H */
