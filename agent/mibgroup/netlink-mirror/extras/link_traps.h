/* The netlinkLinkTraps directive: linkDown and linkUp as they happen. */
#ifndef NETSNMP_MIRROR_LINK_TRAPS_H
#define NETSNMP_MIRROR_LINK_TRAPS_H

void            netsnmp_mirror_offer_link_traps(void);

#endif                          /* NETSNMP_MIRROR_LINK_TRAPS_H */
