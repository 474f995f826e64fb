/* TCP's and UDP's tables. */
config_require(netlink-mirror);
config_require(netlink-mirror/host/sockets/read/socket_list);
config_require(netlink-mirror/host/sockets/read/socket_owners);
