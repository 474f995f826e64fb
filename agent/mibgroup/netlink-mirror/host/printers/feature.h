/* The printers of hrDeviceTable and hrPrinterTable, where stock asks lpstat for them. */
config_require(netlink-mirror);
config_require(netlink-mirror/request/errand);
