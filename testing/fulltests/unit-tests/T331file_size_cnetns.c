/* HEADER fileSize is true or absent */

#include "../support/netns_host.h"

#define FILES UCD_MIB ".15.1"

int
main(void)
{
    enter_host();
    write_file("/tmp/huge", "");
    require(truncate("/tmp/huge", 3 * POWER(40)) == 0, "truncate");
    configure("file /tmp/none 1");
    configure("file /tmp/huge/below 1");
    configure("file /tmp/huge 3000000000");
    configure("file /tmp/huge 4000000000");
    serve("file");

    OK(GET(FILES ".3.1") == ABSENT, "a file that is not there has no size");
    OK(GET(FILES ".100.1") == 0, "and is within its limit");
    OK(GET(FILES ".100.2") == ABSENT, "another failure leaves that unknown");
    OK(AFTER(FILES ".3") == MAX_INTEGER32, "a walk goes on to the file of 3 TiB");
    OK(GET(FILES ".100.3") == 1, "which exceeds one limit");
    OK(GET(FILES ".100.4") == 0, "but not another");
    OK(times_logged("gives no size") == 1, "the failure is logged once");
    return leave_host();
}
