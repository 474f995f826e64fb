/* HEADER No size of a file system wraps */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    add_mount((fake_mount) { "/tmp/a", 0, 4096, 0, POWER(51), POWER(50) }, "tmpfs", "");
    add_mount((fake_mount) { "/tmp/b", 0, 4096, 0, POWER(62), 0 }, "tmpfs", "");
    add_mount((fake_mount) { "/tmp/c", 0, 1536, 0, 100, 200 }, "tmpfs", "");
    serve(MOUNT_MODULES);

    OK(GET(STORAGE_UNITS ".31") == MAX_INTEGER32, "8 EiB have the largest unit");
    OK(GET(STORAGE_SIZE ".31") == MAX_INTEGER32, "and the largest size");
    OK(llabs(GET(STORAGE_USED ".31") - POWER(30)) <= 1, "of which half is used");
    OK(GET(DISK ".12.2") == POWER(32) - 1, "dskTotalHigh stops at its maximum");
    OK(GET(DISK ".6.3") == 150, "a block may have any size");
    OK(GET(STORAGE_USED ".33") == 0, "none is used if more than all are free");
    return leave_host();
}
