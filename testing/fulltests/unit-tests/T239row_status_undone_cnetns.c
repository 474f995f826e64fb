/* HEADER ipAddressRowStatus gets its value back when a SET is undone */

#include "../support/netns_request.h"

#define ROW_STATUS ".1.3.6.1.2.1.4.34.1.10.1.4.192.0.2.1"

int
main(void)
{
    netsnmp_session *session;

    ip("link set lo up");
    ip("link add name a type veth peer name b");
    ip("address add 192.0.2.1/24 dev a label a:1");
    apply();
    session = start_agent("ipAddressTable");

    OK(set(session, ROW_STATUS "=6 " SPOILER) == -SNMP_ERR_COMMITFAILED,
       "the destroy fails");
    OK(request(session, SNMP_MSG_GET, ROW_STATUS) == RS_ACTIVE,
       "the row is still active");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
