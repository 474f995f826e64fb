/*
 * Netlink sockets that hear only the kernel and that children do not inherit.
 * Functions return a negative errno value on failure.
 */
#ifndef NETSNMP_MIRROR_SOCKET_H
#define NETSNMP_MIRROR_SOCKET_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct ifreq;
struct nlmsghdr;

typedef struct netsnmp_mirror_socket netsnmp_mirror_socket;

/* The largest that is read: alternative names alone can take 64 KB. */
#define NETSNMP_MIRROR_DATAGRAM_SIZE (256 * 1024)

/* Gets each message.  A negative result ends the reading and is returned. */
typedef int     netsnmp_mirror_message_fn(const struct nlmsghdr *message,
                                          void *context);

/* Room for a request of ours. */
typedef struct netsnmp_mirror_request {
    uint32_t        words[32];
} netsnmp_mirror_request;

/* Begins a request and returns its zeroed fixed header. */
void           *netsnmp_mirror_request_begin(netsnmp_mirror_request *request,
                                             unsigned type, int dump,
                                             size_t header_size);
void            netsnmp_mirror_request_put(netsnmp_mirror_request *request,
                                           unsigned type, const void *data,
                                           size_t size);
/* RTM_GETLINK for one link, or for all when if_index is 0. */
void            netsnmp_mirror_request_link(netsnmp_mirror_request *request,
                                            uint32_t if_index,
                                            int with_counters);

/* In the place of the job that calls it. */
int             netsnmp_mirror_socket_open(netsnmp_mirror_socket **opened,
                                           int protocol);
void            netsnmp_mirror_socket_close(netsnmp_mirror_socket *sock);
int             netsnmp_mirror_socket_fd(const netsnmp_mirror_socket *sock);

/* Asks for room for a burst of events, past rmem_max where allowed. */
void            netsnmp_mirror_socket_enlarge(netsnmp_mirror_socket *sock);
int             netsnmp_mirror_socket_join(netsnmp_mirror_socket *sock,
                                           int group);

/* Adds the events of every namespace that has an id here.  Only root may. */
int             netsnmp_mirror_socket_hear_all_namespaces(netsnmp_mirror_socket *sock);
/* Drops a datagram of events, but tells that id, or -1; -EAGAIN when there is none. */
int             netsnmp_mirror_socket_next_origin(netsnmp_mirror_socket *sock, int32_t *nsid);

/* Has dumps obey their filters.  Returns 0 before Linux 4.20, where they do not. */
int             netsnmp_mirror_socket_strict(netsnmp_mirror_socket *sock);

/* Reads one datagram of events; -EAGAIN when there is none. */
int             netsnmp_mirror_socket_events(netsnmp_mirror_socket *sock,
                                             netsnmp_mirror_message_fn *take,
                                             void *context);
/* The same in two steps.  The first returns a size or an error, which the second takes. */
int             netsnmp_mirror_socket_receive(netsnmp_mirror_socket *sock, void *datagram);
int             netsnmp_mirror_take_events(const void *datagram, int size,
                                           netsnmp_mirror_message_fn *take, void *context);

/*
 * Bounds the datagrams of later dumps, and so moves the points at which the
 * kernel resumes them.  Call it before the first reading.
 */
void            netsnmp_mirror_socket_limit(netsnmp_mirror_socket *sock,
                                            size_t size);
/* Sends a request and reads its whole answer.  take may be NULL. */
int             netsnmp_mirror_socket_query(netsnmp_mirror_socket *sock,
                                            netsnmp_mirror_request *request,
                                            netsnmp_mirror_message_fn *take,
                                            void *context);

/* Whether the kernel said that things changed under the last dump. */
int             netsnmp_mirror_socket_interrupted(const netsnmp_mirror_socket *sock);

int             netsnmp_mirror_link_ioctl(netsnmp_mirror_socket *sock,
                                          unsigned command, struct ifreq *request);
/* name is a link's field. */
int             netsnmp_mirror_ethtool(netsnmp_mirror_socket *sock,
                                       const char *name, void *command);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SOCKET_H */
