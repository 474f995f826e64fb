/* Which programs a script's command line runs, as far as can be told without running it. */
#ifndef NETSNMP_MIRROR_PROGRAMS_H
#define NETSNMP_MIRROR_PROGRAMS_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_MAX_PROGRAMS 96

typedef struct netsnmp_mirror_programs {
    size_t          count;      /* above the maximum, the line may run anything */
    uint64_t        marks[NETSNMP_MIRROR_MAX_PROGRAMS];
} netsnmp_mirror_programs;

/* Marks each command, and each file that the line names, but no interpreter. */
void            netsnmp_mirror_name_programs(const char *line, netsnmp_mirror_programs *programs);
/*
 * For a child whose arguments are a line and PATH.  It looks the files up, so that one has the
 * same mark by whatever link it is reached, and writes the structure to its standard output.
 */
void            netsnmp_mirror_write_programs(char *const *arguments);

int             netsnmp_mirror_share_a_program(const netsnmp_mirror_programs *one,
                                               const netsnmp_mirror_programs *other);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROGRAMS_H */
