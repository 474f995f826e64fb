/*
 * Sessions that outlive their connection.  The library otherwise frees a session whose
 * peer has left, which suits a server but not the holder of a client's session.
 */
#ifndef NETSNMP_STREAM_RECONNECT_H
#define NETSNMP_STREAM_RECONNECT_H

struct netsnmp_transport_s;
struct snmp_session;
struct sockaddr;

/* Far from the bits of snmp_transport.h. */
#define NETSNMP_TRANSPORT_FLAG_KEPT 0x40000000
/* Set until the session next reads. */
#define NETSNMP_TRANSPORT_FLAG_RECONNECTED 0x20000000
/* The log has said that the peer is away. */
#define NETSNMP_TRANSPORT_FLAG_REPORTED 0x10000000

/* Keeps the session, if it uses a stream, until snmp_close(). */
NETSNMP_IMPORT
void            netsnmp_stream_keep_session(struct snmp_session *session);

/*
 * While this is on, a stream that is opened to a peer is kept.  Opening it does not wait for
 * the connection, and succeeds without one.  It takes effect only where there are backlogs.
 */
NETSNMP_IMPORT
void            netsnmp_stream_open_kept(int on);
int             netsnmp_stream_opens_kept(void);

/* As connect(), for a transport that is being opened. */
int             netsnmp_stream_connect(struct netsnmp_transport_s *transport,
                                       const struct sockaddr *peer, size_t length);
/* Gives a kept transport that is closed a new socket.  Returns 0 if that has failed already. */
int             netsnmp_stream_connect_again(struct netsnmp_transport_s *transport,
                                             const struct sockaddr *peer, size_t length);
/* Logs that a kept transport has lost its peer, once until it has had one again. */
void            netsnmp_stream_report_loss(struct netsnmp_transport_s *transport);

/* As f_send, for a kept transport.  A new connection replaces one that has failed. */
int             netsnmp_stream_send_or_reconnect(struct netsnmp_transport_s *transport,
                                                 const void *message, int size, void **opaque,
                                                 int *opaque_length);

#endif /* NETSNMP_STREAM_RECONNECT_H */
