/* HEADER A line that lacks values is refused */

#include "../support/config_files.h"

int
main(void)
{
    start_with("usmUser 1\n"
               "usmUser 1 3 0x8000000001020304 \"u\" \"u\" NULL\n"
               "[snmp] alias name\n"
               "[snmp] alias name udp:127.0.0.1:161\n");
    OK(HAS_ERROR(1) && HAS_ERROR(2) && HAS_ERROR(3), "short lines are errors");
    OK(!HAS_ERROR(4), "a whole line is none");
    OK(!usm_get_userList(), "no user is made");

    PLAN(__test_counter);
    return 0;
}
