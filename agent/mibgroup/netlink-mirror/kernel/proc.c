#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "../base/workers.h"
#include "proc.h"

int
netsnmp_mirror_open_proc(const char *path)
{
    const netsnmp_mirror_place *place = netsnmp_mirror_job_place();
    int             fd;

    if (netsnmp_mirror_is_foreign(place))
        return place->open_file(place, path);
    fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

int
netsnmp_mirror_read_proc(const char *path, char text[NETSNMP_MIRROR_PROC_FILE_SIZE])
{
    int             fd = netsnmp_mirror_open_proc(path);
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
    const netsnmp_mirror_place *place = netsnmp_mirror_job_place();
    size_t          room = 0, left = place ? place->row_limit : SIZE_MAX;
    char           *line = NULL;
    int             rc = 0;

    while (rc == 0 && getline(&line, &room, file) >= 0)
        rc = left-- ? take(line, context) : -NETSNMP_MIRROR_TOO_MANY_ROWS;
    if (rc == 0 && !feof(file))
        rc = -errno;
    free(line);
    return rc;
}

int
netsnmp_mirror_read_lines(const char *path, netsnmp_mirror_line_fn *take, void *context)
{
    int             rc, fd = netsnmp_mirror_open_proc(path);
    FILE           *file = fd < 0 ? NULL : fdopen(fd, "r");

    if (fd < 0)
        return fd;
    if (!file) {
        close(fd);
        return -ENOMEM;
    }
    rc = netsnmp_mirror_take_lines(file, take, context);
    fclose(file);
    return rc;
}
