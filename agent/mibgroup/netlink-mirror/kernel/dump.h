/*
 * Reads one store anew from a kernel that keeps changing.
 *
 * A dump is no picture of one moment, so the events that arrive meanwhile are
 * noted and replayed on its result.  A dump that is disturbed can also skip
 * objects that nobody touched.  It is then repeated, with the kernel resuming
 * at other points each time, and the passes are united.
 */
#ifndef NETSNMP_MIRROR_DUMP_H
#define NETSNMP_MIRROR_DUMP_H

#include "parse.h"

typedef struct netsnmp_mirror_dump netsnmp_mirror_dump;

/* NULL when out of memory.  scratch is used during calls only. */
netsnmp_mirror_dump *netsnmp_mirror_dump_new(int store, unsigned max_passes,
                                             netsnmp_mirror_parsed *scratch);
void            netsnmp_mirror_dump_free(netsnmp_mirror_dump *dump);

/* Every event of the store from now until the dump is finished goes here. */
void            netsnmp_mirror_dump_note(netsnmp_mirror_dump *dump,
                                         const netsnmp_mirror_event *event);

/*
 * Reads one datagram.  Returns 1 while there is more, 0 at the end of a pass,
 * or a negative errno value.
 */
int             netsnmp_mirror_dump_read(netsnmp_mirror_dump *dump);

/* With a pass ended and its events noted: whether to read another. */
int             netsnmp_mirror_dump_repeat(const netsnmp_mirror_dump *dump);

/*
 * Replays the events and moves the result into the snapshot.  Returns 0 if it
 * is known to be exact, 1 if it deserves an audit, or a negative errno value.
 */
int             netsnmp_mirror_dump_finish(netsnmp_mirror_dump *dump,
                                           netsnmp_mirror_snapshot *snapshot);

/* A netsnmp_mirror_routes for the routes, else a B+-tree of facts. */
void            netsnmp_mirror_contents_free(int store, void *contents);

#endif                          /* NETSNMP_MIRROR_DUMP_H */
