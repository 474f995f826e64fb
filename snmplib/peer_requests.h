/*
 * The requests that snmpd makes of another engine: informs, and those for a proxied agent
 * or a subagent.  A request is held while the peer's engine ID is being discovered, or while
 * many others are under way, so a peer that is silent costs little and holds up nobody.
 * In any other program these functions just send.  They are not thread-safe.
 */
#ifndef NETSNMP_PEER_REQUESTS_H
#define NETSNMP_PEER_REQUESTS_H

/* As snmp_async_send(), for a PDU that gets a response and with a callback.  0 is failure. */
NETSNMP_IMPORT
int             netsnmp_peer_send(netsnmp_session *session, netsnmp_pdu *pdu,
                                  netsnmp_callback callback, void *magic);

/* Whether no more managers should be left to wait for this peer. */
NETSNMP_IMPORT
int             netsnmp_peer_is_overloaded(netsnmp_session *session);

/* The requests in the library's own list, whoever sent them. */
unsigned        netsnmp_peer_unanswered(netsnmp_session *session);

/* First of all when a session is closed.  What is held is sent if it can be. */
void            netsnmp_peer_closing(const netsnmp_session *session);

#endif /* NETSNMP_PEER_REQUESTS_H */
