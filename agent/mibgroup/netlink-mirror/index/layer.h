/* For configure: the files of this layer, and the layers below. */
config_require(netlink-mirror/request/layer);

config_require(netlink-mirror/index/address_rows);
config_require(netlink-mirror/index/addressed_links);
config_require(netlink-mirror/index/ethtool_links);
config_require(netlink-mirror/index/if_detail);
config_require(netlink-mirror/index/if_kept);
config_require(netlink-mirror/index/if_rows);
config_require(netlink-mirror/index/if_values);
config_require(netlink-mirror/index/route_counts);
config_require(netlink-mirror/index/route_gaps);
config_require(netlink-mirror/index/route_rows);
