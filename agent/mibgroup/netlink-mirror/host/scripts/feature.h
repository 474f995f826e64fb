/* extend, exec, sh, pass, pass_persist and procfix, without the agent waiting. */
config_require(netlink-mirror);
config_require(netlink-mirror/host/scripts/read/programs);
config_require(netlink-mirror/host/scripts/child);
config_require(netlink-mirror/host/scripts/runner);
config_require(netlink-mirror/host/scripts/results);
config_require(netlink-mirror/host/scripts/hooks);
