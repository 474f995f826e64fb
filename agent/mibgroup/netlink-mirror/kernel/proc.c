#include <net-snmp/net-snmp-config.h>

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../base/host_root.h"
#include "../base/workers.h"
#include "proc.h"

char            netsnmp_mirror_host_root[NETSNMP_MIRROR_HOST_ROOT_SIZE];

int
netsnmp_mirror_open_at(int directory, const char *path)
{
    int             fd = openat(directory, path, O_RDONLY | O_CLOEXEC);

    return fd < 0 ? -errno : fd;
}

int
netsnmp_mirror_open_proc(const char *path)
{
    const netsnmp_mirror_place *place = netsnmp_mirror_job_place();

    return netsnmp_mirror_is_foreign(place) ? place->open_file(place, path) :
        netsnmp_mirror_open_file(path);
}

int
netsnmp_mirror_read_start(int fd, char *text, size_t size)
{
    int             length = fd;

    if (fd >= 0) {
        length = (int) read(fd, text, size - 1);
        if (length < 0)
            length = -errno;
        close(fd);
    }
    text[length < 0 ? 0 : length] = '\0';
    return length;
}

int
netsnmp_mirror_list_directory(int fd, netsnmp_mirror_name_fn *take, void *context)
{
    DIR            *directory = fd < 0 ? NULL : fdopendir(fd);
    const struct dirent *entry;
    int             rc = fd < 0 ? fd : directory ? 0 : -errno;

    while (rc == 0 && directory) {
        errno = 0;
        if ((entry = readdir(directory)) == NULL) {
            rc = -errno;
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            rc = take(entry->d_name, fd, context);
    }
    if (directory)
        closedir(directory);
    else if (fd >= 0)
        close(fd);
    return rc;
}

struct pid_taker {
    netsnmp_mirror_pid_fn *take;
    void           *context;
};

static int
take_pid(const char *name, int directory, void *context)
{
    const struct pid_taker *taker = context;
    uint32_t        pid = (uint32_t) strtoul(name, NULL, 10);

    (void) directory;
    return pid ? taker->take(pid, taker->context) : 0;
}

int
netsnmp_mirror_list_pids(netsnmp_mirror_pid_fn *take, void *context)
{
    struct pid_taker taker = { take, context };
    int             fd = netsnmp_mirror_open_file(NETSNMP_MIRROR_HOST_PATH("/proc"));

    return netsnmp_mirror_list_directory(fd, take_pid, &taker);
}

int
netsnmp_mirror_read_proc(const char *path, char text[NETSNMP_MIRROR_PROC_FILE_SIZE])
{
    return netsnmp_mirror_read_start(netsnmp_mirror_open_proc(path), text,
                                     NETSNMP_MIRROR_PROC_FILE_SIZE) > 0;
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
netsnmp_mirror_take_lines(int fd, netsnmp_mirror_line_fn *take, void *context)
{
    const netsnmp_mirror_place *place = netsnmp_mirror_job_place();
    size_t          room = 0, left = place ? place->row_limit : SIZE_MAX;
    FILE           *file = fd < 0 ? NULL : fdopen(fd, "r");
    char           *line = NULL, buffer[16384];
    int             rc = 0;

    if (fd < 0)
        return fd;
    if (!file) {
        close(fd);
        return -ENOMEM;
    }
    /* The default for a file under /proc is a system call for each kilobyte. */
    setvbuf(file, buffer, _IOFBF, sizeof(buffer));
    while (rc == 0 && getline(&line, &room, file) >= 0)
        rc = left-- ? take(line, context) : -NETSNMP_MIRROR_TOO_MANY_ROWS;
    if (rc == 0 && !feof(file))
        rc = -errno;
    free(line);
    fclose(file);
    return rc;
}

int
netsnmp_mirror_read_lines(const char *path, netsnmp_mirror_line_fn *take, void *context)
{
    return netsnmp_mirror_take_lines(netsnmp_mirror_open_proc(path), take, context);
}
