/* Where snmp_agent.c meets request_order.c.  What modules use is in snmp_agent.h. */
#ifndef NETSNMP_REQUEST_ORDER_H
#define NETSNMP_REQUEST_ORDER_H

/* Those that have had to wait, and the SETs beside them.  A request alone needs no order. */
extern unsigned netsnmp_ordered_requests;

/*
 * Before a SET's first phase, and before each pass over any request's handlers.
 * If they return 0 the request is to be wrapped up with an error.
 */
int             netsnmp_order_set(netsnmp_agent_session *asp);
int             netsnmp_order_pass(netsnmp_agent_session *asp);
/* The request is delegated.  Returns 0 if it has failed instead. */
int             netsnmp_order_delegated(netsnmp_agent_session *asp);
/* For SNMP_AGENT_FLAGS_AGAIN.  Returns 1 if it is queued, and 0 if its status is the answer. */
int             netsnmp_order_again(netsnmp_agent_session *asp);

void            netsnmp_serve_queued_requests(void);
/* Puts the suspended requests in the list of delegated ones, for a look at them all. */
void            netsnmp_resume_all_requests(void);
/* The subtree is about to be freed. */
void            netsnmp_restart_reads_of(const netsnmp_subtree *subtree);

/* Of snmp_agent.c. */
extern netsnmp_agent_session *netsnmp_agent_queued_list;
int             netsnmp_handle_request(netsnmp_agent_session *asp, int status);
int             netsnmp_wrap_up_request(netsnmp_agent_session *asp, int status);
void            netsnmp_free_cachemap(netsnmp_cachemap *cache_store);

#endif                          /* NETSNMP_REQUEST_ORDER_H */
