/* HEADER A UDP server knows where a request came to, and answers from there */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#include <arpa/inet.h>
#include <poll.h>

#ifdef __linux__

static char     asked_at[64], answered_from[INET_ADDRSTRLEN];

/*
 * Has a new server echo two datagrams sent to 127.0.0.2, and binds it to the
 * device, if any, between them.  Returns its port.
 */
static int
echo(int client, const char *host, int port, const char *device)
{
    netsnmp_transport *server;
    char            address[64];
    struct sockaddr_in to = { 0 }, from = { 0 };
    socklen_t       size = sizeof(to);
    int             i;

    snprintf(address, sizeof(address), "udp:%s:%d", host, port);
    server = netsnmp_transport_open_server("test", address);
    if (!server || getsockname(server->sock, (struct sockaddr *) &to, &size) != 0) {
        printf("Bail out! cannot listen on %s\n", address);
        exit(1);
    }
    to.sin_addr.s_addr = inet_addr("127.0.0.2");
    for (i = 0; i < 2; i++) {
        struct pollfd   readable = { server->sock, POLLIN, 0 };
        netsnmp_indexed_addr_pair *pair;
        void           *opaque = NULL;
        int             length = 0;
        char            byte = 0;

        sendto(client, &byte, 1, 0, (struct sockaddr *) &to, sizeof(to));
        if (poll(&readable, 1, 10000) != 1 ||
            server->f_recv(server, &byte, 1, &opaque, &length) != 1 ||
            server->f_send(server, &byte, 1, &opaque, &length) != 1 ||
            recvfrom(client, &byte, 1, 0, (struct sockaddr *) &from, &size) != 1) {
            printf("Bail out! no echo from %s\n", address);
            exit(1);
        }
        pair = opaque;
        snprintf(asked_at, sizeof(asked_at), "%s:%d", inet_ntoa(pair->local_addr.sin.sin_addr),
                 ntohs(pair->local_addr.sin.sin_port));
        inet_ntop(AF_INET, &from.sin_addr, answered_from, sizeof(answered_from));
        free(opaque);
        if (device)
            setsockopt(server->sock, SOL_SOCKET, SO_BINDTODEVICE, device, strlen(device));
    }
    server->f_close(server);
    netsnmp_transport_free(server);
    return ntohs(to.sin_port);
}

int
main(void)
{
    int             client = socket(AF_INET, SOCK_DGRAM, 0), port;
    char            expected[64];

    netsnmp_tdomain_init();

    echo(client, "0.0.0.0", 0, "lo");
    OKF(strcmp(answered_from, "127.0.0.1") == 0,
        ("a program may bind its socket late: %s", answered_from));

    netsnmp_udpbase_assume_fixed_bindings();
    port = echo(client, "0.0.0.0", 0, NULL);
    snprintf(expected, sizeof(expected), "127.0.0.2:%d", port);
    OKF(strcmp(asked_at, expected) == 0, ("on a port of the kernel's choice: %s", asked_at));

    echo(client, "0.0.0.0", port, NULL);
    OKF(strcmp(asked_at, expected) == 0, ("on a given port: %s", asked_at));
    OKF(strcmp(answered_from, "127.0.0.2") == 0, ("answered from %s", answered_from));

    /* This one gets the number of the last one's descriptor. */
    echo(client, "0.0.0.0@lo", port, NULL);
    OKF(strcmp(answered_from, "127.0.0.1") == 0,
        ("bound to a device, it leaves the source to the kernel: %s", answered_from));

    PLAN(__test_counter);
    return 0;
}

#else

int
main(void)
{
    puts("1..0 # SKIP needs Linux's 127.0.0.2 and SO_BINDTODEVICE");
    return 0;
}

#endif
