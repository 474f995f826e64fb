/* extend, exec, sh, pass, pass_persist and procfix, without the agent waiting. */
#ifndef _MIBGROUP_NETLINK_MIRROR_SCRIPTS_H
#define _MIBGROUP_NETLINK_MIRROR_SCRIPTS_H

#ifdef HAVE_LIBMNL
config_require(netlink-mirror);
config_require(netlink-mirror/host/launch);
config_require(netlink-mirror/host/programs);
config_require(netlink-mirror/netns/child);
config_require(netlink-mirror/netns/runner);
config_require(netlink-mirror/stock/agent_queue);
config_require(netlink-mirror/stock/journal);
config_require(netlink-mirror/stock/script_hooks);
config_require(netlink-mirror/stock/script_requests);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_SCRIPTS_H */
