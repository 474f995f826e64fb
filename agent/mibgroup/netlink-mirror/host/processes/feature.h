/* hrSWRunTable, hrSWRunPerfTable, hrSystemProcesses and prTable. */
#ifndef _MIBGROUP_NETLINK_MIRROR_PROCESSES_H
#define _MIBGROUP_NETLINK_MIRROR_PROCESSES_H

#ifdef HAVE_LIBMNL
config_require(netlink-mirror);
config_require(netlink-mirror/base/survey);
config_require(netlink-mirror/host/processes/read/process_list);
config_require(netlink-mirror/host/processes/tables);
config_require(netlink-mirror/host/processes/counts);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_PROCESSES_H */
