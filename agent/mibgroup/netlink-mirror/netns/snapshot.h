/*
 * What the host holds and does not announce, such as its sockets or processes.
 * A worker reads it whole when a request needs it.  It never changes afterwards,
 * and is freed once nobody polls.  An instance has one snapshot for each reader.
 */
#ifndef NETSNMP_MIRROR_SNAPSHOT_H
#define NETSNMP_MIRROR_SNAPSHOT_H

#include "../base/reader.h"
#include "query.h"

#pragma GCC visibility push(hidden)

/*
 * Contents no older than max_age, valid until the main loop next runs; or older
 * ones, if the reading is slow or a walk is under way, which should see one state
 * of the host.  With NULL the query waits or has failed.
 */
#define netsnmp_mirror_snapshot(query, reader, max_age) \
    netsnmp_mirror_snapshot_in(query, (query)->netns, reader, max_age)
/* The same from another instance on the query's loop, such as its commons. */
void           *netsnmp_mirror_snapshot_in(netsnmp_mirror_query *query,
                                           netsnmp_mirror_netns *keeper,
                                           const netsnmp_mirror_reader *reader, uint64_t max_age);

/*
 * For a short list that only adds to a store: contents at most a second old, unless the kernel
 * is slow or refuses.  They are never dropped, and the query does not fail for lack of them.
 */
void           *netsnmp_mirror_supplement(netsnmp_mirror_query *query,
                                          const netsnmp_mirror_reader *reader);

/*
 * Contents read after those of another reader, which they are to explain.  They are of
 * the whole host, so instances that have commons share them.
 */
void           *netsnmp_mirror_snapshot_after(netsnmp_mirror_query *query,
                                              const netsnmp_mirror_reader *reader,
                                              const netsnmp_mirror_reader *earlier);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SNAPSHOT_H */
