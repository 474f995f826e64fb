/* netlinkStableIndexes: links, mounts and disks keep their indexes when they come back. */
config_require(netlink-mirror);
config_require(netlink-mirror/stable_indexes/read/bindings);
config_require(netlink-mirror/stable_indexes/read/ledger);
config_require(netlink-mirror/stable_indexes/read/ledger_file);
config_require(netlink-mirror/stable_indexes/indexes);
config_require(netlink-mirror/stable_indexes/recognition);
config_require(netlink-mirror/stable_indexes/saver);
