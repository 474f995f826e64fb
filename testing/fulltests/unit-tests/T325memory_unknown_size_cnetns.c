/* HEADER What /proc/meminfo lacks is absent */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    cover("/proc/meminfo", "MemTotal: 8 kB\nMemFree: 2 kB\nSwapCached: 1 kB\n");
    serve(MOUNT_MODULES);

    OK(GET(UCD_MIB ".4.5.0") == 8, "memTotalReal is known");
    OK(GET(UCD_MIB ".4.3.0") == ABSENT, "memTotalSwap is not");
    OK(GET(UCD_MIB ".4.15.0") == ABSENT, "nor memCached");
    OK(GET(UCD_MIB ".4.100.0") == ABSENT, "nor memSwapError");
    OK(GET(STORAGE_SIZE ".10") == ABSENT, "nor the hrStorageSize of swap");
    return leave_host();
}
