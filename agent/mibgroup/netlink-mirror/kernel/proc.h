/* Files under /proc. */
#ifndef NETSNMP_MIRROR_PROC_H
#define NETSNMP_MIRROR_PROC_H

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_PROC_FILE_SIZE 128

/* Reads the start of one as a string.  Returns 0 if there is no such file. */
int             netsnmp_mirror_read_proc(const char *path,
                                         char text[NETSNMP_MIRROR_PROC_FILE_SIZE]);
/* The same for one that holds a decimal number. */
int             netsnmp_mirror_read_sysctl(const char *path, long *value);

/*
 * Gives take each line of a file of any size, with its newline.  Returns a
 * negative errno value on failure; take ends the reading by returning one.
 */
int             netsnmp_mirror_read_lines(const char *path,
                                          int (*take)(char *line, void *context),
                                          void *context);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROC_H */
