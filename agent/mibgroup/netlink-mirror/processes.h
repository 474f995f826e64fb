/* hrSWRunTable, hrSWRunPerfTable, hrSystemProcesses and prTable. */
#ifndef _MIBGROUP_NETLINK_MIRROR_PROCESSES_H
#define _MIBGROUP_NETLINK_MIRROR_PROCESSES_H

#ifdef HAVE_LIBMNL
config_require(netlink-mirror);
config_require(netlink-mirror/host/survey);
config_require(netlink-mirror/host/process_list);
config_require(netlink-mirror/mib/process_tables);
config_require(netlink-mirror/stock/process_counts);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_PROCESSES_H */
