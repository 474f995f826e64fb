/* Files under /proc, as they are in the place of the job that reads them. */
#ifndef NETSNMP_MIRROR_PROC_H
#define NETSNMP_MIRROR_PROC_H

#include <stdio.h>

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_PROC_FILE_SIZE 128

/* A descriptor for reading, or a negative errno value. */
int             netsnmp_mirror_open_proc(const char *path);

/* Reads the start of one as a string.  Returns 0 if there is no such file. */
int             netsnmp_mirror_read_proc(const char *path,
                                         char text[NETSNMP_MIRROR_PROC_FILE_SIZE]);
/* The same for one that holds a decimal number. */
int             netsnmp_mirror_read_sysctl(const char *path, long *value);

/* Gets a line, with its newline.  A negative errno value ends the reading. */
typedef int     netsnmp_mirror_line_fn(char *line, void *context);

/* These read a file of any size, and return a negative errno value on failure. */
int             netsnmp_mirror_read_lines(const char *path, netsnmp_mirror_line_fn *take,
                                          void *context);
int             netsnmp_mirror_take_lines(FILE *file, netsnmp_mirror_line_fn *take,
                                          void *context);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROC_H */
