/* ifXTable's lines in the persistent file, which name their link. */
config_require(netlink-mirror/links/interfaces/feature);
config_require(netlink-mirror/links/aliases/hooks);
config_require(netlink-mirror/links/aliases/saved_line);
config_require(netlink-mirror/links/aliases/saved_links);
