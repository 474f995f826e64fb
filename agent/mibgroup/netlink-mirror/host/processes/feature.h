/* hrSWRunTable, hrSWRunPerfTable, hrSystemProcesses and prTable. */
config_require(netlink-mirror);
config_require(netlink-mirror/host/processes/read/process_list);
config_require(netlink-mirror/host/processes/tables);
