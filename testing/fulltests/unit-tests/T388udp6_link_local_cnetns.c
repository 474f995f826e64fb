/* HEADER A link-local address answers a global one */

#include "../support/netns_test.h"

#include <arpa/inet.h>
#include <net/if.h>

#if defined(NETSNMP_TRANSPORT_UDPIPV6_DOMAIN) && defined(IPV6_RECVPKTINFO)

#define CLIENT "2001:db8::1"
#define ASKED "fe80::2"

int
main(void)
{
    netsnmp_transport *server;
    struct sockaddr_in6 address = { 0 };
    struct sockaddr *generic = (struct sockaddr *) &address;
    struct timeval  patience = { 10, 0 };
    socklen_t       size = sizeof(address);
    int             client = socket(AF_INET6, SOCK_DGRAM, 0), length = 0, bound;
    void           *opaque = NULL;
    char            byte = 0, answered_from[INET6_ADDRSTRLEN];

    ip("link set lo up");
    ip("addr add " CLIENT " dev lo nodad");
    ip("addr add " ASKED "/64 dev lo nodad");
    apply();
    start_loaders("");

    server = netsnmp_transport_open_server("test", "udp6:[::]:161");
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    address.sin6_family = AF_INET6;
    inet_pton(AF_INET6, CLIENT, &address.sin6_addr);
    bound = bind(client, generic, size) == 0;
    inet_pton(AF_INET6, ASKED, &address.sin6_addr);
    address.sin6_port = htons(161);
    address.sin6_scope_id = if_nametoindex("lo");
    if (!server || !bound || sendto(client, &byte, 1, 0, generic, size) != 1 ||
        server->f_recv(server, &byte, 1, &opaque, &length) != 1 ||
        server->f_send(server, &byte, 1, &opaque, &length) != 1 ||
        recvfrom(client, &byte, 1, 0, generic, &size) != 1) {
        puts("Bail out! no echo");
        return 1;
    }
    inet_ntop(AF_INET6, &address.sin6_addr, answered_from, sizeof(answered_from));
    OKF(strcmp(answered_from, ASKED) == 0, ("answered from %s", answered_from));
    free(opaque);
    close(client);
    server->f_close(server);
    netsnmp_transport_free(server);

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
