/* Files under /proc and /sys. */
#ifndef NETSNMP_MIRROR_PROC_H
#define NETSNMP_MIRROR_PROC_H

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_PROC_FILE_SIZE 128

/* The errno value if it tells of our own lack, and so nothing of what was asked; else 0. */
static inline int
netsnmp_mirror_shortage(int error)
{
    return error == ENOMEM || error == EMFILE || error == ENFILE ? error : 0;
}

/* A descriptor for the file as it is in the job's place, or a negative errno value. */
int             netsnmp_mirror_open_proc(const char *path);
/* The same for a file that is the host's wherever the job is. */
int             netsnmp_mirror_open_at(int directory, const char *path);
#define netsnmp_mirror_open_file(path) netsnmp_mirror_open_at(AT_FDCWD, path)

/* These two take such a result, close it, and return a negative errno value on failure. */

/* Makes a string of the file's start, which is empty on failure.  Returns its length. */
int             netsnmp_mirror_read_start(int fd, char *text, size_t size);

/* Gets each name but . and .. in turn.  A result other than 0 ends the listing. */
typedef int     netsnmp_mirror_name_fn(const char *name, int directory, void *context);
int             netsnmp_mirror_list_directory(int fd, netsnmp_mirror_name_fn *take, void *context);

/* Lists the ids of the host's processes in the same way. */
typedef int     netsnmp_mirror_pid_fn(uint32_t pid, void *context);
int             netsnmp_mirror_list_pids(netsnmp_mirror_pid_fn *take, void *context);

/* Reads the start of a file in the job's place.  Returns 0 if there is no such file. */
int             netsnmp_mirror_read_proc(const char *path,
                                         char text[NETSNMP_MIRROR_PROC_FILE_SIZE]);
/* The same for one that holds a decimal number. */
int             netsnmp_mirror_read_sysctl(const char *path, long *value);

/* Gets a line, with its newline.  A negative errno value ends the reading. */
typedef int     netsnmp_mirror_line_fn(char *line, void *context);

/* These read a file of any size, and return a negative errno value on failure. */
int             netsnmp_mirror_read_lines(const char *path, netsnmp_mirror_line_fn *take,
                                          void *context);
int             netsnmp_mirror_take_lines(int fd, netsnmp_mirror_line_fn *take, void *context);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROC_H */
