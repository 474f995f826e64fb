/*
 * Sessions that outlive their connection.  The library otherwise frees a session whose
 * peer has left, which suits a server but not the holder of a client's session.
 */
#ifndef NETSNMP_STREAM_RECONNECT_H
#define NETSNMP_STREAM_RECONNECT_H

struct netsnmp_transport_s;
struct snmp_session;

/* Far from the bits of snmp_transport.h. */
#define NETSNMP_TRANSPORT_FLAG_KEPT 0x40000000

/* Keeps the session, if it uses a stream, until snmp_close(). */
NETSNMP_IMPORT
void            netsnmp_stream_keep_session(struct snmp_session *session);

/* Starts a new connection for a kept TCP transport.  Returns -1, with errno, if it cannot. */
int             netsnmp_stream_reconnect(struct netsnmp_transport_s *transport);

#endif /* NETSNMP_STREAM_RECONNECT_H */
