/* The tables under nsOwners, and a context's sysName. */
#ifndef NETSNMP_MIRROR_OWNER_TABLES_H
#define NETSNMP_MIRROR_OWNER_TABLES_H

#include "netlink-mirror/request/table.h"
#include "read/owners.h"

#pragma GCC visibility push(hidden)

/* feature.c has these. */
extern netsnmp_mirror_owner_reader netsnmp_mirror_namespace_owners, netsnmp_mirror_tap_owners;

extern const netsnmp_mirror_table
    netsnmp_mirror_tap_owner_table,     /* on the host's instance */
    netsnmp_mirror_context_owner_table, netsnmp_mirror_peer_owner_table,        /* the directory's */
    netsnmp_mirror_context_sys_name;    /* a context's */

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OWNER_TABLES_H */
