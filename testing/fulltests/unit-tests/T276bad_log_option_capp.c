/* HEADER A bad logOption line is reported */

#include "../support/config_files.h"

int
main(void)
{
    start_with("[snmp] logOption f\n");
    OK(HAS_ERROR(1), "a missing file is an error");

    PLAN(__test_counter);
    return 0;
}
