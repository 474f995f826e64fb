/* HEADER A UDP/IPv6 server answers from the address that was asked */

#include "../support/netns_udp6.h"

#if defined(NETSNMP_TRANSPORT_UDPIPV6_DOMAIN) && defined(IPV6_RECVPKTINFO)

#define CLIENT "2001:db8::1"
#define OTHER "2001:db8::2"

int
main(void)
{
    udp6_echo       seen;

    ip("link set lo up");
    ip("addr add " CLIENT " dev lo nodad");
    ip("addr add " OTHER " dev lo nodad");
    apply();
    start_loaders("");

    OK(echo(CLIENT, OTHER).data_length == sizeof(struct sockaddr_in6),
       "a program that did not ask gets a plain address");
    netsnmp_udp6_track_local_address();
    seen = echo(CLIENT, OTHER);
    OKF(strcmp(seen.answered_from, OTHER) == 0, ("answered from %s", seen.answered_from));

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
