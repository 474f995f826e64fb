/* The host's address in an SNMPv1 trap. */
config_require(netlink-mirror);
