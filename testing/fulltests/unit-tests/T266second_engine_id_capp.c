/* HEADER The engine ID outlasts an interrupted save */

#include "../support/config_files.h"

int
main(void)
{
    u_char          id[32];

    write_file(APPLICATION ".0.conf", "oldEngineID 0x8000000001020304\n");
    start_with("oldEngineID 0x8000000001020304\n");
    OK(snmpv3_get_engineID(id, sizeof(id)) == 8 &&
       memcmp(id, "\x80\0\0\0\1\2\3\4", 8) == 0, "the engine ID is the old one");

    PLAN(__test_counter);
    return 0;
}
