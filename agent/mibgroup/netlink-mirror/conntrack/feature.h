/* netlinkConntrack: the figures of connection tracking. */
#ifndef NETSNMP_MIRROR_MIRROR_CONNTRACK_H
#define NETSNMP_MIRROR_MIRROR_CONNTRACK_H

config_require(netlink-mirror);
config_require(netlink-mirror/conntrack/read/conntrack);
config_require(netlink-mirror/conntrack/scalars);

#pragma GCC visibility push(hidden)

void            init_mirror_conntrack(void);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MIRROR_CONNTRACK_H */
