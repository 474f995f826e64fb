/* netlinkQueues: the drops and backlog of each link's qdiscs. */
config_require(netlink-mirror);
config_require(netlink-mirror/queues/read/qdiscs);
