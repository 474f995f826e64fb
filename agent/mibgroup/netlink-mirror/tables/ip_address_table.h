/* IP-MIB's ipAddressTable and ipAddressPrefixTable. */
#ifndef NETSNMP_MIRROR_IP_ADDRESS_TABLE_H
#define NETSNMP_MIRROR_IP_ADDRESS_TABLE_H

config_require(netlink-mirror);
config_require(netlink-mirror/rows/address_rows);

#include "../mirror.h"

void            netsnmp_mirror_serve_addresses(void);

#endif                          /* NETSNMP_MIRROR_IP_ADDRESS_TABLE_H */
