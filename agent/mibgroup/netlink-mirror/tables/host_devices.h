/* hrDeviceTable and hrNetworkTable, from the mirror. */
#ifndef NETSNMP_MIRROR_HOST_DEVICES_H
#define NETSNMP_MIRROR_HOST_DEVICES_H

config_require(netlink-mirror);

void            netsnmp_mirror_serve_host_devices(void);

#endif                          /* NETSNMP_MIRROR_HOST_DEVICES_H */
