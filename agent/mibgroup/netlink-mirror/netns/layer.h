/* For configure: the files of this layer, and the layers below. */
config_require(netlink-mirror/kernel/layer);

config_require(netlink-mirror/netns/fetch);
config_require(netlink-mirror/netns/helper);
config_require(netlink-mirror/netns/log);
config_require(netlink-mirror/netns/netns);
config_require(netlink-mirror/netns/pump);
config_require(netlink-mirror/netns/sampler);
config_require(netlink-mirror/netns/snapshot);
config_require(netlink-mirror/netns/sync);
