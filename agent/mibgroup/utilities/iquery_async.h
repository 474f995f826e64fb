/* Queries of the agent's own for which it does not wait: the main loop goes on. */
#ifndef IQUERY_ASYNC_H
#define IQUERY_ASYNC_H

#define NETSNMP_IQUERY_WALK 0
#define NETSNMP_IQUERY_MOST_STEPS 2

/* A step asks only about the varbinds that are marked in this way. */
#define NETSNMP_IQUERY_ASK(var) ((var)->index = 1)

typedef struct netsnmp_iquery_step_s {
    int             command;    /* SNMP_MSG_GET, SNMP_MSG_SET or NETSNMP_IQUERY_WALK */
    /* These end up as after netsnmp_query_get(), netsnmp_query_set() or netsnmp_query_walk(). */
    netsnmp_variable_list *vars;
    int             status;
} netsnmp_iquery_step;

/* The owner is NULL if it has gone.  To keep a step's varbinds, put NULL in their place. */
typedef void    (Netsnmp_Iquery_Done) (void *owner, netsnmp_iquery_step *steps);

/* A marked varbind without a value.  NULL when out of memory, which fails its step. */
netsnmp_variable_list *netsnmp_iquery_varbind(const oid *name, size_t length);

/*
 * Takes over the varbinds.  The steps are made in their order, after those of the owner's
 * earlier queries.  A NULL session is the default one, and done may be NULL.
 */
void            netsnmp_iquery_start(void *owner, netsnmp_session *session,
                                     const netsnmp_iquery_step *steps, int count,
                                     Netsnmp_Iquery_Done *done);
int             netsnmp_iquery_is_busy(const void *owner);
/* The owner is about to be freed.  Its queries go on without it. */
void            netsnmp_iquery_disown(const void *owner);

#endif                          /* IQUERY_ASYNC_H */
