/* hrDeviceTable and hrNetworkTable. */
config_require(netlink-mirror);
