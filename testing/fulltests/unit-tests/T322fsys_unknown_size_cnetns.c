/* HEADER A mount that gives no sizes has none */

#include "../support/netns_host.h"

int
main(void)
{
    enter_host();
    add_mount((fake_mount) { "/tmp/denied", EACCES, 0, 0, 0, 0 }, "tmpfs", "");
    add_mount((fake_mount) { "/tmp/zeros", 0, 0, 0, 0, 0 }, "tmpfs", "");
    add_mount((fake_mount) { "/tmp/sound", 0, 1024, 0, 77, 0 }, "tmpfs", "");
    serve(MOUNT_MODULES);

    OK(GET(HOST_MIB ".2.3.1.1.31") == 31, "it keeps its row in hrStorageTable");
    OK(GET(DISK ".1.1") == 1, "and in dskTable");
    OK(GET(STORAGE_SIZE ".31") == ABSENT, "it has no hrStorageSize");
    OK(GET(DISK ".9.1") == ABSENT, "no dskPercent");
    OK(GET(DISK ".100.1") == ABSENT, "and no dskErrorFlag");
    OK(AFTER(STORAGE_SIZE ".30") == 77, "a walk of hrStorageTable goes on");
    OK(AFTER(DISK ".6") == 77, "and one of dskTable");
    OK(times_logged("\"/tmp/denied\" gives no figures") == 1, "it is logged once");
    OK(times_logged("\"/tmp/zeros\" gives no figures") == 1, "and so is the next");
    return leave_host();
}
