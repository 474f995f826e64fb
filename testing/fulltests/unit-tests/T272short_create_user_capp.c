/* HEADER A short createUser line is refused */

#include "../support/config_files.h"

int
main(void)
{
    start_with("createUser guest noAuthNoPriv\n"
               "createUser -M\n"
               "createUser -e 0x8000000001020304\n");
    OK(HAS_ERROR(1) && HAS_ERROR(2) && HAS_ERROR(3), "each is an error");
    OK(!usm_get_userList(), "no user is made");

    PLAN(__test_counter);
    return 0;
}
