/* The tables of LM-SENSORS-MIB. */
config_require(netlink-mirror);
config_require(netlink-mirror/request/errand);
