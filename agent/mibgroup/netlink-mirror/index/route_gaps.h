/*
 * Long runs of routes that make no row, such as a full table over an excluded link.
 * A seek that has passed over one leaves a note, by which later ones skip it.
 */
#ifndef NETSNMP_MIRROR_ROUTE_GAPS_H
#define NETSNMP_MIRROR_ROUTE_GAPS_H

#include "route_rows.h"

#pragma GCC visibility push(hidden)

/* Shorter ones are not worth a note. */
#define NETSNMP_MIRROR_LONG_GAP 64

/*
 * Every route of the tree is hidden whose prefix lies after the first key's and before
 * the second's.  A NULL for that is the tree's end.
 */
void            netsnmp_mirror_note_gap(netsnmp_mirror_netns *netns, int tree,
                                        const netsnmp_mirror_route_key *after,
                                        const netsnmp_mirror_route_key *before);

/* Moves to the next route, or past the gap that this one is in.  Returns 0 at the end. */
int             netsnmp_mirror_skip_gap(const netsnmp_mirror_netns *netns,
                                        netsnmp_mirror_route_cursor *route);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ROUTE_GAPS_H */
