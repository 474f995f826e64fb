/* hrSWInstalledTable, where dpkg keeps the packages. */
config_require(netlink-mirror);
config_require(netlink-mirror/host/packages/read/dpkg);
