/* What follows from the links: which are shown, and their names' registry. */
#ifndef NETSNMP_MIRROR_LINKS_H
#define NETSNMP_MIRROR_LINKS_H

#include "objects.h"

void            netsnmp_mirror_links_setup(void);
/* Applies a new configuration. */
void            netsnmp_mirror_links_refresh(void);

/* NULL if there is no such link. */
const netsnmp_mirror_link *netsnmp_mirror_link_at(uint32_t if_index);

/* Whether include_ifmib_iface_prefix or ifmib_max_num_ifaces leave it out. */
int             netsnmp_mirror_link_hidden(uint32_t if_index);

#endif                          /* NETSNMP_MIRROR_LINKS_H */
