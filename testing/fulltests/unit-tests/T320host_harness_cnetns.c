/* HEADER A test can choose what the agent reads of its host */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    add_mount((fake_mount) { "/tmp/a", 0, 1024, 0, 7000, 3000 }, "tmpfs", "");
    cover("/proc/meminfo", "SwapTotal: 4000 kB\nSwapFree: 3000 kB\n");
    serve(MOUNT_MODULES);

    OK(GET(DISK ".6.1") == 7000, "the size of a mount");
    OK(GET(UCD_MIB ".4.3.0") == 4000, "a file under /proc");
    return leave_host();
}
