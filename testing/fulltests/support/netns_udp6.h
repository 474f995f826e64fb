/* Which address answers a datagram over IPv6. */
#ifndef NETNS_UDP6_H
#define NETNS_UDP6_H

#include "netns_test.h"

#include <arpa/inet.h>
#include <net/if.h>

typedef struct udp6_echo {
    char            answered_from[INET6_ADDRSTRLEN];
    int             data_length;        /* of the server's transport data */
} udp6_echo;

/* Has a new server on the wildcard address echo a datagram.  Both addresses are on lo. */
static inline udp6_echo
echo(const char *from, const char *to)
{
    netsnmp_transport *server = netsnmp_transport_open_server("test", "udp6:[::]:161");
    struct sockaddr_in6 address = { 0 };
    struct sockaddr *generic = (struct sockaddr *) &address;
    struct timeval  patience = { 10, 0 };
    socklen_t       size = sizeof(address);
    int             client = socket(AF_INET6, SOCK_DGRAM, 0), bound;
    void           *opaque = NULL;
    char            byte = 0;
    udp6_echo       seen = { "", 0 };

    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    address.sin6_family = AF_INET6;
    inet_pton(AF_INET6, from, &address.sin6_addr);
    bound = bind(client, generic, size) == 0;
    inet_pton(AF_INET6, to, &address.sin6_addr);
    address.sin6_port = htons(161);
    address.sin6_scope_id = if_nametoindex("lo");
    if (!server || !bound || sendto(client, &byte, 1, 0, generic, size) != 1 ||
        server->f_recv(server, &byte, 1, &opaque, &seen.data_length) != 1 ||
        server->f_send(server, &byte, 1, &opaque, &seen.data_length) != 1 ||
        recvfrom(client, &byte, 1, 0, generic, &size) != 1) {
        puts("Bail out! no echo");
        exit(1);
    }
    inet_ntop(AF_INET6, &address.sin6_addr, seen.answered_from, sizeof(seen.answered_from));
    free(opaque);
    close(client);
    server->f_close(server);
    netsnmp_transport_free(server);
    return seen;
}

#endif /* NETNS_UDP6_H */
