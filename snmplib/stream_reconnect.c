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

int
netsnmp_stream_reconnect(netsnmp_transport *transport)
{
#if defined(NETSNMP_STREAM_BACKLOGS) && \
    (defined(NETSNMP_TRANSPORT_TCP_DOMAIN) || defined(NETSNMP_TRANSPORT_TCPIPV6_DOMAIN))
    const struct sockaddr *peer = (const struct sockaddr *) transport->remote;
    char           *name;
    int             error;

    if (peer && transport->f_send == netsnmp_tcpbase_send) {
        name = netsnmp_transport_peer_string(transport, NULL, 0);
        snmp_log(LOG_WARNING, "The connection is lost, and is tried again: %s\n", name ? name : "TCP");
        free(name);
        transport->sock = socket(peer->sa_family, SOCK_STREAM, 0);
        if (transport->sock < 0)
            return -1;
        /* What is sent meanwhile waits in the backlog. */
        netsnmp_set_non_blocking_mode(transport->sock, netsnmp_stream_has_backlogs());
        netsnmp_sock_buffer_set(transport->sock, SO_SNDBUF, 0, 0);
        netsnmp_sock_buffer_set(transport->sock, SO_RCVBUF, 0, 0);
        if (connect(transport->sock, peer, transport->remote_length) == 0 || errno == EINPROGRESS)
            return 0;
        error = errno;
        transport->f_close(transport);
        errno = error;
        return -1;
    }
#else
    (void) transport;
#endif
    errno = ENOTCONN;
    return -1;
}
