/* The feature's name for configure. */
config_require(netlink-mirror/owners/feature);
