/* HEADER A disk line has a row whatever the type */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    add_mount((fake_mount) { "/tmp/a", 0, 1024, 0, 100, 4 }, "ramfs", "10%");
    configure("disk /tmp/none");
    serve(MOUNT_MODULES);

    OK(GET(DISK ".9.1") == 96, "dskPercent");
    OK(GET(DISK ".100.1") == 1, "dskErrorFlag");
    OK(GET(STORAGE_SIZE ".31") == ABSENT, "hrStorageTable does not list it");
    OK(GET(DISK ".1.2") == ABSENT && GET(DISK ".6.2") == ABSENT,
       "a path that is no mount point has no row");
    OK(times_logged("\"/tmp/none\" is not there") == 1, "and is logged once");
    return leave_host();
}
