/* What stock's modules call instead of running a script and waiting for it. */
#ifndef NETSNMP_MIRROR_SCRIPT_HOOKS_H
#define NETSNMP_MIRROR_SCRIPT_HOOKS_H

#pragma GCC visibility push(hidden)

struct extensible;
struct netsnmp_extend_s;
struct netsnmp_mirror_results;

/*
 * The first argument of those below.  NULL unless the caller runs
 * within an attempt: it must then run the script itself.
 */
struct netsnmp_mirror_results *netsnmp_mirror_attempting(void);
/* For versionClearCache, at any time. */
void            netsnmp_mirror_forget_last_command(void);

/* As run_exec_command() or run_shell_command(). */
int             netsnmp_mirror_run_extend(struct netsnmp_mirror_results *results,
                                          const struct netsnmp_extend_s *extension,
                                          const char *command, char *output, int *length);
/* As get_exec_output(). */
int             netsnmp_mirror_exec_output(struct netsnmp_mirror_results *results,
                                           struct extensible *entry);
/* As write_persist_pipe().  The answer replaces the stream, for the caller to read. */
int             netsnmp_mirror_ask_helper(struct netsnmp_mirror_results *results, int number,
                                          const struct extensible *entry,
                                          const char *request, FILE **answer);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SCRIPT_HOOKS_H */
