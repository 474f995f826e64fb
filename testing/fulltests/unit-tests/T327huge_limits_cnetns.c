/* HEADER The limits of disk and swap may pass 2 TiB */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    add_mount((fake_mount) { "/tmp/a", 0, 1024, 0, POWER(33), 2999999999ULL },
              "tmpfs", "3000000000");
    add_mount((fake_mount) { "/tmp/b", 0, 1024, 0, POWER(33), 3000000000ULL },
              "tmpfs", "3000000000");
    cover("/proc/meminfo", "SwapTotal: 4000000000 kB\nSwapFree: 2999999999 kB\n");
    configure("swap 3000000000");
    serve(MOUNT_MODULES);

    OK(GET(DISK ".100.1") == 1, "one KB less raises dskErrorFlag");
    OK(GET(DISK ".100.2") == 0, "the limit itself does not");
    OK(GET(DISK ".4.1") == MAX_INTEGER32, "dskMinimum stops");
    OK(GET(UCD_MIB ".4.100.0") == 1, "memSwapError is raised");
    OK(GET(UCD_MIB ".4.12.0") == MAX_INTEGER32, "memMinimumSwap stops");
    return leave_host();
}
