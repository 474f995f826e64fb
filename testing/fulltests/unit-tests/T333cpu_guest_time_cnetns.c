/* HEADER A guest's time counts once */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    cover("/proc/stat", "cpu  0 0 0 1 0 0 0 0 0 0\ncpu0 0 0 0 1 0 0 0 0 0 0\n");
    serve(CPU_MODULES);
    sample_processors("cpu  40 10 0 51 0 0 0 0 40 10\n"
                      "cpu0 40 10 0 51 0 0 0 0 40 10\n");

    OK(GET(PROCESSOR_LOAD ".196608") == 50, "hrProcessorLoad");
    OK(GET(UCD_MIB ".11.9.0") == 40, "ssCpuUser");
    return leave_host();
}
