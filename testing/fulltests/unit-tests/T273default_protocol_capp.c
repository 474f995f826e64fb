/* HEADER A pass phrase is not taken for the protocol */

#include "../support/config_files.h"

int
main(void)
{
    const struct usmUser *user;

    start_with("[snmp] defAuthType MD5\n"
               "createUser u SHA defaultsecret\n");
    user = usm_get_userList();
    OK(user && sc_get_authtype(user->authProtocol, user->authProtocolLen) ==
       NETSNMP_USMAUTH_HMACSHA1, "the user has SHA");

    PLAN(__test_counter);
    return 0;
}
