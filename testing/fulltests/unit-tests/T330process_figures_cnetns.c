/* HEADER The figures of a process do not wrap */

#include "../support/netns_host.h"

int
main(void)
{
    char            path[32], name[64];

    enter_host();
    snprintf(path, sizeof(path), "/proc/%d/stat", (int) getpid());
    cover(path, "1 (test) S 0 0 0 0 0 0 0 0 0 0 3000000000 0 "
          "0 0 0 0 0 0 0 4096 805306368 0\n");
    serve("swrun,hrSWRunTable,hrSWRunPerfTable");

    snprintf(name, sizeof(name), HOST_MIB ".5.1.1.1.%d", (int) getpid());
    OK(GET(name) == MAX_INTEGER32, "hrSWRunPerfCPU");
    snprintf(name, sizeof(name), HOST_MIB ".5.1.1.2.%d", (int) getpid());
    OK(GET(name) == MAX_INTEGER32, "hrSWRunPerfMem");
    return leave_host();
}
