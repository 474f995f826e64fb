/* The processes, as the tables read them. */
#ifndef NETSNMP_MIRROR_PROCESS_TABLES_H
#define NETSNMP_MIRROR_PROCESS_TABLES_H

#include "read/process_list.h"
#include "netlink-mirror/request/table.h"

#pragma GCC visibility push(hidden)

extern const netsnmp_mirror_table netsnmp_mirror_sw_run_table, netsnmp_mirror_sw_run_perf_table;

/* What a table that calls the function below must name as its rows. */
extern const netsnmp_mirror_follower_type netsnmp_mirror_process_readers;

/* No older than query->max_age.  With NULL the query waits or has failed. */
const netsnmp_mirror_process_list *netsnmp_mirror_processes(netsnmp_mirror_query *query,
                                                            enum netsnmp_mirror_process_detail
                                                            detail);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PROCESS_TABLES_H */
