/* HEADER hrPartitionSize is never negative */

#include "../support/netns_disk.h"

int
main(void)
{
    enter_host();
    mount_on("/dev", "none", "tmpfs");
    add_device("/dev/sda", POWER(44));
    add_device("/dev/sda1", POWER(20));
    add_device("/dev/sda2", 3 * POWER(40));
    add_device("/dev/sda3", 3 * POWER(40));
    add_mount((fake_mount) { "/tmp/a", 0, 1024, 0, 3 * POWER(30), 0 }, "tmpfs", "");
    mount_on("/tmp/a", "/dev/sda3", "tmpfs");
    serve(DISK_MODULES);

    OK(GET(DISK ".6.1") == MAX_INTEGER32, "the mounts are loaded");
    OK(GET(HOST_MIB ".3.7.1.4" SDA ".1") == 1024, "one that is not mounted");
    OK(GET(HOST_MIB ".3.7.1.4" SDA ".2") == MAX_INTEGER32, "one of 3 TiB");
    OK(GET(HOST_MIB ".3.7.1.4" SDA ".3") == MAX_INTEGER32, "a file system of 3 TiB");
    OK(GET(HOST_MIB ".3.7.1.5" SDA ".1") == 0, "no file system has the index 0");
    return leave_host();
}
