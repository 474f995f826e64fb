/* HEADER No amount of memory wraps */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    cover("/proc/meminfo", "MemTotal: 3221225472 kB\nMemFree: 1610612736 kB\n");
    serve(MOUNT_MODULES);

    OK(GET(STORAGE_UNITS ".1") == 2048, "3 TiB have a larger unit");
    OK(GET(STORAGE_SIZE ".1") == 3 * POWER(29), "and their size");
    OK(GET(STORAGE_USED ".1") == 3 * POWER(28), "of which half is used");
    OK(GET(HOST_MIB ".2.2.0") == MAX_INTEGER32, "hrMemorySize stops");
    OK(GET(UCD_MIB ".4.5.0") == MAX_INTEGER32, "and so does memTotalReal");
    OK(GET(UCD_MIB ".4.6.0") == 3 * POWER(29), "memAvailReal fits");
    return leave_host();
}
