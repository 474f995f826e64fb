/* For configure: the files of this layer, and the layers below. */
config_require(netlink-mirror/model/layer);

config_require(netlink-mirror/kernel/attributes);
config_require(netlink-mirror/kernel/counters);
config_require(netlink-mirror/kernel/dump);
config_require(netlink-mirror/kernel/ether_errors);
config_require(netlink-mirror/kernel/ipv6_counters);
config_require(netlink-mirror/kernel/lifetimes);
config_require(netlink-mirror/kernel/link_modes);
config_require(netlink-mirror/kernel/parse);
config_require(netlink-mirror/kernel/parse_route);
config_require(netlink-mirror/kernel/proc);
config_require(netlink-mirror/kernel/proxies);
config_require(netlink-mirror/kernel/samples);
config_require(netlink-mirror/kernel/socket);
config_require(netlink-mirror/kernel/subscription);
