/* netlinkDetail: what the tables show beyond stock. */
config_require(netlink-mirror);
config_require(netlink-mirror/links/detail/if_stack);
