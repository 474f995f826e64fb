/* netlinkBridges: BRIDGE-MIB, Q-BRIDGE-MIB and IEEE8023-LAG-MIB. */
config_require(netlink-mirror);
#ifdef HAVE_LIBMNL
config_require(netlink-mirror/bridges/read/switch_state);
config_require(netlink-mirror/bridges/fdb_rows);
config_require(netlink-mirror/bridges/switch_ports);
config_require(netlink-mirror/bridges/bridge_tables);
config_require(netlink-mirror/bridges/fdb_tables);
config_require(netlink-mirror/bridges/lag_tables);
config_require(netlink-mirror/bridges/vlan_tables);
#endif
