/* HEADER The cut line of an interrupted save is ignored */

#include "../support/config_files.h"

int
main(void)
{
    u_char          id[32];

    write_file(APPLICATION ".0.conf", "oldEngineID 0x8000000001020304\n");
    start_with("oldEngineID 0x8000000001");
    OK(snmpv3_get_engineID(id, sizeof(id)) == 8 &&
       memcmp(id, "\x80\0\0\0\1\2\3\4", 8) == 0, "the engine ID is the old one");
    OK(strstr(logged, "line 1: Warning"), "the log names the line");

    PLAN(__test_counter);
    return 0;
}
