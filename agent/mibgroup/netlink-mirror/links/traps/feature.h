/* netlinkLinkTraps: a trap as soon as a link changes. */
config_require(netlink-mirror/links/interfaces/feature);
config_require(netlink-mirror/links/traps/line);
