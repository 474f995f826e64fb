/*
 * Runs scripts side by side.  Each script has a queue, and those that share a program
 * take turns, since stock has never asked one to run beside itself.
 */
#ifndef NETSNMP_MIRROR_RUNNER_H
#define NETSNMP_MIRROR_RUNNER_H

#include "child.h"

#pragma GCC visibility push(hidden)

/* Not counting pass_persist's helpers, or scripts that are slow. */
#define NETSNMP_MIRROR_MAX_RUNNING 16
/* After this a script is logged and gives up its place, so that it starves no other. */
#define NETSNMP_MIRROR_SLOW_SCRIPT NETSNMP_MIRROR_SECONDS(5)
/* The longest that stock reads a program's output. */
#define NETSNMP_MIRROR_SCRIPT_LIMIT NETSNMP_MIRROR_SECONDS(NETSNMP_MAXREADCOUNT)

/* Stock reads the three lines of a pass script's answer into buffers of this size. */
#define NETSNMP_MIRROR_PASS_LINE 4096
#define NETSNMP_MIRROR_PASS_ANSWER ((size_t) 3 * NETSNMP_MIRROR_PASS_LINE)

typedef struct netsnmp_mirror_script_type {
    const char     *directive;  /* for the log */
    /* A process for each run, as by execv() or popen(), or one that is spoken to. */
    enum { NETSNMP_MIRROR_PROGRAM, NETSNMP_MIRROR_SHELL, NETSNMP_MIRROR_HELPER } style;
    void            (*split)(netsnmp_mirror_words *arguments, const char *command);
    size_t          output_limit;
    size_t          output_kept;
    /* It is killed at the time limit, and its output and exit status are no values. */
    int             speaks_pass;
} netsnmp_mirror_script_type;

/* What a run is to do. */
typedef struct netsnmp_mirror_task {
    const netsnmp_mirror_script_type *type;
    /* These tell one script from another.  That of a pass is its command line. */
    const char     *name;
    unsigned        number;
    const char     *command;    /* for a helper: what it is told */
    const char     *input;      /* or NULL */
    int             is_set;
} netsnmp_mirror_task;

typedef struct netsnmp_mirror_run {
    netsnmp_mirror_task task;
    uint64_t        submitted, ended;   /* ended is 0 until then */
    int             killed;
    int             result;     /* as stock's; -1 if the agent lacked the means */
    char           *output;
    size_t          length;
    int             was_used;   /* for the caller */

    unsigned        holders;
    struct netsnmp_mirror_script *script;       /* until it has ended */
    struct netsnmp_mirror_run *next;
} netsnmp_mirror_run;

typedef struct netsnmp_mirror_runner {
    netsnmp_mirror_loop *loop;
    netsnmp_mirror_timer *on_end;       /* set whenever a run ends */
    netsnmp_mirror_timer dispatcher;
    struct netsnmp_mirror_script *scripts;
    netsnmp_mirror_child *children;
    uint64_t        last_set;   /* when the last run for a SET ended */
} netsnmp_mirror_runner;

void            netsnmp_mirror_runner_open(netsnmp_mirror_runner *runner,
                                           netsnmp_mirror_loop *loop,
                                           netsnmp_mirror_timer *on_end);
/* Kills the helpers and ends the runs that wait.  Other programs run on. */
void            netsnmp_mirror_runner_reset(netsnmp_mirror_runner *runner);

/*
 * Returns a run for the caller to release, or NULL when out of memory.  A read
 * joins a like one that is under way, unless a SET has come in between.
 */
netsnmp_mirror_run *netsnmp_mirror_run_task(netsnmp_mirror_runner *runner,
                                            const netsnmp_mirror_task *task);
/* The script's last run, if that was of this task. */
netsnmp_mirror_run *netsnmp_mirror_last_run(netsnmp_mirror_runner *runner,
                                            const netsnmp_mirror_task *task);

/* Scripts may share state, so after a SET through any of them such a run serves no read. */
int             netsnmp_mirror_run_is_outdated(const netsnmp_mirror_runner *runner,
                                               const netsnmp_mirror_run *run);
int             netsnmp_mirror_run_does(const netsnmp_mirror_run *run,
                                        const netsnmp_mirror_task *task);
netsnmp_mirror_run *netsnmp_mirror_run_hold(netsnmp_mirror_run *run);
/* One that has not begun, and that nobody holds, never will.  Accepts NULL. */
void            netsnmp_mirror_run_release(netsnmp_mirror_run *run);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_RUNNER_H */
