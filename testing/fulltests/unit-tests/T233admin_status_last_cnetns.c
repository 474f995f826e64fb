/* HEADER ifAdminStatus changes only in a SET that succeeds */

#include "../support/netns_request.h"

#define DOWN ".1.3.6.1.2.1.2.2.1.7.10=2 "

int
main(void)
{
    netsnmp_session *session;

    ip("link set lo up");
    ip("link add name a index 10 up type veth peer name b");
    ip("route add 198.51.100.0/24 dev a");
    apply();
    session = start_agent(IF_TABLE);

    OK(set(session, DOWN SPOILER) == -SNMP_ERR_COMMITFAILED,
       "a spoilt SET fails");
    OK(shown("ip link show dev a up"), "the link is up");
    OK(shown("ip route show dev a"), "and has kept its route");

    OK(set(session, DOWN) == 2, "a SET succeeds");
    OK(!shown("ip link show dev a up"), "the link is down");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
