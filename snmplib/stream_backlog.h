/*
 * Output to stream sockets that never waits for the peer.  What the socket does not take
 * is kept until it does.  Only a program whose main loop calls the last two functions
 * gets this; in any other, sending blocks.  They are not thread-safe.
 */
#ifndef NETSNMP_STREAM_BACKLOG_H
#define NETSNMP_STREAM_BACKLOG_H

#ifdef HAVE_FCNTL_H
#include <fcntl.h>
#endif
#ifdef HAVE_SYS_SOCKET_H
#include <sys/socket.h>
#endif

/* Where there are backlogs: what one turn reads past the end of a message, and its limit. */
#define NETSNMP_STREAM_SHARE 512
#define NETSNMP_STREAM_LONGEST_MESSAGE (1 << 20)

#if defined(MSG_DONTWAIT) && defined(F_DUPFD_CLOEXEC)
#define NETSNMP_STREAM_BACKLOGS 1

struct netsnmp_large_fd_set_s;

/* As send().  With a backlog it takes all of the message or nothing. */
NETSNMP_IMPORT
int             netsnmp_stream_send(int sock, const void *message, int size);
/* Whether this program's main loop sends backlogs. */
NETSNMP_IMPORT
int             netsnmp_stream_has_backlogs(void);
/* Says that it will, for what is sent before it begins. */
NETSNMP_IMPORT
void            netsnmp_stream_use_backlogs(void);
/* Before the socket is closed.  Its backlog is still delivered. */
NETSNMP_IMPORT
void            netsnmp_stream_closing(int sock);

/* Before select(): adds the sockets that have a backlog, and stops reading those with a long one. */
NETSNMP_IMPORT
void            netsnmp_stream_select_info(int *numfds, struct netsnmp_large_fd_set_s *readfds,
                                           struct netsnmp_large_fd_set_s *writefds);
/* After it. */
NETSNMP_IMPORT
void            netsnmp_stream_flush(struct netsnmp_large_fd_set_s *writefds);

#else
#define netsnmp_stream_send(sock, message, size) sendto(sock, message, size, 0, NULL, 0)
#define netsnmp_stream_has_backlogs() 0
#define netsnmp_stream_use_backlogs() ((void) 0)
#define netsnmp_stream_closing(sock) ((void) 0)
#define netsnmp_stream_select_info(numfds, readfds, writefds) ((void) 0)
#define netsnmp_stream_flush(writefds) ((void) 0)
#endif

#endif /* NETSNMP_STREAM_BACKLOG_H */
