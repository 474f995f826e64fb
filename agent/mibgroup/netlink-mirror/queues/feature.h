/* netlinkQueues: the drops and backlog of each link's qdiscs. */
#ifndef NETSNMP_MIRROR_MIRROR_QUEUES_H
#define NETSNMP_MIRROR_MIRROR_QUEUES_H

config_require(netlink-mirror);
config_require(netlink-mirror/queues/read/qdiscs);
config_require(netlink-mirror/queues/table);

#pragma GCC visibility push(hidden)

void            init_mirror_queues(void);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MIRROR_QUEUES_H */
