/* ipv4InterfaceTable and ipv6InterfaceTable, from the mirror. */
#ifndef NETSNMP_MIRROR_IP_INTERFACES_H
#define NETSNMP_MIRROR_IP_INTERFACES_H

config_require(netlink-mirror);
config_require(netlink-mirror/store/link_set);
config_require(netlink-mirror/rows/addressed_links);

/* Each takes stock's container, and the setter of its LastChange scalar. */
void            netsnmp_mirror_serve_ipv4_interfaces(netsnmp_container *container,
                                                     void (*changed)(u_long));
void            netsnmp_mirror_serve_ipv6_interfaces(netsnmp_container *container,
                                                     void (*changed)(u_long));

#endif                          /* NETSNMP_MIRROR_IP_INTERFACES_H */
