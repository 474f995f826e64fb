/* For configure: the files of this layer, and the layers below. */
config_require(netlink-mirror/base/layer);

config_require(netlink-mirror/model/objects);
config_require(netlink-mirror/model/paths);
config_require(netlink-mirror/model/records);
config_require(netlink-mirror/model/route_audit);
config_require(netlink-mirror/model/route_events);
config_require(netlink-mirror/model/route_losses);
config_require(netlink-mirror/model/routes);
