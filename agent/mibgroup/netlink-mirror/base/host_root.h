/* In a container, the directory in which the host's files are: netlinkHostRoot. */
#ifndef NETSNMP_MIRROR_HOST_ROOT_H
#define NETSNMP_MIRROR_HOST_ROOT_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_HOST_ROOT_SIZE 128
#define NETSNMP_MIRROR_HOST_PATH_SIZE 512

/* Empty on the host itself.  It is settled before there are threads or helpers. */
extern char     netsnmp_mirror_host_root[NETSNMP_MIRROR_HOST_ROOT_SIZE];

static inline const char * __attribute__((format(printf, 2, 3)))
netsnmp_mirror_host_path(char *path, const char *format, ...)
{
    size_t          root = (size_t) (stpcpy(path, netsnmp_mirror_host_root) - path);
    va_list         arguments;

    va_start(arguments, format);
    vsnprintf(path + root, NETSNMP_MIRROR_HOST_PATH_SIZE - root, format, arguments);
    va_end(arguments);
    return path;
}

/* Formats a short path of the host's, and gives ours for it.  That lasts as long as the block. */
#define NETSNMP_MIRROR_HOST_PATH(...) \
    netsnmp_mirror_host_path((char[NETSNMP_MIRROR_HOST_PATH_SIZE]) { 0 }, __VA_ARGS__)

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_HOST_ROOT_H */
