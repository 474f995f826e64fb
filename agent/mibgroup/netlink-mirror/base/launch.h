/*
 * Starting a program.  vfork() copies no page tables, so its cost does not grow with the
 * agent.  It does wait for the program's file system, so it is for a job that may hang.
 */
#ifndef NETSNMP_MIRROR_LAUNCH_H
#define NETSNMP_MIRROR_LAUNCH_H

#include <signal.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* As argv.  Start with it zeroed; after a lack of memory it is incomplete. */
typedef struct netsnmp_mirror_words {
    char          **list;
    size_t          count;
    int             incomplete;
} netsnmp_mirror_words;

/* Takes at most that many characters of the text. */
void            netsnmp_mirror_words_add(netsnmp_mirror_words *words, const char *text,
                                         size_t most);
void            netsnmp_mirror_words_free(netsnmp_mirror_words *words);

typedef struct netsnmp_mirror_launch {
    netsnmp_mirror_words arguments, environment;
    sigset_t        blocked;
    /* Then it is /bin/sh, with the agent's standard error and popen()'s signals. */
    int             as_popen;
    int             pipes_input;        /* otherwise it has the agent's */
    /* Or NULL.  It runs in place of a program, and may take no lock, not even malloc()'s. */
    void            (*function)(char *const *arguments);

    int             error;      /* an errno value, or 0 if the rest is set */
    int             withdrawn;
    pid_t           pid;        /* also that of its process group */
    int             input, output;      /* our ends; input may be -1 */
} netsnmp_mirror_launch;

/* The program inherits no other descriptor. */
void            netsnmp_mirror_spawn(netsnmp_mirror_launch *launch);
/* Meanwhile, from another thread: kills the child.  Returns 0 if it is already the program. */
int             netsnmp_mirror_withdraw(netsnmp_mirror_launch *launch);

/* Closes that descriptor and all above it, in a way that suits a child of vfork(). */
void            netsnmp_mirror_close_from(int first);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LAUNCH_H */
