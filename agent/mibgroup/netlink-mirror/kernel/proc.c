#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "proc.h"

int
netsnmp_mirror_read_proc(const char *path, char text[NETSNMP_MIRROR_PROC_FILE_SIZE])
{
    int             fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t         size;

    if (fd < 0)
        return 0;
    size = read(fd, text, NETSNMP_MIRROR_PROC_FILE_SIZE - 1);
    close(fd);
    if (size > 0)
        text[size] = '\0';
    return size > 0;
}

int
netsnmp_mirror_read_sysctl(const char *path, long *value)
{
    char            text[NETSNMP_MIRROR_PROC_FILE_SIZE];

    if (!netsnmp_mirror_read_proc(path, text))
        return 0;
    *value = strtol(text, NULL, 10);
    return 1;
}

int
netsnmp_mirror_take_lines(FILE *file, netsnmp_mirror_line_fn *take, void *context)
{
    char           *line = NULL;
    size_t          room = 0;
    int             rc = 0;

    while (rc == 0 && getline(&line, &room, file) >= 0)
        rc = take(line, context);
    if (rc == 0 && !feof(file))
        rc = -errno;
    free(line);
    return rc;
}

int
netsnmp_mirror_read_lines(const char *path, netsnmp_mirror_line_fn *take, void *context)
{
    FILE           *file = fopen(path, "re");
    int             rc;

    if (!file)
        return -errno;
    rc = netsnmp_mirror_take_lines(file, take, context);
    fclose(file);
    return rc;
}
