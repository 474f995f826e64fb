/* HEADER A link-local address answers a global one */

#include "../support/netns_udp6.h"

#if defined(NETSNMP_TRANSPORT_UDPIPV6_DOMAIN) && defined(IPV6_RECVPKTINFO)

#define CLIENT "2001:db8::1"
#define ASKED "fe80::2"

int
main(void)
{
    udp6_echo       seen;

    ip("link set lo up");
    ip("addr add " CLIENT " dev lo nodad");
    ip("addr add " ASKED "/64 dev lo nodad");
    apply();
    start_loaders("");

    seen = echo(CLIENT, ASKED);
    OKF(strcmp(seen.answered_from, ASKED) == 0, ("answered from %s", seen.answered_from));

    PLAN(__test_counter);
    return 0;
}

#else

int
main(void)
{
    puts("1..0 # SKIP needs UDP over IPv6 with IPV6_RECVPKTINFO");
    return 0;
}

#endif
