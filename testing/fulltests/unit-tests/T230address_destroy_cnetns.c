/* HEADER A destroy removes just the address that it names */

#include "../support/netns_request.h"

#define DESTROY(index) ".1.3.6.1.2.1.4.34.1.10." index "=6 "

int
main(void)
{
    netsnmp_session *session;

    ip("link set lo up");
    ip("link add name a up type veth peer name b");
    ip("address add 192.0.2.1/24 dev a");
    ip("address add 198.51.100.1/24 dev a");
    ip("address add 203.0.113.1/24 dev a");
    ip("address add 203.0.113.1/25 dev a");
#ifdef NETSNMP_ENABLE_IPV6
    ip("address add 2001:db8::1/56 dev a nodad");
#endif
    apply();
    session = start_agent("ipAddressTable");

    OK(set(session, DESTROY("1.4.192.0.2.1") SPOILER) == -SNMP_ERR_COMMITFAILED,
       "a spoilt destroy fails");
    OK(shown("ip address show up to 192.0.2.1"), "and changes nothing");

    OK(set(session, DESTROY("1.4.192.0.2.1")) == RS_DESTROY, "one succeeds");
    OK(!shown("ip address show to 192.0.2.1"), "the address is gone");
    OK(shown("ip address show up to 198.51.100.1"),
       "its link is up and has the next address");

    OK(set(session, DESTROY("1.4.203.0.113.1")) == -SNMP_ERR_GENERR,
       "an address that the link has twice is refused");

#ifdef NETSNMP_ENABLE_IPV6
    OK(set(session, DESTROY("2.16.32.1.13.184.0.0.0.0.0.0.0.0.0.0.0.1")) ==
       RS_DESTROY && !shown("ip address show to 2001:db8::1"),
       "an IPv6 address need not be a /64");
#endif

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
