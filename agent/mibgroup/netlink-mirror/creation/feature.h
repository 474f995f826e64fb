/* netlinkCreateNamespaces: a manager creates and destroys named namespaces. */
config_require(netlink-mirror/contexts/feature);
config_require(netlink-mirror/creation/opener/creation);
