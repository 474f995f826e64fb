/*
 * The netlink subscription thread.  It moves datagrams from the event sockets into
 * queues, so that a busy main thread loses none where the sockets' buffers are small.
 * It parses nothing and touches no store.
 *
 * Only the main thread calls these functions.
 */
#ifndef NETSNMP_MIRROR_SUBSCRIPTION_H
#define NETSNMP_MIRROR_SUBSCRIPTION_H

#include "socket.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_SUBSCRIBED_SOCKETS 3

typedef struct netsnmp_mirror_subscription netsnmp_mirror_subscription;

/* The sockets must outlast it.  NULL, with errno set, on failure. */
netsnmp_mirror_subscription *netsnmp_mirror_subscription_new(netsnmp_mirror_socket *const
                                                             socks[NETSNMP_MIRROR_SUBSCRIBED_SOCKETS]);
void            netsnmp_mirror_subscription_free(netsnmp_mirror_subscription *subscription);

/* The thread.  Starting it returns a negative errno value on failure. */
int             netsnmp_mirror_subscription_start(netsnmp_mirror_subscription *subscription);
void            netsnmp_mirror_subscription_stop(netsnmp_mirror_subscription *subscription);

/* An eventfd, which the thread writes when it has put something into an empty queue. */
int             netsnmp_mirror_subscription_fd(const netsnmp_mirror_subscription *subscription);

/*
 * As netsnmp_mirror_socket_events() on the n'th socket, with or without the thread:
 * errors come in their place, and -EAGAIN means that queue and socket are both empty.
 */
int             netsnmp_mirror_subscription_events(netsnmp_mirror_subscription *subscription,
                                                   int n, netsnmp_mirror_message_fn *take,
                                                   void *context);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SUBSCRIPTION_H */
