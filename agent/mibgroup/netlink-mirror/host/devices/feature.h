/* hrDeviceTable and hrNetworkTable. */
config_require(netlink-mirror);
config_require(netlink-mirror/host/devices/tables);
