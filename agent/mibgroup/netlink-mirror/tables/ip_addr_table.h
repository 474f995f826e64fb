/* IP-MIB's ipAddrTable: a row for each IPv4 address, on hidden links too. */
#ifndef NETSNMP_MIRROR_IP_ADDR_TABLE_H
#define NETSNMP_MIRROR_IP_ADDR_TABLE_H

config_require(netlink-mirror);

void            netsnmp_mirror_serve_ip_addr_table(void);

#endif                          /* NETSNMP_MIRROR_IP_ADDR_TABLE_H */
