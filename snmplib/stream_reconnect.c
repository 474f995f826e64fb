#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/snmpSocketBaseDomain.h>
#include <net-snmp/library/snmpTCPBaseDomain.h>

#include <errno.h>
#ifdef HAVE_NETINET_TCP_H
#include <netinet/tcp.h>
#endif
#ifdef NETSNMP_TRANSPORT_UNIX_DOMAIN
#include <sys/un.h>
#include <net-snmp/library/snmpUnixDomain.h>
#endif

#include "stream_backlog.h"
#include "stream_reconnect.h"

static int      opens_kept;

void
netsnmp_stream_keep_session(netsnmp_session *session)
{
    netsnmp_transport *transport = snmp_sess_transport(snmp_sess_pointer(session));

    if (transport && (transport->flags & NETSNMP_TRANSPORT_FLAG_STREAM))
        transport->flags |= NETSNMP_TRANSPORT_FLAG_KEPT;
}

void
netsnmp_stream_open_kept(int on)
{
    opens_kept = on && netsnmp_stream_has_backlogs();
}

int
netsnmp_stream_opens_kept(void)
{
    return opens_kept;
}

/* What is sent meanwhile waits in the backlog.  A socket that has failed reads as closed. */
static int
begin_to_connect(netsnmp_transport *transport, const struct sockaddr *peer, size_t length)
{
#ifdef TCP_USER_TIMEOUT
    /* Otherwise a peer that vanished is tried less and less often, for a quarter of an hour. */
    const unsigned  milliseconds = 60000;

    setsockopt(transport->sock, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds,
               sizeof(milliseconds));
#endif
    transport->flags |= NETSNMP_TRANSPORT_FLAG_KEPT | NETSNMP_TRANSPORT_FLAG_RECONNECTED;
    netsnmp_set_non_blocking_mode(transport->sock, netsnmp_stream_has_backlogs());
    return connect(transport->sock, peer, length) == 0 || errno == EINPROGRESS;
}

int
netsnmp_stream_connect(netsnmp_transport *transport, const struct sockaddr *peer, size_t length)
{
    if (!opens_kept)
        return connect(transport->sock, peer, length);
    begin_to_connect(transport, peer, length);
    return 0;
}

int
netsnmp_stream_connect_again(netsnmp_transport *transport, const struct sockaddr *peer,
                             size_t length)
{
    transport->sock = (int) socket(peer->sa_family, SOCK_STREAM, 0);
    if (transport->sock < 0)
        return 0;
    netsnmp_sock_buffer_set(transport->sock, SO_SNDBUF, 0, 0);
    netsnmp_sock_buffer_set(transport->sock, SO_RCVBUF, 0, 0);
    return begin_to_connect(transport, peer, length);
}

/* A socket that its peer has just closed still has that peer. */
static void
notice_return(netsnmp_transport *transport)
{
    struct sockaddr peer;
    socklen_t       length = sizeof(peer);

    if ((transport->flags & NETSNMP_TRANSPORT_FLAG_REPORTED) &&
        getpeername(transport->sock, &peer, &length) == 0)
        transport->flags &= ~NETSNMP_TRANSPORT_FLAG_REPORTED;
}

void
netsnmp_stream_report_loss(netsnmp_transport *transport)
{
    char           *name;

    notice_return(transport);
    if (!(transport->flags & NETSNMP_TRANSPORT_FLAG_KEPT) ||
        (transport->flags & NETSNMP_TRANSPORT_FLAG_REPORTED))
        return;
    transport->flags |= NETSNMP_TRANSPORT_FLAG_REPORTED;
    name = netsnmp_transport_peer_string(transport, NULL, 0);
    snmp_log(LOG_WARNING, "There is no connection, so each message tries to make one: %s\n",
             name ? name : "");
    free(name);
}

/* Leaves errno alone unless the transport is TCP's or a Unix socket. */
static int
reconnect(netsnmp_transport *transport)
{
    const struct sockaddr *peer = NULL;
    size_t          length = transport->remote_length;
#ifdef NETSNMP_TRANSPORT_UNIX_DOMAIN
    struct sockaddr_un path;

    if (transport->domain == netsnmp_UnixDomain && transport->remote) {
        memset(&path, 0, sizeof(path));
        path.sun_family = AF_UNIX;
        strlcpy(path.sun_path, (const char *) transport->remote, sizeof(path.sun_path));
        peer = (const struct sockaddr *) &path;
        length = sizeof(path);
    }
#endif
#if defined(NETSNMP_TRANSPORT_TCP_DOMAIN) || defined(NETSNMP_TRANSPORT_TCPIPV6_DOMAIN)
    if (transport->f_send == netsnmp_tcpbase_send)
        peer = (const struct sockaddr *) transport->remote;
#endif
    if (!peer)
        return 0;
    netsnmp_stream_report_loss(transport);
    transport->f_close(transport);
    return netsnmp_stream_connect_again(transport, peer, length);
}

int
netsnmp_stream_send_or_reconnect(netsnmp_transport *transport, const void *message, int size,
                                 void **opaque, int *opaque_length)
{
    int             sent = -1;

    notice_return(transport);
    errno = ENOTCONN;
    /* A tunnel makes its own connections. */
    if (transport->sock >= 0 || (transport->flags & NETSNMP_TRANSPORT_FLAG_TUNNELED))
        sent = transport->f_send(transport, message, size, opaque, opaque_length);
    if (sent < 0 && reconnect(transport))
        sent = transport->f_send(transport, message, size, opaque, opaque_length);
    return sent;
}
