/* For configure: the files of this layer, and the layers below. */
config_require(netlink-mirror/netns/layer);

config_require(netlink-mirror/request/front);
config_require(netlink-mirror/request/oid);
config_require(netlink-mirror/request/parking);
config_require(netlink-mirror/request/served);
config_require(netlink-mirror/request/table);
config_require(netlink-mirror/request/values);
