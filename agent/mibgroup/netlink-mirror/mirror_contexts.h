/* Network namespaces and VRFs as SNMP contexts. */
#ifndef NETSNMP_MIRROR_MIRROR_CONTEXTS_H
#define NETSNMP_MIRROR_MIRROR_CONTEXTS_H

config_require(netlink-mirror);
config_require(netlink-mirror/kernel/vrf);
config_require(netlink-mirror/opener/confinement);
config_require(netlink-mirror/opener/namespaces);
config_require(netlink-mirror/opener/server);
config_require(netlink-mirror/host/ip_statistics);
config_require(netlink-mirror/host/opener);
config_require(netlink-mirror/host/veth_peers);
config_require(netlink-mirror/mib/icmp_statistics);
config_require(netlink-mirror/mib/ip_statistics);
config_require(netlink-mirror/context/access);
config_require(netlink-mirror/context/directory);
config_require(netlink-mirror/context/instances);
config_require(netlink-mirror/context/link_news);
config_require(netlink-mirror/context/names);
config_require(netlink-mirror/context/sinks);
config_require(netlink-mirror/context/tables);
config_require(netlink-mirror/context/trees);

#pragma GCC visibility push(hidden)

void            init_mirror_contexts(void);

/* Whether a request may pass a SET that waits for a namespace to be made or destroyed. */
int             netsnmp_mirror_contexts_admit(const netsnmp_agent_session *asp);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MIRROR_CONTEXTS_H */
