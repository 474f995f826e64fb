/*
 * Follows rtnetlink and fills the queue with events and snapshots.  It is a
 * state machine: a thread drives it, or the main thread before there is one.
 */
#ifndef NETSNMP_MIRROR_READER_H
#define NETSNMP_MIRROR_READER_H

#include "queue.h"

typedef struct netsnmp_mirror_reader netsnmp_mirror_reader;

/*
 * Opens the sockets, which only root can make large, but follows nothing
 * until ordered to.  Returns a negative errno value on failure.
 */
int             netsnmp_mirror_reader_open(netsnmp_mirror_reader **opened,
                                           netsnmp_mirror_queue *queue);
void            netsnmp_mirror_reader_close(netsnmp_mirror_reader *reader);

/*
 * Waits for something to do, for at most patience milliseconds unless that is
 * negative, and does a short piece of it.  Returns 0 when ordered to stop.
 */
int             netsnmp_mirror_reader_step(netsnmp_mirror_reader *reader,
                                           int patience);

#endif                          /* NETSNMP_MIRROR_READER_H */
