/* One log line for each table of ours in whose place another registration answers. */
#ifndef NETSNMP_MIRROR_MIRROR_SHADOWS_H
#define NETSNMP_MIRROR_MIRROR_SHADOWS_H

config_require(netlink-mirror);

#pragma GCC visibility push(hidden)

void            init_mirror_shadows(void);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MIRROR_SHADOWS_H */
