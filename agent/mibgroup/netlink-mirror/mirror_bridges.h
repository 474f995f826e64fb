/* netlinkBridges: BRIDGE-MIB, Q-BRIDGE-MIB and IEEE8023-LAG-MIB. */
#ifndef NETSNMP_MIRROR_MIRROR_BRIDGES_H
#define NETSNMP_MIRROR_MIRROR_BRIDGES_H

config_require(netlink-mirror);
#ifdef HAVE_LIBMNL
config_require(netlink-mirror/host/switch_state);
config_require(netlink-mirror/index/fdb_rows);
config_require(netlink-mirror/index/switch_ports);
config_require(netlink-mirror/mib/bridge_tables);
config_require(netlink-mirror/mib/fdb_tables);
config_require(netlink-mirror/mib/lag_tables);
config_require(netlink-mirror/mib/vlan_tables);
#endif

#pragma GCC visibility push(hidden)

void            init_mirror_bridges(void);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MIRROR_BRIDGES_H */
