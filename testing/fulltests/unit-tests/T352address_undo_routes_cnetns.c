/* HEADER A failed creation of an interface's only address loses no route */

#include "../support/netns_request.h"

#define CREATE ".1.3.6.1.2.1.4.34.1.10.1.4.192.0.2.1=4 " \
    ".1.3.6.1.2.1.4.34.1.3.1.4.192.0.2.1=10 "

int
main(void)
{
    netsnmp_session *session;

    ip("link set lo up");
    ip("link add name a index 10 up type veth peer name b index 11");
    ip("route add 198.51.100.0/24 dev a");
    apply();
    session = start_agent("ipAddressTable");

    OK(set(session, CREATE SPOILER) == -SNMP_ERR_COMMITFAILED,
       "a spoilt creation fails");
    OK(!shown("ip address show to 192.0.2.1"), "and leaves no address");
    OK(shown("ip route show 198.51.100.0/24"), "but the route");

    OK(set(session, CREATE) == RS_CREATEANDGO &&
       shown("ip address show dev a to 192.0.2.1"), "one succeeds");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
