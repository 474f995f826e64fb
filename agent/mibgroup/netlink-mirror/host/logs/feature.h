/* logMatchTable. */
config_require(netlink-mirror);
config_require(netlink-mirror/request/errand);
