/*
 * Lines to the processes that keep a privilege for the agent: sequenced-packet sockets, whose
 * messages can carry a descriptor.  Errors are negative errno values.
 */
#ifndef NETSNMP_MIRROR_LINE_H
#define NETSNMP_MIRROR_LINE_H

#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* The other end has gone; it is silent for too long. */
#define NETSNMP_MIRROR_LINE_DEAD EPIPE
#define NETSNMP_MIRROR_LINE_SILENT ETIMEDOUT

/* With that descriptor, unless it is -1.  It waits only for room. */
int             netsnmp_mirror_line_send(int line, const void *data, size_t size, int fd,
                                         int may_wait);
/* Returns the size.  *fd is -1 unless a descriptor came; with NULL none is taken. */
int             netsnmp_mirror_line_receive(int line, void *data, size_t size, int *fd,
                                            int wait_ms);

/* Has a helper (netns/helper.h) make a child, and returns a line to that.  It blocks. */
int             netsnmp_mirror_line_open(int helper, pid_t *child);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LINE_H */
