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
/* Set until the session next reads. */
#define NETSNMP_TRANSPORT_FLAG_RECONNECTED 0x20000000

/* Keeps the session, if it uses a stream, until snmp_close(). */
NETSNMP_IMPORT
void            netsnmp_stream_keep_session(struct snmp_session *session);

/* As f_send, for a kept transport.  Over TCP, a new connection replaces one that has failed. */
int             netsnmp_stream_send_or_reconnect(struct netsnmp_transport_s *transport,
                                                 const void *message, int size, void **opaque,
                                                 int *opaque_length);

#endif /* NETSNMP_STREAM_RECONNECT_H */
