/* The netlinkDetail directive. */
#ifndef NETSNMP_MIRROR_FULL_DETAIL_H
#define NETSNMP_MIRROR_FULL_DETAIL_H

config_require(netlink-mirror/kernel/silent_facts);
config_require(netlink-mirror/extras/if_detail);
config_require(netlink-mirror/extras/if_stack);
config_require(netlink-mirror/extras/route_detail);

void            netsnmp_mirror_offer_full_detail(void);

#endif                          /* NETSNMP_MIRROR_FULL_DETAIL_H */
