/*
 * The agent holds a SET back while any request is parked, and queues every later
 * request behind it until it is done.  A script may take minutes, so its requests
 * need a way round both rules.
 */
#ifndef NETSNMP_MIRROR_AGENT_QUEUE_H
#define NETSNMP_MIRROR_AGENT_QUEUE_H

#pragma GCC visibility push(hidden)

int             netsnmp_mirror_is_read(const netsnmp_agent_session *asp);
/* Whether the second is the first once more, from the same sender. */
int             netsnmp_mirror_is_retransmission(const netsnmp_session *session,
                                                 const netsnmp_pdu *pdu,
                                                 const netsnmp_agent_session *asp);

int             netsnmp_mirror_queue_is_empty(void);
int             netsnmp_mirror_queue_has(const netsnmp_session *session,
                                         const netsnmp_pdu *pdu);
/* Whether a SET has yet to begin, because of parked requests. */
int             netsnmp_mirror_set_is_held_back(void);
/* Whether the request's sender has a SET that is under way or queued ahead of it. */
int             netsnmp_mirror_follows_own_set(const netsnmp_agent_session *asp);

/*
 * Queues a parked read to be served again from its beginning, and sees that the
 * original sends no answer.  The caller ends the original.
 */
void            netsnmp_mirror_requeue(netsnmp_agent_session *asp);
/* Serves the queued requests that netsnmp_may_overtake_set now lets through. */
void            netsnmp_mirror_let_overtake(void);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_AGENT_QUEUE_H */
