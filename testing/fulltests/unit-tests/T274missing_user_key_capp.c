/* HEADER A key stays if its replacement is missing */

#include "../support/config_files.h"

int
main(void)
{
    const struct usmUser *user;

    start_with("createUser u SHA passphrase\n"
               "userSetAuthLocalKey u * 0x4142434445464748494a4b4c4d4e4f5051525354\n"
               "userSetAuthPass u *\n");
    user = usm_get_userList();
    OK(!HAS_ERROR(2) && HAS_ERROR(3), "only the short line is an error");
    OK(user && user->authKey && user->authKeyLen == 20 &&
       memcmp(user->authKey, "ABCDEFGHIJKLMNOPQRST", 20) == 0, "the key stays");

    PLAN(__test_counter);
    return 0;
}
