/*
 * The links that netlinkExclude keeps.  It takes the others out of every table,
 * where stock's filters take them out of only a few.
 */
#ifndef NETSNMP_MIRROR_IF_KEPT_H
#define NETSNMP_MIRROR_IF_KEPT_H

#include "../netns/netns.h"

#pragma GCC visibility push(hidden)

/* link may be NULL. */
#define netsnmp_mirror_is_kept(link) ((link) && !((link)->hidden & NETSNMP_MIRROR_EXCLUDED))

/*
 * Whether the rows on this link are left out.  Routes and neighbours can be heard
 * of before their link and outlast it, so an unknown link counts as excluded.
 */
static inline int
netsnmp_mirror_excludes(const netsnmp_mirror_netns *netns, uint32_t if_index)
{
    const netsnmp_mirror_link *link;

    if (!netns->settings->excludes_links || !if_index)
        return 0;
    link = netsnmp_mirror_link_at(netns, if_index);
    return !netsnmp_mirror_is_kept(link);
}

/* The first kept link with this index or a higher one, or NULL. */
const netsnmp_mirror_link *netsnmp_mirror_kept_link_from(netsnmp_mirror_netns *netns,
                                                         uint32_t if_index);

/* Shows a follower the link's addresses as if they were new. */
void            netsnmp_mirror_replay_addresses_on(void *follower, uint32_t if_index);
/* A link_changed that does so if netlinkExclude now takes another view of the link. */
netsnmp_mirror_watcher netsnmp_mirror_replay_if_crossed;

/*
 * For a seek among neighbours that has found one on an excluded link: moves the
 * key to the start of the next kept link.  Returns 0 if there is none.
 */
int             netsnmp_mirror_skip_excluded(netsnmp_mirror_netns *netns, uint32_t if_index,
                                             netsnmp_mirror_neighbour *key);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IF_KEPT_H */
