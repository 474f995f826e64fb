/* netlinkConntrack: the figures of connection tracking. */
config_require(netlink-mirror);
config_require(netlink-mirror/conntrack/read/conntrack);
