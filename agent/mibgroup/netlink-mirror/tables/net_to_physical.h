/* ipNetToPhysicalTable, from the mirror. */
#ifndef NETSNMP_MIRROR_NET_TO_PHYSICAL_H
#define NETSNMP_MIRROR_NET_TO_PHYSICAL_H

config_require(netlink-mirror);

void            netsnmp_mirror_serve_net_to_physical_table(void);

#endif                          /* NETSNMP_MIRROR_NET_TO_PHYSICAL_H */
