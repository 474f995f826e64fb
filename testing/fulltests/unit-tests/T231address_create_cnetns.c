/* HEADER A creation adds just the address that it names, and can be undone */

#include "../support/netns_request.h"

#define CREATE(address, link) \
    ".1.3.6.1.2.1.4.34.1.10.1.4." address "=4 " \
    ".1.3.6.1.2.1.4.34.1.3.1.4." address "=" link " "

int
main(void)
{
    netsnmp_session *session;

    ip("link set lo up");
    ip("link add name a index 10 type veth peer name fifteen-letters index 11");
    ip("address add 203.0.113.1/24 dev fifteen-letters");
    apply();
    session = start_agent("ipAddressTable");

    OK(set(session, CREATE("192.0.2.1", "10") SPOILER) ==
       -SNMP_ERR_COMMITFAILED, "a spoilt creation fails");
    OK(!shown("ip address show to 192.0.2.1"), "and leaves no address");

    OK(set(session, CREATE("192.0.2.2", "10")) == RS_CREATEANDGO &&
       shown("ip address show dev a to 192.0.2.2"), "one succeeds");

    OK(set(session, CREATE("0.0.0.0", "10")) == -SNMP_ERR_GENERR,
       "0.0.0.0 is refused");

    OK(set(session, CREATE("198.51.100.1", "11")) == -SNMP_ERR_GENERR,
       "so is a link whose name leaves no room for a label");
    OK(shown("ip address show to 203.0.113.1"), "which keeps its address");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
