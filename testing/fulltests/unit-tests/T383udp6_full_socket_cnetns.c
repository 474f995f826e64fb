/* HEADER A send over UDP/IPv6 does not wait for a neighbour that is dead */

#include "../support/netns_test.h"

#include <errno.h>

#ifdef NETSNMP_TRANSPORT_UDPIPV6_DOMAIN

int
main(void)
{
    netsnmp_transport *sink;
    const char      datagram[1000] = { 0 };
    int             room = 4096, sent = 0;

    ip("link add near type veth peer name far");
    ip("link set near up");
    ip("link set far up");
    ip("addr add 2001:db8::1/64 dev near nodad");
    apply();
    start_loaders("");

    sink = netsnmp_transport_open_client("test", "udp6:[2001:db8::2]:162");
    if (!sink || setsockopt(sink->sock, SOL_SOCKET, SO_SNDBUF, &room, sizeof(room)) != 0) {
        puts("Bail out! no transport");
        return 1;
    }
    while (sent < 12 && sink->f_send(sink, datagram, sizeof(datagram), NULL, NULL) > 0)
        sent++;
    OKF(sent < 12 && errno == EAGAIN, ("a full socket refused a datagram, after %d", sent));
    sink->f_close(sink);
    netsnmp_transport_free(sink);

    PLAN(__test_counter);
    return 0;
}

#else

int
main(void)
{
    puts("1..0 # SKIP needs UDP over IPv6");
    return 0;
}

#endif
