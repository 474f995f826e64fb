/* netlinkOwners: the pod or container behind a namespace, and the process behind a tap. */
config_require(netlink-mirror/contexts/feature);
config_require(netlink-mirror/owners/opener/search);
config_require(netlink-mirror/owners/read/owners);
