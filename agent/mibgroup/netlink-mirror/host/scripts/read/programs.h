/* Which programs a script's command line runs, as far as can be told without running it. */
#ifndef NETSNMP_MIRROR_PROGRAMS_H
#define NETSNMP_MIRROR_PROGRAMS_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_MAX_PROGRAMS 32

typedef struct netsnmp_mirror_programs {
    size_t          count;      /* above the maximum, the line may run anything */
    uint64_t        marks[NETSNMP_MIRROR_MAX_PROGRAMS];
} netsnmp_mirror_programs;

/*
 * Marks each command, and each file that the line names, but no interpreter.  A file
 * has one mark by whatever link it is reached.  For a worker, since it looks them up.
 */
void            netsnmp_mirror_find_programs(const char *line, const char *search_path,
                                             netsnmp_mirror_programs *programs);

int             netsnmp_mirror_share_a_program(const netsnmp_mirror_programs *one,
                                               const netsnmp_mirror_programs *other);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROGRAMS_H */
