/* HEADER hrDiskStorageCapacity does not wrap */

#include "../support/netns_disk.h"

int
main(void)
{
    enter_host();
    mount_on("/dev", "none", "tmpfs");
    add_device("/dev/sda", POWER(42));
    add_device("/dev/sdb", POWER(40));
    serve(DISK_MODULES);

    OK(GET(HOST_MIB ".3.6.1.4" SDA) == MAX_INTEGER32, "4 TiB are the maximum");
    OK(AFTER(HOST_MIB ".3.6.1.4" SDA) == POWER(30), "1 TiB fits");
    return leave_host();
}
