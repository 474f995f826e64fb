/* For configure: the files of this layer. */
config_require(netlink-mirror/base/launch);
config_require(netlink-mirror/base/line);
config_require(netlink-mirror/base/loop);
config_require(netlink-mirror/base/survey);
config_require(netlink-mirror/base/workers);
