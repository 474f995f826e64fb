/*
 * A manager repeats a request that is not answered soon.  While the first copy
 * waits, one answer serves them all.
 */
#ifndef NETSNMP_RETRANSMISSIONS_H
#define NETSNMP_RETRANSMISSIONS_H

/* The requests that are remembered.  While there is none, nothing need be asked. */
extern unsigned netsnmp_remembered_requests;

/* The request has to wait.  It is forgotten when it is freed, if not before. */
void            netsnmp_remember_request(netsnmp_agent_session *asp);
void            netsnmp_forget_request(netsnmp_agent_session *asp);

/* Returns 1 if a request that waits will answer this one too. */
int             netsnmp_join_retransmission(const netsnmp_agent_session *asp);

#endif                          /* NETSNMP_RETRANSMISSIONS_H */
