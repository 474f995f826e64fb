/* A host in whose /dev any file is a disk of that size, for cnetns tests. */
#ifndef NETNS_DISK_H
#define NETNS_DISK_H

#define NETNS_IOCTL disk_ioctl
static int      disk_ioctl(int fd, unsigned long request, void *argument);

#include "netns_host.h"

#define DISK_MODULES MOUNT_MODULES ",hr_device,hr_disk,hr_partition"
#define SDA ".393232"

#ifdef linux
#include <linux/fs.h>

static int
disk_ioctl(int fd, unsigned long request, void *argument)
{
    if (request == BLKGETSIZE)
        *(unsigned long *) argument = (unsigned long) (lseek(fd, 0, SEEK_END) / 512);
    else if (request == BLKGETSIZE64)
        *(uint64_t *) argument = (uint64_t) lseek(fd, 0, SEEK_END);
    else
        return (int) syscall(SYS_ioctl, fd, request, argument);
    return 0;
}
#endif

NETSNMP_STATIC_INLINE void
add_device(const char *path, long long bytes)
{
    write_file(path, "");
    require(truncate(path, bytes) == 0, path);
}

#endif /* NETNS_DISK_H */
