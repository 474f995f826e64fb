/* HEADER A UDP/IPv6 server answers from the address that was asked */

#include "../support/netns_test.h"

#include <arpa/inet.h>

#if defined(NETSNMP_TRANSPORT_UDPIPV6_DOMAIN) && defined(IPV6_RECVPKTINFO)

#define CLIENT "2001:db8::1"
#define OTHER "2001:db8::2"

static char     answered_from[INET6_ADDRSTRLEN];

/* Has a new server echo a datagram to OTHER.  Returns the size of its transport data. */
static int
echo(void)
{
    netsnmp_transport *server = netsnmp_transport_open_server("test", "udp6:[::]:161");
    struct sockaddr_in6 address = { 0 };
    struct sockaddr *generic = (struct sockaddr *) &address;
    struct timeval  patience = { 10, 0 };
    socklen_t       size = sizeof(address);
    int             client = socket(AF_INET6, SOCK_DGRAM, 0), length = 0, bound;
    void           *opaque = NULL;
    char            byte = 0;

    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    address.sin6_family = AF_INET6;
    inet_pton(AF_INET6, CLIENT, &address.sin6_addr);
    bound = bind(client, generic, size) == 0;
    inet_pton(AF_INET6, OTHER, &address.sin6_addr);
    address.sin6_port = htons(161);
    if (!server || !bound || sendto(client, &byte, 1, 0, generic, size) != 1 ||
        server->f_recv(server, &byte, 1, &opaque, &length) != 1 ||
        server->f_send(server, &byte, 1, &opaque, &length) != 1 ||
        recvfrom(client, &byte, 1, 0, generic, &size) != 1) {
        puts("Bail out! no echo");
        exit(1);
    }
    inet_ntop(AF_INET6, &address.sin6_addr, answered_from, sizeof(answered_from));
    free(opaque);
    close(client);
    server->f_close(server);
    netsnmp_transport_free(server);
    return length;
}

int
main(void)
{
    ip("link set lo up");
    ip("addr add " CLIENT " dev lo nodad");
    ip("addr add " OTHER " dev lo nodad");
    apply();
    start_loaders("");

    OK(echo() == sizeof(struct sockaddr_in6), "a program that did not ask gets a plain address");
    netsnmp_udp6_track_local_address();
    echo();
    OKF(strcmp(answered_from, OTHER) == 0, ("answered from %s", answered_from));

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
