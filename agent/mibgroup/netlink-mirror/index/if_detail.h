/* What the settings make of a link: stock's view, or under netlinkDetail RFC 2863's. */
#ifndef NETSNMP_MIRROR_IF_DETAIL_H
#define NETSNMP_MIRROR_IF_DETAIL_H

#include "../netns/settings.h"

#pragma GCC visibility push(hidden)

int             netsnmp_mirror_if_type(const netsnmp_mirror_settings *settings,
                                       const netsnmp_mirror_link *link);
int             netsnmp_mirror_oper_status(const netsnmp_mirror_settings *settings,
                                           const netsnmp_mirror_link *link);
int             netsnmp_mirror_has_connector(const netsnmp_mirror_settings *settings,
                                             const netsnmp_mirror_link *link);
int             netsnmp_mirror_promiscuous(const netsnmp_mirror_settings *settings,
                                           const netsnmp_mirror_link *link);

/* The link that this one is stacked on, as a VLAN is; else 0. */
uint32_t        netsnmp_mirror_lower_link(const netsnmp_mirror_link *link);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IF_DETAIL_H */
