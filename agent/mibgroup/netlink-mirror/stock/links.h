/* What stock's interface code makes of a link, and its registry of names. */
#ifndef NETSNMP_MIRROR_STOCK_LINKS_H
#define NETSNMP_MIRROR_STOCK_LINKS_H

#include "../netns/netns.h"

#pragma GCC visibility push(hidden)

/* NETSNMP_MIRROR_FILTERED if one of stock's filters hides the link, else 0. */
int             netsnmp_mirror_stock_hides(const netsnmp_mirror_link *link);

/* A settings' get_traits that knows of no `interface' line. */
void            netsnmp_mirror_traits_by_type(const netsnmp_mirror_link *link,
                                              netsnmp_mirror_link_traits *traits);

/* Fills in the settings' functions.  It keeps a `hides' that adds to stock's. */
void            netsnmp_mirror_use_stock_rules(netsnmp_mirror_settings *settings);

/* Keeps the registry in which stock's SETs look names up. */
extern const netsnmp_mirror_follower_type netsnmp_mirror_stock_names;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_STOCK_LINKS_H */
