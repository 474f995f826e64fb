/* One log line for each table of ours in whose place another registration answers. */
config_require(netlink-mirror);
