/* What full detail changes in ifTable and ifXTable (RFC 2863). */
#ifndef NETSNMP_MIRROR_IF_DETAIL_H
#define NETSNMP_MIRROR_IF_DETAIL_H

#include "../rows/detail.h"

void            netsnmp_mirror_refine_interface(netsnmp_interface_entry *entry,
                                                const netsnmp_mirror_link *link);
const char     *netsnmp_mirror_kernel_alias(const netsnmp_mirror_link *link);
int             netsnmp_mirror_promiscuous(const netsnmp_mirror_link *link);

/* The link that this one is stacked on, as a VLAN is; else 0. */
uint32_t        netsnmp_mirror_lower_link(const netsnmp_mirror_link *link);
/* Whether that link is in another namespace. */
int             netsnmp_mirror_lower_link_is_away(const netsnmp_mirror_link *link);

#endif                          /* NETSNMP_MIRROR_IF_DETAIL_H */
