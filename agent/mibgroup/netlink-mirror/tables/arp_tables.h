/* atTable and ipNetToMediaTable, from the mirror. */
#ifndef NETSNMP_MIRROR_ARP_TABLES_H
#define NETSNMP_MIRROR_ARP_TABLES_H

config_require(netlink-mirror);
config_require(netlink-mirror/kernel/proxies);
config_require(netlink-mirror/store/listing);

void            netsnmp_mirror_serve_at_table(void);
void            netsnmp_mirror_serve_net_to_media_table(void);

#endif                          /* NETSNMP_MIRROR_ARP_TABLES_H */
