/* HEADER Blocks are counted in units of f_frsize */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    add_mount((fake_mount) { "/tmp/a", 0, 4096, 1048576, 1000, 0 }, "tmpfs", "");
    serve(MOUNT_MODULES);

    OK(GET(STORAGE_UNITS ".31") == 4096, "hrStorageAllocationUnits");
    OK(GET(DISK ".6.1") == 4000, "dskTotal");
    return leave_host();
}
