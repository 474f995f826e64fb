/* HEADER A SET changes just the route that it names */

#include "../support/netns_request.h"

#define ENTRY ".1.3.6.1.2.1.4.24.7.1."

/* Without a gateway, the policy holds the ifIndex. */
#define ON_B ".1.4.198.51.100.0.24.3.0.0.11.1.4.0.0.0.0"
#define DESTROY ENTRY "17" ON_B "=6 "

/* The status, the ifIndex, remote(4) and the metric. */
#define VIA ".1.4.203.0.113.0.24.2.0.0.1.4.192.0.2.2"
#define CREATE ENTRY "17" VIA "=4 " ENTRY "7" VIA "=10 " \
               ENTRY "8" VIA "=4 " ENTRY "12" VIA "=7 "

int
main(void)
{
    netsnmp_session *session;

    ip("link set lo up");
    ip("link add name a index 10 type veth peer name b index 11");
    ip("link set dev a up");
    ip("link set dev b up");
    ip("address add 192.0.2.1/24 dev a");
    ip("route add 198.51.100.0/24 dev a metric 2");
    ip("route add 198.51.100.0/24 dev b metric 3 proto static");
    apply();
    session = start_agent("inetCidrRouteTable");

    OK(set(session, DESTROY SPOILER) == -SNMP_ERR_COMMITFAILED,
       "a spoilt destroy fails");
    OK(shown("ip route show 198.51.100.0/24 dev b metric 3 proto static"),
       "and leaves the route as it was");

    OK(set(session, DESTROY) == RS_DESTROY, "a destroy succeeds");
    OK(!shown("ip route show 198.51.100.0/24 dev b"), "the route is gone");
    OK(shown("ip route show 198.51.100.0/24 dev a"), "the other link's stays");

    OK(set(session, CREATE SPOILER) == -SNMP_ERR_COMMITFAILED,
       "a spoilt creation fails");
    OK(!shown("ip route show 203.0.113.0/24"), "and leaves no route");

    OK(set(session, CREATE) == RS_CREATEANDGO, "a creation succeeds");
    OK(shown("ip route show 203.0.113.0/24 via 192.0.2.2 dev a metric 7"),
       "the route has its metric");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
