/* HEADER The limits of disk and swap may have a unit */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    add_mount((fake_mount) { "/tmp/a", 0, 1024, 0, POWER(33), POWER(20) }, "tmpfs", "10G");
    cover("/proc/meminfo", "SwapTotal: 4000 kB\nSwapFree: 3000 kB\n");
    configure("swap 1.5 MB");
    serve(MOUNT_MODULES);

    OK(GET(DISK ".4.1") == 10 * POWER(20), "dskMinimum");
    OK(GET(DISK ".100.1") == 1, "dskErrorFlag is raised");
    OK(GET(UCD_MIB ".4.12.0") == 1536, "memMinimumSwap");
    return leave_host();
}
