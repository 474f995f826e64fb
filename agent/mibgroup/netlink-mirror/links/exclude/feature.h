/* netlinkExclude: links that no table shows. */
config_require(netlink-mirror);
config_require(netlink-mirror/links/exclude/patterns);
