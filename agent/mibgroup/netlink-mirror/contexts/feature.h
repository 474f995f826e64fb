/* Network namespaces and VRFs as SNMP contexts. */
#ifndef NETSNMP_MIRROR_MIRROR_CONTEXTS_H
#define NETSNMP_MIRROR_MIRROR_CONTEXTS_H

config_require(netlink-mirror);
config_require(netlink-mirror/contexts/read/vrf);
config_require(netlink-mirror/contexts/opener/confinement);
config_require(netlink-mirror/contexts/opener/namespaces);
config_require(netlink-mirror/contexts/opener/server);
config_require(netlink-mirror/contexts/read/ip_statistics);
config_require(netlink-mirror/contexts/read/opener);
config_require(netlink-mirror/contexts/read/veth_peers);
config_require(netlink-mirror/contexts/icmp_statistics);
config_require(netlink-mirror/contexts/ip_statistics);
config_require(netlink-mirror/contexts/access);
config_require(netlink-mirror/contexts/directory);
config_require(netlink-mirror/contexts/instances);
config_require(netlink-mirror/contexts/link_news);
config_require(netlink-mirror/contexts/names);
config_require(netlink-mirror/contexts/sinks);
config_require(netlink-mirror/contexts/tables);
config_require(netlink-mirror/contexts/trees);

#pragma GCC visibility push(hidden)

void            init_mirror_contexts(void);

/* Whether a request may pass a SET that waits for a namespace to be made or destroyed. */
int             netsnmp_mirror_contexts_admit(const netsnmp_agent_session *asp);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MIRROR_CONTEXTS_H */
