#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/snmpSocketBaseDomain.h>
#include <net-snmp/library/snmpTCPBaseDomain.h>

#include <errno.h>

#include "stream_backlog.h"
#include "stream_reconnect.h"

void
netsnmp_stream_keep_session(netsnmp_session *session)
{
    netsnmp_transport *transport = snmp_sess_transport(snmp_sess_pointer(session));

    if (transport && (transport->flags & NETSNMP_TRANSPORT_FLAG_STREAM))
        transport->flags |= NETSNMP_TRANSPORT_FLAG_KEPT;
}

#if defined(NETSNMP_STREAM_BACKLOGS) && \
    (defined(NETSNMP_TRANSPORT_TCP_DOMAIN) || defined(NETSNMP_TRANSPORT_TCPIPV6_DOMAIN))

/* Leaves errno alone if the transport is not TCP's. */
static int
reconnect(netsnmp_transport *transport)
{
    const struct sockaddr *peer = (const struct sockaddr *) transport->remote;
    char           *name;

    if (!peer || transport->f_send != netsnmp_tcpbase_send)
        return 0;
    name = netsnmp_transport_peer_string(transport, NULL, 0);
    snmp_log(LOG_WARNING, "The connection is lost, and is tried again: %s\n", name ? name : "TCP");
    free(name);
    transport->f_close(transport);
    transport->flags |= NETSNMP_TRANSPORT_FLAG_RECONNECTED;
    transport->sock = socket(peer->sa_family, SOCK_STREAM, 0);
    if (transport->sock < 0)
        return 0;
    /* What is sent meanwhile waits in the backlog. */
    netsnmp_set_non_blocking_mode(transport->sock, netsnmp_stream_has_backlogs());
    netsnmp_sock_buffer_set(transport->sock, SO_SNDBUF, 0, 0);
    netsnmp_sock_buffer_set(transport->sock, SO_RCVBUF, 0, 0);
    /* A socket that has failed reads as closed, so the session closes it. */
    return connect(transport->sock, peer, transport->remote_length) == 0 || errno == EINPROGRESS;
}

#else
#define reconnect(transport) 0
#endif

int
netsnmp_stream_send_or_reconnect(netsnmp_transport *transport, const void *message, int size,
                                 void **opaque, int *opaque_length)
{
    int             sent = -1;

    errno = ENOTCONN;
    if (transport->sock >= 0)
        sent = transport->f_send(transport, message, size, opaque, opaque_length);
    if (sent < 0 && reconnect(transport))
        sent = transport->f_send(transport, message, size, opaque, opaque_length);
    return sent;
}
