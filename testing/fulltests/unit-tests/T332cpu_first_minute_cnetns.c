/* HEADER The processors have a load after a second */

#include "../support/netns_host.h"

int
main(void)
{
    long long       rate;

    enter_host();
    cover("/proc/stat", "cpu  10 0 0 10\ncpu0 10 0 0 10\nintr 0 0\nctxt 0\n");
    serve(CPU_MODULES);

    OK(GET(UCD_MIB ".11.53.0") == 10, "ssCpuRawIdle is there at once");
    sample_processors("cpu  40 0 0 80\ncpu0 40 0 0 80\nintr 0 0\nctxt 60000\n");
    OK(GET(PROCESSOR_LOAD ".196608") == 30, "hrProcessorLoad");
    OK(GET(UCD_MIB ".11.11.0") == 70, "ssCpuIdle");
    rate = GET(UCD_MIB ".11.8.0");
    OKF(rate > 1000 && rate < 60000, ("ssSysContext is %lld", rate));
    return leave_host();
}
