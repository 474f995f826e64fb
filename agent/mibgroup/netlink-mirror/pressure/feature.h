/* netlinkPressure: what the host drops, and what its tasks wait for. */
config_require(netlink-mirror);
config_require(netlink-mirror/pressure/read/figures);
config_require(netlink-mirror/pressure/tables);
