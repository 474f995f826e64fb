/* The sizes of sendmail's queues. */
config_require(netlink-mirror);
config_require(netlink-mirror/request/errand);
