/* HEADER A row survives a destroy that is undone */

#include "../support/netns_request.h"

#define CELL(column) ".1.3.6.1.2.1.4.34.1." column ".1.4.192.0.2.1"

int
main(void)
{
    netsnmp_session *session;
    int             round;

    ip("link set lo up");
    ip("link add name a index 10 type veth peer name b index 11");
    ip("address add 192.0.2.1/24 dev a label a:1");
    apply();
    session = start_agent("ipAddressTable");

    for (round = 0; round < 3; round++) {
        OK(set(session, CELL("10") "=6 " SPOILER) == -SNMP_ERR_COMMITFAILED,
           "the destroy fails");
        OK(request(session, SNMP_MSG_GET, CELL("3")) == 10,
           "the row is still there");
    }

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
