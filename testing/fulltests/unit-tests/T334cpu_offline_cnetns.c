/* HEADER A walk passes a processor that is offline */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    cover("/proc/stat", "cpu  0 0 0 2\ncpu0 0 0 0 1\ncpu1 0 0 0 1\n");
    cover("/proc/cpuinfo", "processor : 0\nprocessor : 1\n");
    serve(CPU_MODULES);
    sample_processors("cpu  25 0 0 77\ncpu1 25 0 0 76\n");

    OK(GET(PROCESSOR_LOAD ".196608") == ABSENT, "it has no load");
    OK(AFTER(PROCESSOR_LOAD) == 25, "the next has");
    return leave_host();
}
