/* NET-SNMP-NETLINK-MIRROR-MIB.  It answers whether or not the mirror runs. */
config_require(netlink-mirror);
config_require(netlink-mirror/request/oid);
config_require(netlink-mirror/request/table);
config_require(netlink-mirror/request/values);
